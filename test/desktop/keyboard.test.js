import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { key, member, screenshot, textOf, type } from '../support/blocks.js';
import { startDesk } from '../support/desk.js';
import { underLoad } from '../support/load.js';
import { recorder } from '../support/recorder.js';
import { mixedText } from '../support/unicode.js';

const SAMPLES = ['one\ntwo\n\nthree', 'Città, perché — Привет, 東京 👍🏽', `-n --help $(id) 'a' "b" \\`];

/** Types random text once on an idle machine and once on a busy one, with `separator` after each. */
async function typeRandom(desk, seed, separator) {
  const texts = [0, 1].map((index) => `x${mixedText(seed + index, 200)}x`);
  await desk.act(type(texts[0] + separator));
  await underLoad(() => desk.act(type(texts[1] + separator)));
  return texts;
}

describe('in a page', () => {
  let page, desk;
  beforeAll(async () => {
    page = await recorder();
    desk = await startDesk(page.options);
  });
  afterAll(() => Promise.all([desk.close(), page.close()]));

  const showField = (script = '') =>
    page.show('<textarea id="field" cols="100" rows="30"></textarea>', `field.focus(); ${script}`);
  const typed = () => desk.see().then(() => page.read('field.value'));

  async function pressed(...blocks) {
    await page.show('');
    await desk.act(...blocks, screenshot());
    return (await page.events('keydown'))
      .filter((event) => !['Control', 'Shift', 'Alt', 'Meta'].includes(event.key))
      .map((event) => [...event.held, event.key].join('+'));
  }

  test.each([...SAMPLES, ''])('type delivers %j', async (text) => {
    await showField();
    await desk.act(type(text));
    expect(await typed()).toBe(text);
  });

  test('random text is exact, also on a busy machine', async () => {
    await showField();
    const texts = await typeRandom(desk, 10, '\n');
    expect(await typed()).toBe(`${texts.join('\n')}\n`);
  });

  test('text is exact in a page that is slow over each key', async () => {
    await showField('field.onkeydown = () => { for (const end = Date.now() + 8; Date.now() < end; ); }');
    const text = mixedText(3, 150);
    await desk.act(type(text));
    await expect.poll(typed).toBe(text);
  });

  test('Caps Lock changes nothing, and is still on afterwards', async () => {
    await showField("field.onmousedown = (event) => (window.locked = event.getModifierState('CapsLock'))");
    await desk.act(
      key('Caps_Lock'),
      type('Hello é'),
      key('x'),
      member('left_click', { coordinate: [400, 300] }),
      key('Caps_Lock'),
    );
    expect(await typed()).toBe('Hello éx');
    expect(await page.read('locked')).toBe(true);
  });

  test('typing leaves the clipboard alone', async () => {
    await showField();
    await desk.act(type('kept'), key('ctrl+a'), key('ctrl+x'), type('東京 '), key('ctrl+v'));
    expect(await typed()).toBe('東京 kept');
  });

  test('text past the limit is refused before a key is pressed', async () => {
    await showField();
    const { results } = await desk.batch(type('x'.repeat(50_001)));
    expect(textOf(results[0])).toContain('at most 50000');
    expect(await typed()).toBe('');
  });

  test('key presses the key that is meant', async () => {
    const names = ['Enter', 'Return', 'ESC', 'PageDown', 'Page_Down', 'ArrowLeft', 'f5', 'space', 'A', 'ñ'];
    expect(await pressed(...names.map(key))).toEqual([
      'Enter',
      'Enter',
      'Escape',
      'PageDown',
      'PageDown',
      'ArrowLeft',
      'F5',
      ' ',
      'shift+A',
      'ñ',
    ]);
  });

  test('key presses combinations, with no Shift for a capital letter', async () => {
    const names = ['ctrl+S', 'ctrl++', 'ctrl+shift+y', 'cmd+a'];
    expect(await pressed(...names.map(key))).toEqual(['ctrl+s', 'ctrl+shift++', 'ctrl+shift+Y', 'meta+a']);
    expect(textOf((await desk.act(key('cmd+a')))[0])).toContain('ctrl');
  });

  test('key repeats', async () => {
    expect(await pressed(member('key', { text: 'Tab', repeat: 4 }))).toEqual(Array(4).fill('Tab'));
  });

  test('an unknown key presses nothing', async () => {
    await page.show('');
    expect((await desk.batch(key('ctrl+nosuchkey'))).statuses).toEqual(['error']);
    await desk.see();
    expect(await page.events('keydown')).toEqual([]);
  });

  test('hold_key holds, and wait does nothing', async () => {
    await page.show('');
    await desk.see(member('hold_key', { text: 'shift', duration: 0.05 }), member('wait', { duration: 0.01 }));
    expect(await page.events('keydown', 'keyup')).toMatchObject([
      { type: 'keydown', key: 'Shift' },
      { type: 'keyup', key: 'Shift' },
    ]);
  });

  test('an interrupted hold_key lets go', async () => {
    await page.show('');
    const interrupt = new AbortController();
    const batch = desk.run.gate.batch([member('hold_key', { text: 'shift', duration: 300 })], {
      signal: interrupt.signal,
    });
    await expect.poll(() => page.events('keydown')).not.toEqual([]);
    interrupt.abort();
    await batch;
    await expect.poll(() => page.events('keyup')).toMatchObject([{ key: 'Shift' }]);
  });
});

