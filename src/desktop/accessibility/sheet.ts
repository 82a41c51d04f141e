import { isDeepStrictEqual } from 'node:util';
import { intersection, type Rect } from '../../actions/geometry.ts';
import type { Frame } from '../ports.ts';
import type { Accessible } from './accessible.ts';
import { cellAt, placeOf, range, viewOf, type View } from './grid.ts';
import type { Passage } from './passages.ts';
import { hasInk, sighting, type Sighting } from './pixels.ts';
import { centre } from './rects.ts';
import type { Scene } from './scene.ts';

/** Calc drops a cell's object some 15 s after handing it out. */
const CELL_LIFE_MS = 12_000;
/** How many columns to the right of the view are searched for text that spills into it. To the left, all are. */
const SPILL = 64;
const NEAR = 3;
/** In pixels. Text that spills into the view draws within this of its edge, and clear of a row's own lines. */
const EDGE = 100;
const ROW_LINES = 4;
/** Frozen rows and columns make four grids of one. */
const MOST_GRIDS = 8;
interface Row {
  /** Each text, with the columns in view that it can be drawn in. */
  texts: { text: string; columns: number[] }[];
  /** Where it is on the screen. */
  band: Rect | undefined;
  seen: Sighting | undefined;
}

/** One reading of a grid. */
interface Reading {
  scene: Scene;
  grid: Accessible;
  view: View;
  frame: Frame | undefined;
  /** Where each column is, by one of its empty cells, as the grid reports it. */
  columns: Map<number, Promise<Rect | undefined>>;
}

/**
 * Reads the cells of Calc's grid that show. Calc sends no event for many edits, so a row is read again unless its
 * pixels are the same. The cells' objects are kept, because making them costs more than reading them.
 */
export class Sheets {
  #cells = new Map<string, Promise<Accessible | undefined>>();
  #since = 0;
  readonly #grids = new Map<string, { view: View; rows: Row[] }>();

  async passages(scene: Scene, grid: Accessible, frame: Frame | undefined): Promise<Passage[]> {
    if (performance.now() - this.#since > CELL_LIFE_MS) {
      this.#cells = new Map();
      this.#since = performance.now();
    }
    const view = await viewOf(scene, grid);
    if (!view) return [];
    const key = grid.application.address + grid.path;
    const before = this.#grids.get(key);
    const known = isDeepStrictEqual(before?.view, view) ? before?.rows : undefined;
    const reading: Reading = { scene, grid, view, frame, columns: new Map() };
    const rows = await Promise.all(
      view.rows.map(async (row, index): Promise<Row> => {
        const last = known?.[index];
        const same = last?.band && last.seen && frame?.matches(last.seen.frame, last.band);
        // The newer frame takes the place of the older, which can then be freed.
        if (frame && same && last.seen?.steady) return { ...last, seen: { ...last.seen, frame } };
        const seen = frame && sighting(frame, same ? last.seen : undefined);
        return { ...(await this.#row(reading, row)), seen };
      }),
    );
    if (!before && this.#grids.size >= MOST_GRIDS) this.#grids.clear();
    if (frame) this.#grids.set(key, { view, rows });
    return view.rows.flatMap((row, index) =>
      (rows[index]?.texts ?? []).map(({ text, columns }) => [
        { text, locate: () => placeOf(scene, grid, row, columns) },
      ]),
    );
  }

  async #row(reading: Reading, row: number): Promise<Omit<Row, 'seen'>> {
    const { scene, grid, view } = reading;
    const [shown, own] = await Promise.all([
      Promise.all(view.columns.map((column) => this.#text(grid, row, column))),
      cellAt(grid, row, view.columns.at(-1) ?? 0).then((cell) => cell?.extents()),
    ]);
    const line = await scene.onScreen(grid, own);
    const band = line && intersection({ ...line, x: view.area.x, width: view.area.width }, view.area);
    const drawnOn = band && reading.frame && shown.includes('') && hasInk(reading.frame, band);
    const [[before, after], merged] = await Promise.all([
      this.#beside(reading, row, shown, band),
      Promise.all(
        view.columns.map(async (column, at) =>
          shown[at] === '' && drawnOn ? mergedOver(reading, row, column, band) : '',
        ),
      ),
    ]);

    const cells = [before, ...shown, after];
    const texts = cells.flatMap((own, index) => {
      const text = own || merged[index - 1];
      if (!text) return [];
      // Text spills over the empty cells beside its own.
      const from = cells.findLastIndex((other, at) => at < index && other !== '') + 1;
      const next = cells.findIndex((other, at) => at > index && other !== '');
      return [{ text, columns: view.columns.slice(Math.max(0, from - 1), next < 0 ? undefined : next - 1) }];
    });
    return { texts, band };
  }

  /** The texts to the left and the right of the view that can spill into a row of it. */
  #beside(
    { grid, view, frame }: Reading,
    row: number,
    shown: string[],
    band: Rect | undefined,
  ): Promise<[string, string]> {
    const { area, columns } = view;
    const [left = 0, right = 0] = [columns[0], columns.at(-1)];
    const search = async (edge: string | undefined, x: number, others: number[]) => {
      if (edge !== '') return '';
      // With no pixels to tell whether anything spills, a full search of every row would take seconds.
      if (!frame || !band) return this.#nearest(grid, row, others.slice(0, NEAR));
      const inset = Math.min(ROW_LINES, band.height >> 2);
      const drawn = hasInk(frame, { x, y: band.y + inset, width: EDGE, height: band.height - 2 * inset });
      return drawn ? this.#nearest(grid, row, others) : '';
    };
    return Promise.all([
      search(shown[0], area.x, range(0, left - 1).reverse()),
      search(shown.at(-1), area.x + area.width - EDGE, range(right + 1, right + SPILL)),
    ]);
  }

  /** The text of the first of some cells that has any. */
  async #nearest(grid: Accessible, row: number, columns: readonly number[]): Promise<string> {
    for (let from = 0; from < columns.length; from = 2 * from + 2) {
      const batch = columns.slice(from, 2 * from + 2);
      const text = (await Promise.all(batch.map((column) => this.#text(grid, row, column)))).find(Boolean);
      if (text) return text;
    }
    return '';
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
}

/** The text of a merged cell that is drawn over an empty one. The merged cell's own row can be out of view. */
async function mergedOver(reading: Reading, row: number, column: number, band: Rect): Promise<string> {
  const { scene, grid, frame, columns } = reading;
  if (!frame) return '';
  const asked = columns.get(column) ?? cellAt(grid, row, column).then((cell) => cell?.extents());
  columns.set(column, asked);
  const own = await asked;
  const place = await scene.onScreen(grid, own);
  if (!own || !place || !hasInk(frame, { ...band, x: place.x, width: place.width })) return '';
  const cell = await grid.live.at({ x: own.x + 2, y: centre(band).y + own.y - place.y });
  return (await cell?.text()) ?? '';
}
