import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { contains } from '../../src/actions/geometry.ts';
import { Accessible } from '../../src/desktop/accessibility/accessible.ts';
import { pdf, sheet, text } from './documents.js';
import {
  CARD,
  centreOf,
  coveredArea,
  compare,
  OTHER_CARD,
  plainPixels,
  secretPixels,
  signal,
  startRig,
  tintedPixels,
} from './rig.js';

const filler = (count) => Array.from({ length: count }, (_, n) => `Paragraph ${n}`);
const rows = (count) => Array.from({ length: count }, (_, n) => [`Row ${n}`, `${n}`]);

let rig;
beforeAll(async () => {
  rig = await startRig({
    'letter.fodt': text([
      `😀😀 Card ${CARD} expires`,
      `${'word '.repeat(16)}${CARD}`,
      ...filler(300),
      `Last ${CARD}`,
    ]),
    'book.fods': sheet([['Name', 'Card'], ['Ann', CARD], ...rows(200), ['Last', CARD]]),
    'frozen.fods': sheet([['Name', CARD], ...rows(200), ['Last', CARD]]),
    'filtered.fods': sheet([['Name', 'Card'], ...Array(20_000).fill(['Hidden', CARD]), ['Ann', CARD]]),
    'long.pdf': pdf([...filler(5), CARD, ...filler(240), CARD, ...filler(4)]),
    'spill.fods': sheet([[`${'word '.repeat(40)}${CARD} ${'word '.repeat(40)}`], ['Plain']]),
    'full.fods': sheet(rows(60).map((row) => Array(8).fill(row).flat())),
    'merged.fods': sheet([['Name', 'Card', CARD], ...rows(100)], [3, 60]),
    'bill.pdf': pdf([CARD, ...filler(250), CARD]),
  });
});
afterAll(() => rig?.close());

const unsaved = () => rig.observer.unsaved(signal);

async function expectCovered() {
  await expect.poll(async () => secretPixels((await rig.look()).bare)).toBeGreaterThan(50);
  const { bare, masked, masks } = await rig.look();
  expect(masks.filter(({ unread }) => unread)).toEqual([]);
  expect(secretPixels(masked)).toBe(0);
  expect(plainPixels(masked)).toBe(plainPixels(bare));
  expect(coveredArea(masks)).toBeLessThan(100_000);
}

describe('Writer', () => {
  beforeAll(() => rig.open('letter.fodt'));

  test('numbers are covered before and after the pointer enters, and on the last page', async () => {
    await expectCovered();
    await rig.click({ x: 900, y: 500 });
    await expectCovered();
    await rig.keys('ctrl+End');
    await expectCovered();
  });

  test('the page is a document, which is unsaved from the first key until it is saved', async () => {
    expect(await rig.focus()).toMatchObject({ application: 'writer', field: { kind: 'document' } });
    expect(await unsaved()).toEqual([]);
    await rig.type(' x');
    expect(await unsaved()).toEqual([expect.stringContaining('letter.fodt')]);
    await rig.keys('ctrl+s');
    expect(await unsaved()).toEqual([]);
  });

  test('a number is covered in a bar that has just opened', async () => {
    await rig.keys('ctrl+Home');
    await rig.masks();
    await rig.keys('ctrl+f');
    const pictures = [];
    for (const card of [CARD, OTHER_CARD]) {
      await rig.keys('ctrl+a');
      await rig.type(card);
      pictures.push(await rig.look());
    }
    const { field, control } = await rig.focus();
    expect(field).toMatchObject({ kind: 'line', value: OTHER_CARD });
    await rig.keys('Escape');
    // The other bars repaint on timers of their own.
    const { changed, leaked } = compare(...pictures, (point) => contains(control.bounds, point));
    expect(changed).toBeGreaterThan(100);
    expect(leaked).toBe(0);
  });

  test("a number after emoji is covered in a dialog's text, which counts them in another way", async () => {
    await rig.keys('alt+f', 'i');
    await expect.poll(rig.title).toContain('Properties');
    const [tab] = await rig.observer.controls({ role: 'page tab', name: 'Description' }, signal);
    await rig.click(centreOf(tab.bounds));
    // LibreOffice 25 has more fields above it than fit.
    await rig.scroll({ x: tab.bounds.x, y: tab.bounds.y + 100 }, 30);
    const fields = await rig.observer.controls(
      { role: 'text', name: (name) => name.startsWith('Comments') },
      signal,
    );
    await rig.click(centreOf(fields[0].bounds));
    expect(await rig.focus()).toMatchObject({ control: { role: 'text' }, field: { kind: 'document' } });
    await rig.type(`${'😀'.repeat(25)}\n`);
    const pictures = [];
    for (const card of [CARD, OTHER_CARD]) {
      await rig.type(`${card}\n${'word '.repeat(8)}`);
      pictures.push(await rig.look());
      await rig.keys('shift+Up', 'shift+Home', 'Delete');
    }
    const { control } = await rig.focus();
    await rig.keys('Escape');
    await expect.poll(rig.title).not.toContain('Properties');
    const { changed, leaked } = compare(...pictures, (point) => contains(control.bounds, point));
    expect(changed).toBeGreaterThan(100);
    expect(leaked).toBe(0);
  });

  test('its file dialog gives the folder and the path', async () => {
    await rig.keys('ctrl+shift+s');
    await expect.poll(async () => (await rig.focus()).field?.kind).toBe('path');
    await rig.keys('ctrl+a');
    await rig.type('../zz');
    expect(await rig.focus()).toMatchObject({
      field: { value: '../zz', folder: '/workspace' },
      path: '/workspace/../zz',
      submits: { name: 'Save' },
    });
    await rig.keys('Escape');
    await expect.poll(rig.title).toContain('letter.fodt');
  });
});

