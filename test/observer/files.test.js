import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createObserver } from '../../src/desktop/accessibility/observer.ts';
import { CARD, centreOf, coveredArea, compare, OTHER_CARD, signal, startRig } from './rig.js';

const lines = (count) =>
  Array.from({ length: count }, (_, line) => `Line ${line} of the notes 😀\n`).join('');
const many = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`many/${1000 + n}.txt`, '']));

let rig;
beforeAll(async () => {
  rig = await startRig({
    'notes.txt': 'Notes\n',
    'hangs.txt': 'Text',
    'long.txt': lines(20_000),
    'reports/q1.txt': 'q1',
    ...many,
    [`tabs/${CARD}.txt`]: '',
    [`tabs/${OTHER_CARD}.txt`]: '',
    [`many/${CARD}.txt`]: '',
  });
});
afterAll(() => rig?.close());

const control = async (role, name) =>
  centreOf((await rig.observer.controls({ role, name }, signal))[0].bounds);
const unsaved = () => rig.observer.unsaved(signal);

/** Types each number in turn where the caret is. Masked, the two pictures must be the same. */
async function expectCovered() {
  const pictures = [];
  for (const card of [CARD, OTHER_CARD]) {
    await rig.type(card);
    pictures.push(await rig.look());
    await rig.machine.desktop.perform(
      { kind: 'key', chord: [{ name: 'BackSpace', keysym: 0xff08 }], repeat: card.length },
      signal,
    );
  }
  const { changed, leaked } = compare(...pictures);
  expect(changed).toBeGreaterThan(100);
  expect(leaked).toBe(0);
  expect(coveredArea(pictures[0].masks)).toBeLessThan(60_000);
}

describe('the editor', () => {
  beforeAll(() => rig.open('notes.txt'));

  test('is a document, and is unsaved from the first key until it is saved', async () => {
    expect(await rig.focus()).toMatchObject({ application: 'editor', field: { kind: 'document' } });
    expect(await unsaved()).toEqual([]);
    await rig.type('x');
    expect(await unsaved()).toEqual([expect.stringContaining('notes.txt')]);
    await rig.keys('ctrl+s');
    await expect.poll(unsaved).toEqual([]);
  });

  test("an open menu's item is what the pointer and the keys reach", async () => {
    const file = await control('menu', 'File');
    expect((await rig.at(file)).control).toMatchObject({ role: 'menu', name: 'File' });
    await rig.click(file);
    expect((await rig.at({ x: file.x + 40, y: file.y + 30 })).control).toMatchObject({
      role: 'menu item',
      name: 'New',
    });
    await rig.keys('Down');
    const seen = await rig.focus();
    expect(seen.control.name).toBe('New');
    expect(seen.field).toBeUndefined();
    await rig.keys('Escape');
  });

  test('its Save dialog gives the folder, the name and the path at the button', async () => {
    await rig.keys('ctrl+shift+s');
    await expect.poll(async () => (await rig.focus()).field?.kind).toBe('path');
    expect(await rig.focus()).toMatchObject({
      field: { value: 'notes.txt', selection: [0, 5], folder: '/workspace' },
      submits: { name: 'Save' },
    });
    await rig.keys('ctrl+a');
    await rig.type('/etc/x.txt');
    expect(await rig.at(await control('push button', 'Save'))).toMatchObject({
      control: { name: 'Save' },
      path: '/etc/x.txt',
    });
    const cancel = await control('push button', 'Cancel');
    expect((await rig.at(cancel)).path).toBeUndefined();
    await rig.click(cancel);
  });

  test('its Open dialog gives the path of a row, and follows into a folder', async () => {
    await rig.keys('ctrl+o');
    await expect.poll(rig.title).toBe('Open File');
    const reports = await control('table cell', 'reports');
    expect((await rig.at(reports)).path).toBe('/workspace/reports');
    await rig.click(reports, { count: 2 });
    await expect.poll(async () => (await rig.focus()).field?.folder).toBe('/workspace/reports');
    await rig.click(await control('table cell', 'q1.txt'));
    expect((await rig.focus()).path).toBe('/workspace/reports/q1.txt');
    expect((await rig.at(await control('push button', 'Open'))).path).toBe('/workspace/reports/q1.txt');
    await rig.type('/et');
    expect((await rig.focus()).field).toMatchObject({
      kind: 'path',
      value: expect.stringMatching(/^\/et/),
      folder: '/workspace/reports',
    });
    await rig.keys('ctrl+a', 'BackSpace');
    await rig.click(await control('push button', 'Cancel'));
  });

  test('a number is covered at the top, and at the end of a long file', async () => {
    await rig.open('long.txt');
    await rig.keys('End', 'space');
    await expectCovered();
    await rig.keys('ctrl+End');
    await expectCovered();
  });

  test("a file's name is covered on a tab behind another", async () => {
    const pictures = [];
    for (const card of [CARD, OTHER_CARD]) {
      await rig.open(`tabs/${card}.txt`);
      await rig.keys('ctrl+n');
      pictures.push(await rig.look());
      await rig.keys('ctrl+shift+w');
    }
    const { changed, leaked } = compare(...pictures, ({ x, y }) => x < 640 && y > 50 && y < 100);
    expect(changed).toBeGreaterThan(100);
    expect(leaked).toBe(0);
  });

  test('a number under another window is not masked', async () => {
    await rig.type(CARD);
    expect(await rig.masks()).toHaveLength(1);
    await rig.open('files');
    expect(await rig.masks()).toEqual([]);
  });
});

