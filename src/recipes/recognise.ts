import { agree, byCells, byColumn, byContent, grouped, originsAmong, Pairs, type Mark } from './likeness.ts';
import { everyRowOf, type Job, type Listed, type Roll } from './listings.ts';
import type { Row } from './rows.ts';

// Tells which rows of a data file a ledger already knows. It guesses nothing: a file that could be the same
// job or a new one is a Doubt, which only a person's word settles.

export interface Knowledge {
  own: Roll;
  others: Roll[];
  /** Whether a row may have arrived, or is on its way. */
  isSent(this: void, listed: Listed): Promise<boolean>;
}

export interface Word {
  /** The column that tells one row from another. */
  key?: string;
  job?: 'same' | 'new';
}

export interface Doubt {
  /** The rows that are new to this job, and that `jobs` have had. */
  known: Row[];
  jobs: Job[];
  /** How many of the job's sent rows are no longer in its file as they were. */
  missing: number;
  /** The rows that would be sent for the first time if it is the same job. */
  unknown: Row[];
}

export interface Recognised {
  /** A row that is not here is new. */
  listed: ReadonlyMap<Row, Listed>;
  /** What a row is an edit of. */
  originsOf(this: void, row: Row): Listed[];
  /** The job starts again, with no row of its own. */
  anew?: boolean;
}

export async function recognise(
  rows: readonly Row[],
  { own, others, isSent }: Knowledge,
  { key, job }: Word,
): Promise<Recognised | Doubt> {
  const byKey: Mark = key === undefined ? () => undefined : byColumn(key);
  const likeRows = likeAnyOf(rows, byKey);
  const near = others.filter((roll) => everyRowOf(roll).some((listed) => likeRows(listed).length > 0));
  const sent = new Set<string>();
  for (const listed of [own, ...near].flatMap(everyRowOf)) if (await isSent(listed)) sent.add(listed.id);

  const file = new Comparison(rows, own, sent, byKey);
  const { known, rolls, twins } = file.twinsIn([own, ...near]);
  const missing = file.missing();
  const doubtful = rolls.length > 0 || (missing > 0 && file.isAltered());
  if (!doubtful || (job === 'new' && missing === 0)) return file.recognised([], []);
  if (job === 'new') return { listed: new Map(), originsOf: () => [], anew: true };

  file.join([...twins, ...own.rows.values()]);
  const same = file.recognised(twins, [...new Set([own, ...rolls])]);
  if (job === 'same') return same;
  const unknown = rows.filter((row) => !same.listed.has(row) && same.originsOf(row).length === 0);
  return { known, jobs: rolls.map((roll) => roll.job), missing, unknown };
}

/** Finds the rows that a listed row may be: by its key if it has one, else by what it holds. */
function likeAnyOf(rows: readonly Row[], byKey: Mark): (listed: Listed) => Row[] {
  const [keys, contents, lines] = [grouped(rows, byKey), grouped(rows, byContent), grouped(rows, byCells)];
  return (listed) =>
    (byKey(listed)
      ? keys.get(byKey(listed))
      : (contents.get(listed.content) ?? lines.get(byCells(listed)))) ?? [];
}

/** A file beside what it held at its last replay. */
class Comparison {
  readonly #rows: readonly Row[];
  readonly #own: Roll;
  readonly #sent: ReadonlySet<string>;
  readonly #byKey: Mark;
  readonly #pairs: Pairs<Row>;

  constructor(rows: readonly Row[], own: Roll, sent: ReadonlySet<string>, byKey: Mark) {
    this.#rows = rows;
    this.#own = own;
    this.#sent = sent;
    this.#byKey = byKey;
    this.#pairs = new Pairs(rows, sent);
    this.#pairs.join(everyRowOf(own), this.#exactly);
    this.#pairs.join([...own.rows.values()].filter(this.#isKeyless), byContent, agree);
  }

  readonly #exactly: Mark = (row) => this.#byKey(row) && `${this.#byKey(row)} ${row.content}`;
  readonly #isKeyless = (listed: Listed): boolean => !this.#byKey(listed);

  /** The listed rows that the file's new rows may be. */
  twinsIn(all: readonly Roll[]): { known: Row[]; rolls: Roll[]; twins: Listed[] } {
    // An edit of a row with a key is no new row.
    const keys = grouped(everyRowOf(this.#own), this.#byKey);
    const fresh = this.#pairs.left.filter((row) => !keys.has(this.#byKey(row)));
    const like = likeAnyOf(fresh, this.#byKey);
    const twinsOf = (roll: Roll): Listed[] =>
      everyRowOf(roll).filter(
        (listed) =>
          this.#pairs.isFree(listed) &&
          like(listed).length > 0 &&
          // Another file's rows count before they are sent, since it may be replayed at this moment.
          (this.#sent.has(listed.id) || (roll !== this.#own && roll.rows.has(listed.id))),
      );
    const rolls = all.filter((roll) => twinsOf(roll).length > 0);
    const twins = rolls.flatMap(twinsOf);
    const known = new Set([...new Set(twins.map(like))].flat());
    return { known: fresh.filter((row) => known.has(row)), rolls, twins };
  }

  /** Of two like rows, either may be the one that was taken out. */
  missing(): number {
    const last = [...this.#own.rows.values()];
    const sent = new Set(last.filter(({ id }) => this.#sent.has(id)).map(byContent));
    return last.filter((each) => this.#pairs.isFree(each) && this.#isKeyless(each) && sent.has(each.content))
      .length;
  }

  /** False for a file that was only cleared of its sent rows, or that holds the next lot with nothing in common. */
  isAltered(): boolean {
    const { of: kept, left } = this.#pairs;
    const originsOf = this.#originsIn([this.#own]);
    return (
      [...kept.values()].some(({ id }) => this.#sent.has(id) || left.length > 0) ||
      left.some((row) => originsOf(row).length > 0)
    );
  }

  /** Takes rows for the listed ones that they are like, the closest first. */
  join(candidates: readonly Listed[]): void {
    const keyless = candidates.filter(this.#isKeyless);
    this.#pairs.join(candidates, this.#exactly);
    this.#pairs.join(keyless, byContent, agree);
    for (const mark of [byContent, byCells]) this.#pairs.join(keyless, mark);
  }

  recognised(twins: readonly Listed[], rolls: readonly Roll[]): Recognised {
    const listed = this.#pairs.of;
    const keys = grouped([...everyRowOf(this.#own), ...twins], this.#byKey);
    const unkeyed = this.#originsIn(rolls);
    return {
      listed,
      originsOf: (row) => [...(keys.get(this.#byKey(row)) ?? []), ...(listed.has(row) ? [] : unkeyed(row))],
    };
  }

  #originsIn(rolls: readonly Roll[]): (row: Row) => Listed[] {
    const like = originsAmong(
      rolls.flatMap(({ rows }) => [...rows.values()]),
      this.#rows,
    );
    return (row) =>
      like(row).filter(
        (each) => this.#pairs.isFree(each) && this.#isKeyless(each) && this.#sent.has(each.id),
      );
  }
}