describe('Calc', () => {
  beforeAll(() => rig.open('book.fods'));

  test('cells are covered with what spills out of them, wherever the sheet is scrolled', async () => {
    await expectCovered();
    await rig.click({ x: 900, y: 500 });
    await expectCovered();
    await rig.keys('ctrl+End');
    await expectCovered();
  });

  test('the grid is a document, also while a cell is edited, and the name box is a line', async () => {
    expect(await unsaved()).toEqual([]);
    await rig.keys('ctrl+Home');
    expect(await rig.focus()).toMatchObject({ application: 'calc', field: { kind: 'document' } });
    expect((await rig.at({ x: 900, y: 500 })).field).toEqual({ kind: 'document' });
    await rig.type('x');
    expect((await rig.focus()).field).toEqual({ kind: 'document' });
    await rig.type('\n');
    expect(await unsaved()).toEqual([expect.stringContaining('book.fods')]);
    await rig.keys('ctrl+shift+F5');
    expect((await rig.focus()).field).toMatchObject({ kind: 'line', value: 'A2' });
    await rig.type('F9\n');
  });

  test('a number is covered in the cell and the formula bar, while it is typed and after', async () => {
    const [typed, entered] = [[], []];
    await rig.type('0\n');
    await rig.keys('Up');
    for (const card of [CARD, OTHER_CARD]) {
      await rig.type(card);
      typed.push(await rig.look());
      await rig.keys('Return', 'Up');
      entered.push(await rig.look());
    }
    for (const [one, other] of [typed, entered]) {
      // From the formula bar down. The toolbars above it grey out on a timer.
      const { changed, leaked } = compare(one, other, ({ y }) => y > 131 && y < 700);
      expect(changed).toBeGreaterThan(200);
      expect(leaked).toBe(0);
    }
  });

  test('a number is covered after a row is inserted above it', async () => {
    await rig.keys('ctrl+Home', 'shift+space', 'ctrl++', 'ctrl+Home');
    await expectCovered();
  });

  test('text is covered that spills into the view from many columns away', async () => {
    await rig.open('spill.fods');
    await rig.keys('ctrl+shift+F5');
    await rig.type('X9\n');
    await rig.keys('Left');
    await expectCovered();
  });

  test('a merged cell is covered when its first row is out of view', async () => {
    await rig.open('merged.fods');
    await rig.scroll({ x: 900, y: 500 }, 13);
    await expectCovered();
  });

  test('after a key, only the rows that look different are read again', async () => {
    await rig.open('full.fods');
    await rig.keys('ctrl+Home', 'Down', 'Down');
    const cellsRead = async () => {
      const asked = vi.spyOn(Accessible.prototype, 'call');
      await rig.masks(await rig.machine.desktop.frame());
      const count = asked.mock.calls.filter(([method]) => method === 'Text.GetText').length;
      asked.mockRestore();
      return count;
    };
    expect(await cellsRead()).toBeGreaterThan(400);
    await expect.poll(cellsRead).toBeLessThan(40);
    await rig.type('x');
    expect(await cellsRead()).toBeLessThan(100);
    await rig.keys('Escape');

    // A formula changes a row far from the cursor, with no event.
    await rig.keys('ctrl+shift+F5');
    await rig.type('B20\n');
    await rig.type('=A3\n');
    await rig.keys('ctrl+Home', 'Down', 'Down');
    await expect.poll(cellsRead).toBeLessThan(40);
    await rig.type(`${CARD}\n`);
    expect((await rig.look()).masks).toHaveLength(2);
  });

  test('rows that are hidden are passed over', async () => {
    await rig.open('filtered.fods');
    await rig.keys('ctrl+Home');
    await expectCovered();
    expect(await rig.masks()).toHaveLength(1);
  });

  test('frozen rows and the rows below them are both read', async () => {
    await rig.open('frozen.fods');
    await rig.keys('ctrl+Home', 'Down', 'alt+v', 'r');
    await expectCovered();
    await rig.keys('ctrl+End');
    await expectCovered();
  });
});

test('a number in a PDF is covered, on the first page and on the last', async () => {
  await rig.open('bill.pdf');
  await expectCovered();
  await rig.keys('ctrl+End');
  await expectCovered();
});

test("Evince's thumbnail of a page with a number is covered, and no other", async () => {
  await rig.open('long.pdf');
  await rig.keys('F9');
  for (const keys of ['ctrl+Home', 'ctrl+End']) {
    await rig.keys(keys);
    await expect.poll(async () => tintedPixels((await rig.look()).bare)).toBeGreaterThan(10);
    const { masked, masks } = await rig.look();
    expect(tintedPixels(masked)).toBe(0);
    expect(coveredArea(masks)).toBeLessThan(10_000);
  }
});