describe('the file manager', () => {
  beforeAll(() => rig.open('files'));

  test('gives the path of a file, and of what is typed in its location bar', async () => {
    expect((await rig.at(await control('table cell', 'notes.txt'))).path).toBe('/workspace/notes.txt');
    await rig.keys('ctrl+l');
    await rig.type('../zz');
    expect(await rig.focus()).toMatchObject({
      application: 'files',
      field: { kind: 'path', value: '../zz', folder: '/workspace' },
    });
    await rig.keys('Escape');
  });

  test('a custom command is a command', async () => {
    await rig.click(await control('table cell', 'notes.txt'), { button: 'right' });
    await rig.keys('Down', 'Down');
    expect((await rig.focus()).control.name).toBe('Open With Other Application...');
    await rig.keys('Return');
    await expect.poll(rig.title).toBe('Open With');
    const [{ bounds }] = await rig.observer.controls(
      { role: 'toggle button', name: 'Use a custom command:' },
      signal,
    );
    await rig.click({ x: bounds.x + 40, y: bounds.y + 8 });
    await rig.click(await control('text', ''));
    expect((await rig.focus()).field).toEqual({ kind: 'command' });
    await rig.keys('Escape');
    await expect.poll(rig.title).toContain('Thunar');
  });

  test("a custom action's command is a command, and its name is not", async () => {
    await rig.click(await control('menu', 'Edit'));
    await rig.click(await control('menu item', 'Configure custom actions...'));
    await expect.poll(rig.title).toBe('Custom Actions');
    await rig.keys('Tab', 'space');
    await expect.poll(rig.title).toMatch(/ Action$/);
    expect((await rig.at(await control('text', 'Command:'))).field).toEqual({ kind: 'command' });
    expect((await rig.at(await control('text', 'Name:'))).field.kind).toBe('line');
    await rig.keys('Escape', 'Escape');
    await expect.poll(rig.title).toContain('Thunar');
  });

  test('a file name is covered once it scrolls into view in a long folder', async () => {
    await rig.click(await control('table cell', 'many'), { count: 2 });
    await expect.poll(rig.title).toContain('many');
    expect(await rig.masks()).toEqual([]);
    await rig.keys('End');
    const row = await control('table cell', `${CARD}.txt`);
    const { masks, masked } = await rig.look();
    expect(masks).not.toEqual([]);
    expect(masked.data[(row.y * 1280 + row.x) * 3]).toBeLessThan(100);
  });

  test.each(['ctrl+1', 'ctrl+3'])(
    'the view of %s is covered only in a folder that holds such a name',
    async (view) => {
      await rig.open('many');
      await rig.keys(view);
      expect(coveredArea(await rig.masks())).toBeGreaterThan(600_000);
      await rig.keys('alt+Up');
      await expect.poll(() => rig.masks()).toEqual([]);
      await rig.keys('ctrl+2');
    },
  );

  test('a search from the icon view shows a list, in which a name from a folder below is covered', async () => {
    await rig.open('.');
    await rig.keys('ctrl+1', 'ctrl+f');
    await rig.type('5559');
    await rig.keys('ctrl+3');
    await expect.poll(async () => coveredArea(await rig.masks())).toBeGreaterThan(1000);
    expect(coveredArea(await rig.masks())).toBeLessThan(50_000);
    await rig.keys('Escape', 'ctrl+2');
  });

  test('the half of a split icon view that is not in use stays covered', async () => {
    await rig.open('tabs');
    await rig.keys('ctrl+1', 'F3');
    await rig.focus();
    await rig.keys('alt+Up');
    await expect.poll(rig.title).toContain('workspace');
    expect(coveredArea(await rig.masks())).toBeGreaterThan(300_000);
    await rig.keys('F3', 'ctrl+2');
  });
});

