import { intersection, union, type Rect } from '../../actions/geometry.ts';
import type { Accessible } from './accessible.ts';
import { Unanswered } from './bus.ts';
import { present, type Passage } from './passages.ts';
import { centre, grown } from './rects.ts';
import type { Scene } from './scene.ts';

/** Calc drops a cell's object some 15 s after handing it out. */
const CELL_LIFE_MS = 12_000;
/** Columns read beside the view, whose text can spill into it. */
const SPILL = 3;
/** In pixels. Nothing can be read in a smaller one. */
const SMALLEST_CELL = 5;

/**
 * Reads the cells of Calc's grid that show. Calc sends no event for many edits, so every cell is read
 * each time. Only the cells' objects are kept, because making them costs more than reading them.
 */
export class Sheets {
  #cells = new Map<string, Promise<Accessible | undefined>>();
  #since = 0;

  async passages(scene: Scene, grid: Accessible): Promise<Passage[]> {
    if (performance.now() - this.#since > CELL_LIFE_MS) {
      this.#cells = new Map();
      this.#since = performance.now();
    }
    const area = await grid.extents();
    if (!area) return [];
    const { x, y, width, height } = grown(area, -2);
    const [shownRows, shownColumns] = await Promise.all([
      indicesBetween(y, y + height, async (at) => (await cellNear(grid, x, at, area)).row),
      indicesBetween(x, x + width, async (at) => (await cellNear(grid, at, y, area)).column),
    ]);
    const [left = 0, right = 0] = [shownColumns[0], shownColumns.at(-1)];
    const columns = [
      ...range(Math.max(0, left - SPILL), left - 1),
      ...shownColumns,
      ...range(right + 1, right + SPILL),
    ];
    const rows = shownRows.map(async (row) => {
      const texts = await Promise.all(columns.map((column) => this.#text(grid, row, column)));
      return texts.flatMap((text, index): Passage[] => {
        if (text === '') return [];
        // Text spills over the empty cells beside its own.
        const from = texts.findLastIndex((other, at) => at < index && other !== '') + 1;
        const next = texts.findIndex((other, at) => at > index && other !== '');
        const spill = columns.slice(from, next < 0 ? undefined : next);
        return [[{ text, locate: () => this.#place(scene, grid, row, spill) }]];
      });
    });
    return (await Promise.all(rows)).flat();
  }

  async #text(grid: Accessible, row: number, column: number): Promise<string> {
    const key = `${grid.application.address}${grid.path} ${row} ${column}`;
    const read = async (cell: Promise<Accessible | undefined>) =>
      (await cell)?.call<string>('Text.GetText', 'ii', 0, -1);
    const kept = this.#cells.get(key);
    const text = kept && (await read(kept));
    if (text !== undefined) return text;
    const cell = cellAt(grid, row, column);
    this.#cells.set(key, cell);
    return (await read(cell)) ?? '';
  }

  async #place(scene: Scene, grid: Accessible, row: number, columns: number[]): Promise<Rect[]> {
    const [area, ...cells] = await Promise.all([
      grid.extents(),
      ...columns.map(async (column) => (await cellAt(grid, row, column))?.extents()),
    ]);
    const shown = cells.flatMap((cell) => present(cell && area && intersection(cell, area)));
    return shown.length > 0 ? present(await scene.onScreen(grid, shown.reduce(union))) : [];
  }
}

/** The rows or columns that show between two pixels. A filter can hide any number of them in between. */
async function indicesBetween(
  from: number,
  to: number,
  indexAt: (pixel: number) => Promise<number>,
): Promise<number[]> {
  const split = async (low: number, first: number, high: number, last: number): Promise<number[]> => {
    if ((last - first - 1) * SMALLEST_CELL <= high - low) return range(first + 1, last);
    if (high - low <= SMALLEST_CELL) return [last];
    const middle = (low + high) >> 1;
    const index = await indexAt(middle);
    return (await Promise.all([split(low, first, middle, index), split(middle, index, high, last)])).flat();
  };
  const [first, last] = await Promise.all([indexAt(from), indexAt(to)]);
  return [first, ...(await split(from, first, to, last))];
}

/** The grid's edge belongs to no cell, so it steps towards the middle until it meets one. */
async function cellNear(
  grid: Accessible,
  x: number,
  y: number,
  area: Rect,
): Promise<{ row: number; column: number }> {
  const middle = centre(area);
  for (let step = 0; step < 4; step++) {
    const cell = await grid.live.at({
      x: x + step * Math.sign(middle.x - x),
      y: y + step * Math.sign(middle.y - y),
    });
    // Its index is no use: it overflows past row 131,072.
    const [, letters, digits] = /([A-Z]+)(\d+)/.exec((await cell?.name()) ?? '') ?? [];
    if (!letters) continue;
    const column = Array.from(letters).reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0);
    return { row: Number(digits) - 1, column: column - 1 };
  }
  throw new Unanswered('Calc does not tell which cells it shows.');
}

function cellAt(grid: Accessible, row: number, column: number): Promise<Accessible | undefined> {
  return grid.live.follow('Table.GetAccessibleAt', 'ii', row, column);
}

function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}
