import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Connection } from '../../src/desktop/connection.ts';
import { Echo } from '../../src/desktop/echo.ts';
import { WindowList } from '../../src/desktop/windows.ts';
import { click, key, member, open, type } from '../support/blocks.js';
import { deskhand } from '../support/cli.js';
import { startDesk } from '../support/desk.js';
import { startDisplay, startPlainClient } from '../support/display.js';
import { underLoad } from '../support/load.js';
import { recorder } from '../support/recorder.js';
import { mixedText } from '../support/unicode.js';

const approver = async () => ({ approved: true, reviewer: 'test' });

async function existing(layout = 'us') {
  const display = await startDisplay();
  onTestFinished(() => display.close());
  display.output('setxkbmap', layout);
  await display.startWindowManager();
  return display;
}

async function deskOn(display, options = {}) {
  const desk = await startDesk({ display: display.name, ...options }, { approver });
  onTestFinished(() => desk.close());
  return desk;
}

test.each(['us', 'de', 'fr', 'ru', 'ru,us'])(
  'a plain client gets exact text under the %s layout, which stays as it was',
  async (layout) => {
    const display = await existing(layout);
    const client = await startPlainClient(display);
    const desk = await deskOn(display);
    // The server copies the layout to the test keyboard at its first key.
    await desk.act(key('Caps_Lock'));
    const keymap = () => display.output('xkbcomp', display.name, '-');
    const before = keymap();

    const texts = ['Hello zy@€^`~ é Привет ', mixedText(50, 120), mixedText(51, 120)];
    await desk.act(type(texts[0]), type(texts[1]));
    await underLoad(() => desk.act(type(texts[2])));
    await expect.poll(client.text).toBe(texts.join(''));
    expect(keymap()).toBe(before);

    await desk.act(member('left_click', { coordinate: [500, 350] }));
    // Caps Lock is on, and no other modifier.
    await expect.poll(() => client.events('ButtonPress').at(-1)).toContain('state 0x2,');
  },
);

test('the keymap changes once for each 46 characters that it lacks, and once to restore it', async () => {
  const display = await existing();
  const client = await startPlainClient(display);
  const desk = await deskOn(display);
  await desk.act(type('a'));
  const x = await Connection.open({ display: display.name });
  onTestFinished(() => x.close());
  let changes = 0;
  x.listen(({ name }) => (changes += Number(name === 'MappingNotify')));

  const text = String.fromCodePoint(...Array.from({ length: 460 }, (_, index) => 0x4e00 + index));
  await desk.act(type(text), click(500, 350));
  await expect.poll(() => client.events('ButtonPress')).toHaveLength(1);
  await x.sync();
  expect(client.text()).toBe(`a${text}`);
  expect(changes).toBeLessThanOrEqual(11);
});

test('each question to the window manager waits for its own answer', async () => {
  const display = await existing();
  const x = await Connection.open({ display: display.name });
  onTestFinished(() => x.close());
  const extents = await x.atom('_NET_FRAME_EXTENTS');
  let answers = 0;
  x.listen(({ atom }) => (answers += Number(atom === extents)));
  const echo = new Echo(x);
  for (let asked = 1; asked <= 50; asked++) {
    await echo.windowManager(30_000, new AbortController().signal);
    expect(answers).toBe(asked);
  }
});

test('the windows are listed again after one opens, and not after a mere question', async () => {
  const display = await existing();
  const x = await Connection.open({ display: display.name });
  onTestFinished(() => x.close());
  const [windows, echo] = [new WindowList(x), new Echo(x)];
  const ask = () => echo.windowManager(30_000, new AbortController().signal);
  expect(await windows.visible()).toEqual([]);
  await startPlainClient(display);
  await ask();
  const [listed] = await windows.visible();
  expect(listed.title).toBe('Event Tester');
  await ask();
  expect((await windows.visible())[0]).toBe(listed);
});

test('shortcuts work under a layout without Latin letters', async () => {
  const display = await existing('ru');
  const page = await recorder();
  onTestFinished(() => page.close());
  const desk = await deskOn(display, { ...page.options, files: { 'notes.txt': 'old' } });
  await page.show('<textarea id="field">old</textarea>', 'field.focus()');
  await desk.see(key('ctrl+a'), type('Hello'));
  expect(await page.read('field.value')).toBe('Hello');

  await desk.see(open('notes.txt'), key('ctrl+a'), type('Hello'), key('ctrl+s'));
  await expect.poll(() => readFileSync(join(desk.workspace, 'notes.txt'), 'utf8')).toBe('Hello');
});

test('a display is left with no button down, and keeps running', async () => {
  const display = await existing();
  const client = await startPlainClient(display);
  const desk = await deskOn(display);
  const picture = await desk.see(click(500, 350), member('left_mouse_down'));
  expect([picture.width, picture.height]).toEqual([1024, 700]);
  await desk.close();
  await expect.poll(() => client.events('ButtonRelease')).toHaveLength(2);
  expect(display.output('xprop', '-root', '_NET_CLIENT_LIST')).toMatch(/# 0x\w+\n$/);
});

test('an action that cannot be identified there is refused when nobody can be asked', async () => {
  const display = await existing();
  const client = await startPlainClient(display);
  const { stdout } = await deskhand(['exec', '--display', display.name], {
    input: JSON.stringify([type('x')]),
  });
  expect(JSON.parse(stdout)).toMatchObject([{ is_error: true }]);
  expect(client.text()).toBe('');
});
