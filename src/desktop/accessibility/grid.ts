import { intersection, union, type Rect } from '../../actions/geometry.ts';
import type { Accessible } from './accessible.ts';
import { Unanswered } from './bus.ts';
import { present } from './passages.ts';
import { centre, grown } from './rects.ts';
import type { Scene } from './scene.ts';

// Where the cells of Calc's grid are.

/** In pixels. Nothing can be read in a smaller one. */
const SMALLEST_CELL = 5;

/** The part of a grid that shows. */
export interface View {
  area: Rect;
  rows: number[];
  columns: number[];
}

export async function viewOf(scene: Scene, grid: Accessible): Promise<View | undefined> {
  const own = await grid.extents();
  const area = await scene.onScreen(grid, own);
  if (!own || !area) return undefined;
  const { x, y, width, height } = grown(own, -2);
  const [rows, columns] = await Promise.all([
    indicesBetween(y, y + height, async (at) => (await cellNear(grid, x, at, own)).row),
    indicesBetween(x, x + width, async (at) => (await cellNear(grid, at, y, own)).column),
  ]);
  return { area, rows, columns };
}

/** Where some cells of a row are on the screen, as one rectangle. */
export async function placeOf(
  scene: Scene,
  grid: Accessible,
  row: number,
  columns: number[],
): Promise<Rect[]> {
  const [area, ...cells] = await Promise.all([
    grid.extents(),
    ...columns.map(async (column) => (await cellAt(grid, row, column))?.extents()),
  ]);
  const shown = cells.flatMap((cell) => present(cell && area && intersection(cell, area)));
  return shown.length > 0 ? present(await scene.onScreen(grid, shown.reduce(union))) : [];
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

export function cellAt(grid: Accessible, row: number, column: number): Promise<Accessible | undefined> {
  return grid.live.follow('Table.GetAccessibleAt', 'ii', row, column);
}

export function range(first: number, last: number): number[] {
  return Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => first + index);
}
