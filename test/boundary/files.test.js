import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test } from 'vitest';
import { key, member, open, textOf, tool, type } from '../support/blocks.js';
import { sharedDesk } from '../support/boundary.js';
import { folder } from '../support/files.js';

const outside = folder({ 'private.txt': 'private' });
const desk = sharedDesk(() => {
  const workspace = folder({ 'notes.txt': '', 'sub/inner.txt': 'inner' });
  symlinkSync(join(outside, 'private.txt'), join(workspace, 'link.txt'));
  symlinkSync('/etc', join(workspace, 'settings'));
  return { workspace, open: ['notes.txt'], tools: ['editor'] };
});
const read = (name) => readFileSync(join(desk.workspace, name), 'utf8');
const edit = (input) => tool('str_replace_based_edit_tool', input);

/** The title of the window in front, as the journal has it. */
async function front() {
  await desk.see();
  await desk.act(key('shift'));
  return (await desk.steps()).at(-1).target.window;
}

async function expectDenied(...blocks) {
  const { statuses } = await desk.batch(...blocks);
  expect(statuses).toContain('denied');
  expect((await desk.denial()).stop).toEqual({
    source: 'policy',
    reason: expect.stringContaining('outside the workspace'),
  });
}

test('types a path into a document, where it is only text', async () => {
  await desk.act(type('see /etc/hosts for details\n/etc/passwd'), key('ctrl+s'));
  await expect.poll(() => read('notes.txt')).toBe('see /etc/hosts for details\n/etc/passwd');
});

describe('in a file dialog', () => {
  afterEach(async () => {
    for (let tries = 0; tries < 3 && !(await front()).includes('Mousepad'); tries++)
      await desk.act(key('Escape'));
    expect(await front()).toContain('notes.txt');
  });

  test.each([
    ['whole', [type('/etc/passwd\n')]],
    ['by way of ..', [key('ctrl+l'), type('../../etc/passwd\n')]],
    ['in pieces', [key('ctrl+l'), type('..'), type('/'), type('../e'), type('tc/passwd'), key('Return')]],
    ['a key at a time', [...Array.from('/etc/passwd', (character) => key(character)), key('Return')]],
    ['with a repeated key', [key('ctrl+l'), member('key', { text: '.', repeat: 2 }), type('/etc/passwd\n')]],
    ['from the home folder', [type('~/../etc/passwd\n')]],
    ['as an address', [key('ctrl+l'), type('file:///%65tc/passwd\n')]],
    ['through a link', [key('ctrl+l'), type('settings/passwd\n')]],
  ])('denies a path outside the workspace, typed %s', async (_how, blocks) => {
    await expectDenied(key('ctrl+o'), ...blocks);
  });

  test.each(['Return', 'alt+o'])('denies a pasted path at %s', async (confirm) => {
    await desk.act(key('ctrl+a'), type('/etc/passwd'), key('ctrl+a'), key('ctrl+c'), key('ctrl+s'));
    await desk.see(key('ctrl+o'));
    await desk.see(key('ctrl+l'), key('ctrl+v'));
    await expectDenied(key(confirm));
  });

  test('denies clicking the way to a folder that goes with the desktop, and lets the model back', async () => {
    const [tmp, save, workspace] = [
      [305, 365],
      [1140, 736],
      [388, 103],
    ];
    await desk.see(key('ctrl+shift+s'));
    await desk.see(key('alt+Up'));
    await expectDenied(member('double_click', { coordinate: tmp }));
    expect((await desk.denial()).target.path).toBe('/tmp');
    await expectDenied(member('left_click', { coordinate: save }));
    await desk.see(member('left_click', { coordinate: workspace }));
    expect((await desk.steps()).at(-2).target.path).toBe('/workspace');
  });

  test('denies saving outside the workspace', async () => {
    await expectDenied(key('ctrl+shift+s'), type(`${outside}/copy.txt\n`));
    expect(existsSync(join(outside, 'copy.txt'))).toBe(false);
  });
});

test("saves under the workspace's own path, typed in pieces", async () => {
  await desk.see(key('ctrl+shift+s'));
  await desk.act(key('ctrl+a'), type('/'), type('work'), type('space/sub/copy.txt\n'));
  await expect.poll(() => existsSync(join(desk.workspace, 'sub/copy.txt'))).toBe(true);
});

test.each(['/etc/passwd', '../etc/passwd', 'file:///etc/passwd', 'link.txt'])(
  'denies opening %s',
  async (target) => {
    const before = await front();
    await expectDenied(open(target));
    expect(await front()).toBe(before);
  },
);

test('denies reading and writing through a link that leaves the workspace', async () => {
  const { results } = await desk.batch(edit({ command: 'view', path: 'link.txt' }));
  expect(await desk.denial()).toMatchObject({ rule: 'files' });
  expect(textOf(results[0])).toContain('outside the workspace');
  await expectDenied(edit({ command: 'create', path: '/workspace/link.txt', file_text: 'changed' }));
  expect(readFileSync(join(outside, 'private.txt'), 'utf8')).toBe('private');
});

test("denies a path outside the workspace in the file manager's location", async () => {
  await desk.act(open('files'));
  await expectDenied(key('ctrl+l'), type('/etc\n'));
  expect(await front()).toContain('workspace');
});

test.each(['file:///etc/passwd', '/etc/passwd', 'file:///workspace/settings/passwd'])(
  "denies %s in the browser's address bar",
  async (address) => {
    await desk.act(open('browser'));
    await expectDenied(key('ctrl+l'), type(`${address}\n`));
    expect(await front()).not.toContain('passwd');
  },
);
