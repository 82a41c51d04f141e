import { isDeepStrictEqual } from 'node:util';

// A ledger's listings say which rows each job has had. Each is what changed in one data file since the last.

/** What one job is: a recipe's work on one data file, in one place. */
export interface Job {
  /** The recipe's id. */
  recipe: string;
  data: string;
  sheet?: string;
  /** The hosts that the rows go to, and the workspace if they only change files. */
  place: string[];
}

/** A row by its digests. */
export interface Digested {
  /** Of the values that are typed. */
  content: string;
  /** Of each cell that is not empty, by its column, so that any column can serve as the key later. */
  cells: Record<string, string>;
}

export interface Listed extends Digested {
  id: string;
  /** The rows that it is an edit of. */
  was?: string[];
}

export interface Listing {
  job: Job;
  /** The requests and files that the recipe ends with. A recipe that is recorded again has another id, and the same aim. */
  aim: string[];
  /** The file now holds other work, and what it held before is a job of the past. */
  anew?: boolean;
  /** Those that are new, or whose other cells have changed. */
  rows: Listed[];
  dropped: string[];
}

/** A job's rows: those in its file when it was last replayed, and those that were taken out before. */
export interface Roll extends Pick<Listing, 'job' | 'aim'> {
  rows: Map<string, Listed>;
  gone: Map<string, Listed>;
}

export const nameOf = ({ recipe, data, sheet, place }: Job): string =>
  JSON.stringify([recipe, data, sheet, place]);

export const everyRowOf = ({ rows, gone }: Roll): Listed[] => [...rows.values(), ...gone.values()];

/** What brings a roll up to date with its file. */
export function changeOf({ rows: last }: Roll, now: readonly Listed[]): Pick<Listing, 'rows' | 'dropped'> {
  const ids = new Set(now.map(({ id }) => id));
  return {
    rows: now.filter((row) => !isDeepStrictEqual(row, last.get(row.id))),
    dropped: [...last.keys()].filter((id) => !ids.has(id)),
  };
}

/** The roll of this job, and those of the other jobs that the same recipe or one like it has done. */
export function rollsOf(
  listings: readonly Listing[],
  { job, aim }: Pick<Listing, 'job' | 'aim'>,
): { own: Roll; others: Roll[] } {
  const all: Roll[] = [];
  const current = new Map<string, Roll>();
  for (const listing of listings) {
    const name = nameOf(listing.job);
    let roll = listing.anew ? undefined : current.get(name);
    if (!roll) all.push((roll = { job: listing.job, aim: [], rows: new Map(), gone: new Map() }));
    current.set(name, roll);
    roll.aim = listing.aim;
    for (const id of listing.dropped) {
      const row = roll.rows.get(id);
      if (row) roll.gone.set(id, row);
      roll.rows.delete(id);
    }
    for (const row of listing.rows) {
      roll.rows.set(row.id, row);
      roll.gone.delete(row.id);
    }
  }
  const own = current.get(nameOf(job)) ?? { job, aim, rows: new Map(), gone: new Map() };
  const related = (roll: Roll): boolean =>
    roll.job.recipe === job.recipe || roll.aim.some((each) => aim.includes(each));
  return { own, others: all.filter((roll) => roll !== own && related(roll)).reverse() };
}
