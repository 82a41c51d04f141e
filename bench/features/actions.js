// What a desktop does, through the four interfaces that take batches. Each has a desktop of its own.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { key, member, open, screenshot, tool, type } from '../../test/support/blocks.js';
import { folder } from '../../test/support/files.js';
import { timed } from '../support/figures.js';
import { asciiText } from '../support/page.js';
import { SURFACES } from '../support/surfaces.js';
import { eachOf, lines, manyFiles } from './inputs.js';

const STARTS = {
  'Command line': SURFACES.exec,
  Library: SURFACES['the library'],
  HTTP: SURFACES.HTTP,
  MCP: SURFACES['MCP on stdio'],
};
const SCREENS = { 1: { width: 1280, height: 800 }, 10: { width: 4000, height: 2560 } };

const editor = (input) => tool('str_replace_based_edit_tool', input);
const text = (kilobytes) => lines(kilobytes * 20, (n) => `Line ${n}`.padEnd(49, '.'));
const move = (n) => member('mouse_move', { coordinate: [100 + n, 300] });

// The work, its usual size, and its blocks. `file` writes a new file, which is not timed. The editor is in front at first.
const ACTIONS = [
  ['Type characters', 200, (size) => [key('ctrl+a'), type(asciiText(size))]],
  ['Press a key repeatedly', 10, (repeat) => [member('key', { text: 'Left', repeat })]],
  ['Move the pointer, in one batch', 20, (length) => Array.from({ length }, (_, n) => move(n))],
  [
    'Scroll by notches',
    20,
    (notches) => [
      member('scroll', { coordinate: [400, 400], scroll_direction: 'down', scroll_amount: notches }),
    ],
  ],
  [
    'Drag by pixels',
    80,
    (pixels) => [
      member('left_click_drag', { start_coordinate: [200, 500], coordinate: [200 + pixels, 500] }),
    ],
  ],
  ['Shell: print kB', 1000, (size, file) => [tool('bash', { command: `cat ${file('txt', text(size))}` })]],
  [
    'Editor tool: create kB',
    100,
    (size) => [editor({ command: 'create', path: `${randomUUID()}.txt`, file_text: text(size) })],
  ],
  [
    'Editor tool: view a file of kB',
    1000,
    (size, file) => [editor({ command: 'view', path: file('txt', text(size)) })],
  ],
  [
    'Editor tool: replace in kB',
    1000,
    (size, file) => [
      editor({ command: 'str_replace', path: file('txt', text(size)), old_str: 'Line 77.', new_str: 'Done' }),
    ],
  ],
  ['Open text of kB, and look', 100, (size, file) => [open(file('txt', text(size))), screenshot()]],
  [
    'Open rows in Calc, and look',
    1000,
    (size, file) => [
      open(
        file(
          'csv',
          lines(size, (n) => `${n},Part ${n},${n * 3}`),
        ),
      ),
      key('Return'),
      screenshot(),
    ],
  ],
];

/** Gives `work` a desktop for each interface, with the editor open. */
async function onDesktops(options, work) {
  const desktops = {};
  try {
    for (const [name, start] of Object.entries(STARTS)) {
      const workspace = folder({ 'notes.txt': text(10) });
      desktops[name] = { workspace, ...(await start({ workspace, open: ['notes.txt'], ...options })) };
      await desktops[name].batch([screenshot()]);
    }
    return await work(desktops);
  } finally {
    for (const { close } of Object.values(desktops)) await close();
  }
}

async function pictures(compare, screens) {
  const through = (unmeasured, blocks) =>
    eachOf(STARTS, (_, name) => async (megapixels) => {
      const { batch } = screens[megapixels][name];
      await batch(unmeasured());
      return timed(() => batch(blocks()));
    });
  const change = () => [key('a'), screenshot()];
  const zoom = () => [member('zoom', { region: [0, 0, 600, 400] })];
  await compare(
    'A key and a picture, of megapixels',
    1,
    through(() => [screenshot()], change),
    9,
  );
  await compare('Zoom, on a screen of megapixels', 1, through(change, zoom), 9);
}

export async function actions(compare) {
  await compare(
    'Start, on a new workspace of files',
    500,
    eachOf(STARTS, (start) => async (count) => {
      const workspace = folder(manyFiles(count));
      let desktop;
      const time = await timed(async () => (desktop = await start({ workspace })).batch([move(0)]));
      await desktop.close();
      return time;
    }),
  );
  await onDesktops({ size: SCREENS[1] }, (usual) =>
    onDesktops({ size: SCREENS[10] }, (large) => pictures(compare, { 1: usual, 10: large })),
  );
  await onDesktops({ tools: ['bash', 'editor'] }, async (desktops) => {
    for (const [work, usual, blocksOf] of ACTIONS) {
      const through = eachOf(desktops, ({ workspace, batch }) => (size) => {
        const blocks = blocksOf(size, (extension, content) => {
          const name = `${randomUUID()}.${extension}`;
          writeFileSync(join(workspace, name), content);
          return name;
        });
        // The picture waits for what the last action left to do.
        return batch([screenshot()]).then(() => timed(() => batch(blocks)));
      });
      await compare(work, usual, through);
    }
  });
}
