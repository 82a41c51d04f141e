import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, EnvironmentError, messageOf, UsageError } from '../errors.ts';
import { makePrivateFolder, namesIn, PRIVATE_FILE, syncPaths, temporaryName } from '../journal/disk.ts';
import { isUnderWay } from '../journal/lines.ts';
import { hold, isHeld } from '../journal/owner.ts';
import { mayHaveActed, type Stakes } from './evidence.ts';

// Each try at a row is a file, rows/ID.N, and to create it is to claim the row: of two processes, on one
// machine or on a shared volume, only one can. Its lines say who claimed, which runs acted, and the result.
// Nothing is ever rewritten, so a kill at any moment leaves a ledger that can be read.

const LEDGER_FORMAT = 1;

export interface RowResult {
  /** `failed` did nothing that lasts, and is tried again. `unknown` may have, and is not. */
  status: 'done' | 'failed' | 'unknown';
  runId?: string;
  reason?: string;
}

/** A row as the ledger knows it. */
export interface Entered {
  id: string;
  /** A digest of each cell by its column, so that any column can serve as the key later. */
  cells: Record<string, string>;
}

export type Standing = Omit<RowResult, 'status'> & { status: RowResult['status'] | 'pending' | 'running' };

/** The right to run one row. */
export interface Claim {
  /** To be called with each run of the row before it acts. Resolves once that is on the disk. */
  begins(this: void, runId: string): Promise<void>;
  settle(result: RowResult): Promise<void>;
}

interface Attempt extends Pick<Entered, 'cells'> {
  owner?: string;
  stakes?: Stakes;
  runs: string[];
  result?: Standing;
}

export class Ledger {
  readonly folder: string;
  readonly #owner = randomBytes(8).toString('hex');
  readonly #release: () => void;

  /** `parameters` are what rows are told apart by. Throws UsageError if the ledger was made with others. */
  constructor(folder: string, parameters: readonly string[]) {
    this.folder = folder;
    const head = JSON.stringify({ format: LEDGER_FORMAT, parameters: parameters.toSorted() });
    try {
      for (const part of ['rows', 'owners']) makePrivateFolder(join(folder, part));
      create(join(folder, 'ledger.json'), head);
    } catch (error) {
      throw new EnvironmentError(`Cannot write the ledger ${folder}: ${messageOf(error)}`);
    }
    if (readFileSync(join(folder, 'ledger.json'), 'utf8') !== head) {
      throw new UsageError(
        `The ledger ${folder} was kept with other parameters or in another format, so it cannot tell which rows ` +
          'are done. Take the finished rows out of the data, and name a new folder with --ledger.',
      );
    }
    this.#release = hold(join(folder, 'owners', this.#owner));
  }

  /** Whether another replay has this ledger open. */
  get shared(): boolean {
    const owners = join(this.folder, 'owners');
    return namesIn(owners).some((name) => name !== this.#owner && isHeld(join(owners, name)));
  }

  async standing(id: string): Promise<Standing> {
    return (await this.#latest(id)).standing;
  }

  /** Takes a row that is pending or has failed. For any other, says how it stands. */
  async claim(row: Entered, stakes: Stakes): Promise<{ claim: Claim } | { standing: Standing }> {
    for (;;) {
      const { standing, count } = await this.#latest(row.id);
      if (standing.status !== 'pending' && standing.status !== 'failed') return { standing };
      const path = this.#path(row.id, count + 1);
      if (!create(path, JSON.stringify({ owner: this.#owner, cells: row.cells, stakes }))) continue;
      const begins = async (run: string): Promise<void> => {
        await this.#append(path, { run });
        // A process that was frozen for minutes is taken for dead. It must not go on when it wakes.
        if (existsSync(this.#path(row.id, count + 2)))
          throw new EnvironmentError('Another replay has taken this row over.');
      };
      return { claim: { begins, settle: (result) => this.#append(path, { result }) } };
    }
  }

  /** A person's word on a row that stands as one of `from`: it is done, or it may run again. */
  async overrule(
    row: Entered,
    from: readonly Standing['status'][],
    status: 'done' | 'pending',
  ): Promise<void> {
    const { standing, count } = await this.#latest(row.id);
    if (!from.includes(standing.status)) return;
    const result =
      status === 'done' ? { ...standing, status, reason: 'A person marked it as done.' } : { status };
    const path = this.#path(row.id, count + 1);
    if (create(path, JSON.stringify({ cells: row.cells, result })))
      await syncPaths([path, join(this.folder, 'rows')]);
  }

  /** The rows that were ever claimed, by the digest of their cell in a column. */
  byKey(column: string): Map<string, Entered[]> {
    const rows = new Map<string, Entered[]>();
    for (const name of namesIn(join(this.folder, 'rows')).filter((each) => each.endsWith('.1'))) {
      const id = name.slice(0, -2);
      const { cells } = this.#read(id, 1);
      const key = cells[column];
      if (key === undefined) {
        throw new UsageError(
          `Earlier rows in the ledger ${this.folder} had no column "${column}", so it cannot be the key.`,
        );
      }
      rows.set(key, [...(rows.get(key) ?? []), { id, cells }]);
    }
    return rows;
  }

  /** A row that is still claimed then stands as one that was cut off. */
  close(): void {
    this.#release();
    rmSync(join(this.folder, 'owners', this.#owner), { force: true });
  }

  async #latest(id: string): Promise<{ standing: Standing; count: number }> {
    let count = 0;
    while (existsSync(this.#path(id, count + 1))) count++;
    if (count === 0) return { standing: { status: 'pending' }, count };
    // The owner is asked first: what is read after its death is all that it ever wrote.
    const { owner } = this.#read(id, count);
    const alive = owner !== undefined && isHeld(join(this.folder, 'owners', owner));
    const { result, runs, stakes } = this.#read(id, count);
    if (result) return { standing: result, count };
    const runId = runs.at(-1);
    // A worker's run can outlive the replay that handed it the row.
    if (alive || runs.some(isUnderWay)) return { standing: { status: 'running', runId }, count };
    const standing: Standing =
      !stakes || (await mayHaveActed(runs, stakes))
        ? { status: 'unknown', runId, reason: 'It was cut off after it began to send or save.' }
        : { status: 'pending', runId };
    // The journal that tells may be pruned, and the workspace changes with the next row.
    await this.#append(this.#path(id, count), { result: standing });
    return { standing, count };
  }

  #read(id: string, number: number): Attempt {
    const attempt: Attempt = { cells: {}, runs: [] };
    for (const line of readFileSync(this.#path(id, number), 'utf8').split('\n')) {
      try {
        const { run, ...rest } = JSON.parse(line) as Partial<Attempt> & { run?: string };
        Object.assign(attempt, rest);
        if (run) attempt.runs.push(run);
      } catch {
        // Half a line was never acted on. Without its first one, the row stands as unknown.
      }
    }
    return attempt;
  }

  async #append(path: string, line: object): Promise<void> {
    try {
      appendFileSync(path, `\n${JSON.stringify(line)}`);
      await syncPaths([path, join(this.folder, 'rows')]);
    } catch (error) {
      throw new EnvironmentError(`Cannot write the ledger ${this.folder}: ${messageOf(error)}`);
    }
  }

  #path(id: string, number: number): string {
    return join(this.folder, 'rows', `${id}.${number}`);
  }
}

/** Makes a file whole or not at all. False if it exists. A link is exclusive on network file systems too. */
function create(path: string, text: string): boolean {
  const temporary = temporaryName(path);
  writeFileSync(temporary, text, { mode: PRIVATE_FILE });
  try {
    linkSync(temporary, path);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(temporary);
  }
}