/** Opens a new file in its application, and returns the desk with a way to save and read it. */
async function editing(name, content) {
  const desk = await startDesk({ files: { [name]: content }, open: [name] });
  onTestFinished(() => desk.close());
  const read = () => readFileSync(join(desk.workspace, name), 'utf8');
  async function save() {
    await desk.see(key('ctrl+s'));
    await expect.poll(() => read() !== content && read()).toBeTruthy();
    return read();
  }
  return { desk, save };
}

const flatDocument = (kind, body) => `<?xml version="1.0" encoding="UTF-8"?>
<office:document xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:table="urn:oasis:names:tc:opendocument:xmlns:table:1.0" office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.${kind}"><office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;

const ENTITIES = { lt: '<', gt: '>', amp: '&', quot: '"', apos: "'" };

/** The text of each paragraph in a piece of flat OpenDocument. */
const paragraphs = (xml) =>
  [...xml.matchAll(/<text:p(?: [^>]*[^/])?>(.*?)<\/text:p>/gs)].map(([, text]) =>
    text
      .replace(/<text:s(?: text:c="(\d+)")?\/>/g, (_, count) => ' '.repeat(count ?? 1))
      .replace(/<[^>]*>/g, '')
      .replace(/&(\w+);/g, (_, name) => ENTITIES[name]),
  );

test('the text editor saves exactly what was typed', async () => {
  const { desk, save } = await editing('notes.txt', '');
  await desk.act(type(`${SAMPLES.join('\n')}\n`), type('one\r\ntwo\r\n\r\n\tthree\n'));
  const texts = await typeRandom(desk, 20, '\n');
  expect(await save()).toBe([...SAMPLES, 'one\ntwo\n\n\tthree', ...texts, ''].join('\n'));
});

test('Writer corrects nothing', async () => {
  const { desk, save } = await editing('letter.fodt', flatDocument('text', ''));
  const lines = [
    'teh (c) 1/2 "x"',
    "it's 1st -- TWo *bold* www.example.org. next",
    '1. item',
    '---',
    'extraordinary',
    'extra',
  ];
  await desk.act(type(`${lines.join('\n')}\n`));
  const texts = await typeRandom(desk, 30, '\n');
  expect(paragraphs((await save()).split('<office:body>')[1])).toEqual([...lines, ...texts]);
});

test('Calc fills rows in order and completes nothing', async () => {
  const { desk, save } = await editing(
    'sheet.fods',
    flatDocument('spreadsheet', '<table:table table:name="A"/>'),
  );
  await desk.act(type('a\tb\tc\n1\t2\t3\n'), type('Acme Ltd\nAcme\nteh (c) "x"\n'));
  const texts = await typeRandom(desk, 40, '\n');
  const rows = (await save()).split('<table:table-row').slice(1).map(paragraphs);
  expect(rows).toEqual([
    ['a', 'b', 'c'],
    ['1', '2', '3'],
    ['Acme Ltd'],
    ['Acme'],
    ['teh (c) "x"'],
    ...texts.map((text) => [text]),
  ]);
});
