import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { key, member, open, textOf, tool, type } from '../support/blocks.js';
import { sharedDesk } from '../support/boundary.js';
import { folder } from '../support/files.js';

const POLICY = `version: 1
extends: default
rules:
  - name: no-archiving
    effect: deny
    control: Archive
  - name: no-codename
    effect: deny
    text: '*bluebird*'
`;

const desk = sharedDesk(({ site }) => ({
  allow: [site.host],
  policy: join(folder({ 'policy.yaml': POLICY }), 'policy.yaml'),
  files: { 'notes.txt': '' },
}));

const ARCHIVE = `<button class=b onclick="fetch('/archived')">Archive</button>`;
const paths = () => desk.site.requests.map(({ path }) => path);

test.each([
  ['a click', async () => [await desk.click('b')]],
  ['Enter', () => [key('Tab'), key('Return')]],
  ['a typed space', () => [type('x\t ')]],
  ['Space held down', () => [key('Tab'), member('hold_key', { text: 'space', duration: 0.2 })]],
  [
    'Space held during a scroll',
    () => [
      key('Tab'),
      member('scroll', { scroll_direction: 'down', scroll_amount: 1, coordinate: [900, 600], text: 'space' }),
    ],
  ],
])("holds a user's rule on a button against %s", async (_route, blocks) => {
  await desk.show(`<input autofocus>${ARCHIVE}`);
  await desk.batch(...(await blocks()));
  await desk.see();

  expect((await desk.denial()).stop).toEqual({
    source: 'policy',
    reason: expect.stringContaining('no-archiving'),
  });
  expect(paths()).not.toContain('/archived');
});

test('judges each press of a repeated key where it lands', async () => {
  await desk.show(`<button autofocus onclick="this.nextSibling.focus()">Next</button>${ARCHIVE}`);
  const { results } = await desk.batch(member('key', { text: 'Return', repeat: 3 }));
  await desk.see();

  expect(textOf(results[0])).toContain('1 of the 3 presses');
  expect((await desk.entries('note')).at(-1).text).toContain('deny (no-archiving)');
  expect(paths()).not.toContain('/archived');
});

test('lets no held Enter repeat onto the next control', async () => {
  await desk.show(`<button autofocus onclick="this.nextSibling.focus()">Next</button>${ARCHIVE}`);
  const [result] = await desk.act(member('hold_key', { text: 'Return', duration: 1.5 }));
  await desk.see();

  expect(textOf(result)).toContain('pressed once');
  expect(paths()).not.toContain('/archived');
});

test('refuses a combination that would move the focus and confirm at once', async () => {
  await desk.show(`<input autofocus>${ARCHIVE}`);
  await desk.batch(key('Tab+Return'));
  await desk.see();

  expect((await desk.steps()).at(-2)).toMatchObject({ status: 'error', stop: { source: 'invalid_input' } });
  expect(paths()).not.toContain('/archived');
});

test('denies a script typed as an address', async () => {
  await desk.show('<p>Text');
  await desk.batch(key('ctrl+l'), type("javascript:fetch('/ran')\n"));
  await desk.see(key('Escape'));

  expect(await desk.denial()).toMatchObject({ rule: 'schemes' });
  expect(paths()).not.toContain('/ran');
});

test('denies pasting into a password field', async () => {
  await desk.show(`<input autofocus><input type=password oninput="fetch('/typed')">`);
  await desk.batch(type('guess'), key('ctrl+a'), key('ctrl+c'), key('Tab'), key('ctrl+v'));
  await desk.see();

  expect(await desk.denial()).toMatchObject({ input: { text: 'ctrl+v' }, rule: 'credentials' });
  expect(paths()).not.toContain('/typed');
});

test("takes no call named like a member for the toolset's own", async () => {
  const { results } = await desk.batch(tool('screenshot'));

  expect(results).toMatchObject([{ is_error: true, content: [{ type: 'text' }] }]);
  expect(results[0]).not.toHaveProperty('toolset_name');
  expect(await desk.steps()).toMatchObject([{ stop: { source: 'invalid_input' }, screenshot: null }]);
});

test('holds a rule on text when the word comes in pieces', async () => {
  await desk.batch(open('notes.txt'), type('blue'), key('b'), type('ird'));
  await desk.act(key('ctrl+s'));

  expect(await desk.denial()).toMatchObject({ input: { text: 'ird' }, rule: 'no-codename' });
  await expect.poll(() => readFileSync(join(desk.workspace, 'notes.txt'), 'utf8')).toBe('blueb');
});