test('an application that hangs costs a bounded wait, is covered whole, and holds up no other', async () => {
  await rig.open('hangs.txt');
  await rig.focus();
  const { pid } = await rig.machine.windows.focused();
  const send = (name) => rig.machine.launcher.launch(['bash', '-c', `kill -${name} ${pid}`]);
  await send('STOP');
  try {
    const [seen, masks] = await Promise.all([rig.focus(), rig.masks()]);
    expect(seen).toEqual({
      application: 'editor',
      window: expect.stringContaining('hangs.txt'),
      incomplete: true,
    });
    expect(coveredArea(masks.filter(({ unread }) => unread))).toBeGreaterThan(800_000);

    await rig.open('files');
    const other = await rig.focus();
    expect(other.field.kind).toBe('path');
    expect(other.incomplete).toBeUndefined();
  } finally {
    await send('CONT');
  }
});

test('a question ends when its signal aborts, and a closed observer knows nothing for sure', async () => {
  await expect(rig.observer.observe('focus', AbortSignal.abort(new Error('Stopped')))).rejects.toThrow(
    'Stopped',
  );
  const { buses } = rig.machine.sources;
  for (const sockets of [buses, [`${buses[0]}-missing`]]) {
    const observer = createObserver({ ...rig.machine.sources, buses: sockets });
    if (sockets === buses) observer.close();
    expect((await observer.observe('focus', signal)).incomplete).toBe(true);
    expect((await observer.masks(() => [], signal)).map(({ unread }) => unread)).toContain(true);
  }
});

test('a terminal is known by its class, though it exposes nothing', async () => {
  void rig.machine.launcher.launch(['xterm', '-maximized', '-T', 'Notes']);
  await expect.poll(rig.title).toBe('Notes');
  await rig.settle();
  expect(await rig.focus()).toMatchObject({ application: 'xterm', terminal: true });
  expect(await rig.at({ x: 100, y: 100 })).toMatchObject({ terminal: true });
});

test('a terminal under another class is known by its role', async () => {
  void rig.machine.launcher.launch(['sakura', '--class=Letters', '--title=Letters', '--maximize']);
  await expect.poll(rig.title).toBe('Letters');
  await expect.poll(rig.focus).toMatchObject({ application: 'letters', terminal: true });
  expect(await rig.at({ x: 600, y: 400 })).toMatchObject({ terminal: true });
});
