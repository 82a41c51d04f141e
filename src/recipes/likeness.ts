import type { Digested, Listed } from './listings.ts';

// The ways in which a row of a file can be like a row in a ledger.

/** What like rows have in common. Undefined for a row that cannot be compared in this way. */
export type Mark = (row: Digested) => string | undefined;

export const byContent: Mark = ({ content }) => content;
/** The same line of a file, whichever of its columns a recipe types. */
export const byCells: Mark = ({ cells }) => String(Object.entries(cells).map(String).sort());
export const byColumn =
  (column: string): Mark =>
  ({ cells }) =>
    Object.hasOwn(cells, column) ? cells[column] : undefined;

/** A cell that was filled in since is a note. One that was changed may be another order's number. */
export function agree(row: Digested, listed: Digested): boolean {
  return Object.entries(row.cells).every(([column, cell]) => (byColumn(column)(listed) ?? cell) === cell);
}

export function grouped<T extends Digested>(rows: Iterable<T>, mark: Mark): Map<string | undefined, T[]> {
  const groups = new Map<string | undefined, T[]>();
  for (const row of rows) {
    const name = mark(row);
    if (name !== undefined && !groups.get(name)?.push(row)) groups.set(name, [row]);
  }
  return groups;
}

/** Finds what a row may be an edit of: an earlier row with one of its cells, which no other row has or had. */
export function originsAmong(
  before: readonly Listed[],
  now: readonly Digested[],
): (row: Digested) => Listed[] {
  const telling = <T extends Digested>(rows: readonly T[], mark: Mark): Map<string | undefined, T[]> =>
    new Map(
      [...grouped(rows, mark)].filter(([, like]) =>
        like.every(({ content }) => content === like[0]?.content),
      ),
    );
  const columns = [...new Set(now.flatMap(({ cells }) => Object.keys(cells)))]
    .map(byColumn)
    .map((mark) => ({ mark, earlier: telling(before, mark), present: telling(now, mark) }));
  return (row) =>
    columns.flatMap(({ mark, earlier, present }) => (present.has(mark(row)) && earlier.get(mark(row))) || []);
}

/** Gives each row at most one listed row, and each listed row to at most one row. */
export class Pairs<Row extends Digested> {
  readonly of = new Map<Row, Listed>();
  readonly #rows: readonly Row[];
  readonly #sent: ReadonlySet<string>;
  readonly #taken = new Set<string>();

  constructor(rows: readonly Row[], sent: ReadonlySet<string>) {
    this.#rows = rows;
    this.#sent = sent;
  }

  get left(): Row[] {
    return this.#rows.filter((row) => !this.of.has(row));
  }

  readonly isFree = ({ id }: Listed): boolean => !this.#taken.has(id);

  join(candidates: readonly Listed[], mark: Mark, fits: typeof agree = () => true): void {
    const groups = grouped(candidates.filter(this.isFree), mark);
    for (const [name, rows] of grouped(this.left, mark)) {
      const group = groups.get(name) ?? [];
      // Like rows keep their order. Where some are gone, those that stay are taken for the sent ones.
      if (group.length > rows.length) group.sort((a, b) => +this.#sent.has(b.id) - +this.#sent.has(a.id));
      for (const row of rows) {
        const at = group.findIndex((listed) => this.isFree(listed) && fits(row, listed));
        const [listed] = at < 0 ? [] : group.splice(at, 1);
        if (!listed) continue;
        this.of.set(row, listed);
        this.#taken.add(listed.id);
      }
    }
  }
}
