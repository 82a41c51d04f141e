import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startMachine } from '../../src/runtime/machine.ts';
import { APPLICATIONS, applicationOf } from '../../src/sandbox/applications/list.ts';
import { click, key, open, textOf, type } from '../support/blocks.js';
import { startDesk } from '../support/desk.js';
import { folder } from '../support/files.js';
import { underLoad } from '../support/load.js';

async function deskWith(options) {
  const desk = await startDesk(options);
  onTestFinished(() => desk.close());
  return desk;
}

test("each application's icon is there", () => {
  expect(APPLICATIONS.map(({ icon }) => icon).filter((icon) => !existsSync(icon))).toEqual([]);
});

test('the panel launches each application, maximised and focused, with no dialog and no stray file', async () => {
  const workspace = folder();
  const { desktop, windows, close } = await startMachine({ workspace });
  onTestFinished(close);
  const { signal } = new AbortController();
  await desktop.settle('picture', signal);
  for (const [index, { name }] of APPLICATIONS.entries()) {
    const at = { x: 23 + 40 * index, y: 780 };
    await desktop.perform({ kind: 'click', button: 'left', count: 1, at, hold: [] }, signal);
    await expect.poll(async () => applicationOf((await windows.focused())?.className ?? '')).toBe(name);
    await desktop.settle('picture', signal);
    expect((await windows.focused()).frame).toEqual({ x: 0, y: 0, width: 1280, height: 760 });
  }
  expect((await windows.all()).filter((window) => window.type === 'dialog')).toEqual([]);
  await close();
  expect(readdirSync(workspace)).toEqual([]);
});

test.each([
  ['editor', 'note.txt'],
  ['writer', 'note.odt'],
])('what %s saves in its default place lands in the workspace', async (application, name) => {
  const desk = await deskWith({ open: [application] });
  await desk.see(type('Words'), key('ctrl+s'), key('ctrl+a'), type(`${name}\n`));
  await expect.poll(() => readdirSync(desk.workspace)).toEqual([name]);
});

test("Calc reads numbers in the user's format", async () => {
  vi.stubEnv('LC_ALL', 'de_DE.UTF-8');
  onTestFinished(() => vi.unstubAllEnvs());
  const desk = await deskWith({ open: ['calc'] });
  await desk.see(type('1.234,5\n'), key('ctrl+s'), key('ctrl+a'), type('sheet.fods\n'));
  await expect
    .poll(() => readFileSync(join(desk.workspace, 'sheet.fods'), 'utf8'))
    .toContain('office:value="1234.5"');
});

test('open takes any file name as a name, and brings an open file back to the front', async () => {
  const name = '-n $(id) "é".txt';
  const desk = await deskWith({ files: { [name]: '', 'other.txt': '' } });
  await desk.see(open(name), open('other.txt'), open(name), type('here'), key('ctrl+s'));
  await expect.poll(() => readFileSync(join(desk.workspace, name), 'utf8')).toBe('here');
});

test('open brings the new file to the front, and not one with a like name, on a busy machine', async () => {
  const names = ['aaaaa.txt', 'aaaa.txt', 'aaa.txt', 'aa.txt', 'a.txt'];
  const desk = await deskWith({ files: Object.fromEntries(names.map((name) => [name, ''])) });
  await underLoad(async () => {
    for (const name of names) expect(textOf((await desk.act(open(name)))[0])).toContain(`"~/${name} `);
  });
});

test('open runs no command line, and says what there is', async () => {
  const desk = await deskWith({ files: { 'notes.txt': '' } });
  const { results } = await desk.batch(open('xterm -e sh'));
  expect(textOf(results[0])).toMatch(/no file "xterm -e sh".*notes\.txt.*editor, browser/);
});

test('two desktops at once keep to themselves', async () => {
  const desks = await Promise.all([0, 1].map(() => deskWith({ files: { 'a.txt': '' }, open: ['a.txt'] })));
  await Promise.all(
    desks.map((desk, index) => desk.see(click(600, 400), type(`desktop ${index} — 東京`), key('ctrl+s'))),
  );
  for (const [index, { workspace }] of desks.entries()) {
    await expect.poll(() => readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe(`desktop ${index} — 東京`);
  }
});
