import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, EnvironmentError, messageOf, UsageError } from '../errors.ts';
import {
  makePrivateFolder,
  namesIn,
  PRIVATE_FILE,
  sha256,
  syncPaths,
  temporaryName,
} from '../journal/disk.ts';
import { isUnderWay } from '../journal/lines.ts';
import { hold, isHeld } from '../journal/owner.ts';
import { mayHaveActed, type Stakes } from './evidence.ts';
import { nameOf, type Job, type Listing } from './listings.ts';

// Each try at a row is a file, rows/ID.N, and to create it is to claim the row: of two processes, on one
// machine or on a shared volume, only one can. Its lines say who claimed, which runs acted, and the result.
// The files listings/N, made in the same way, give the rows their ids.
// Nothing is ever rewritten, so a kill at any moment leaves a ledger that can be read.

const LEDGER_FORMAT = 1;

export interface RowResult {
  /** `failed` did nothing that lasts, and is tried again. `unknown` may have, and is not. */
  status: 'done' | 'failed' | 'unknown';
  runId?: string;
  reason?: string;
}

/** `changed`: another version of the row was sent. `running`: another replay has it. */
export type Standing = Omit<RowResult, 'status'> & {
  status: RowResult['status'] | 'pending' | 'running' | 'changed';
};

/** Whether a row may be run with no person's word. */
export const isOpen = ({ status }: Standing): boolean => status === 'pending' || status === 'failed';

/** The right to run one row. */
export interface Claim {
  /** To be called with each run of the row before it acts. Resolves once that is on the disk. */
  begins(this: void, runId: string): Promise<void>;
  settle(result: RowResult): Promise<void>;
}

interface Attempt {
  owner?: string;
  stakes?: Stakes;
  runs: string[];
  result?: Standing;
}

export class Ledger {
  readonly folder: string;
  /** Its own file in `owners` begins with this, as do those of other replays of the job. */
  readonly #job: string;
  readonly #owner: string;
  readonly #release: () => void;

  /** Throws UsageError for a ledger of another format. */
  constructor(folder: string, job: Job) {
    this.folder = folder;
    this.#job = sha256(nameOf(job)).slice(0, 16);
    this.#owner = `${this.#job}-${randomBytes(8).toString('hex')}`;
    const head = JSON.stringify({ format: LEDGER_FORMAT });
    try {
      for (const part of ['rows', 'owners', 'listings']) makePrivateFolder(join(folder, part));
      create(join(folder, 'ledger.json'), head);
    } catch (error) {
      throw new EnvironmentError(`Cannot write the ledger ${folder}: ${messageOf(error)}`);
    }
    if (readFileSync(join(folder, 'ledger.json'), 'utf8') !== head)
      throw new UsageError(
        `The ledger ${folder} is not of format ${LEDGER_FORMAT}. Use the deskhand that made it.`,
      );
    this.#release = hold(join(folder, 'owners', this.#owner));
  }

  /** Whether another replay of this job is under way. */
  get shared(): boolean {
    const owners = join(this.folder, 'owners');
    return namesIn(owners).some(
      (name) => name.startsWith(this.#job) && name !== this.#owner && isHeld(join(owners, name)),
    );
  }

  /** Oldest first. With one of them lost, its rows would pass for new, so that is an error. */
  listings(): Listing[] {
    const folder = join(this.folder, 'listings');
    const numbers = namesIn(folder).filter((name) => /^\d+$/.test(name));
    try {
      return numbers.map(
        (_, index) => JSON.parse(readFileSync(join(folder, `${index + 1}`), 'utf8')) as Listing,
      );
    } catch (error) {
      throw new EnvironmentError(
        `The ledger ${this.folder} is damaged, so it cannot tell which rows are done: ${messageOf(error)}\n` +
          'Take the finished rows out of the data, and name a new folder with --ledger.',
      );
    }
  }

  /** False if another replay has taken that number, and so knows what this one has not read. */
  async list(number: number, listing: Listing): Promise<boolean> {
    const folder = join(this.folder, 'listings');
    const temporary = temporaryName(join(folder, 'next'));
    try {
      writeFileSync(temporary, JSON.stringify(listing), { mode: PRIVATE_FILE });
      // A power cut must not leave it empty under its name.
      await syncPaths([temporary]);
      const made = publish(temporary, join(folder, `${number}`));
      await syncPaths([folder, this.folder]);
      return made;
    } catch (error) {
      throw new EnvironmentError(`Cannot write the ledger ${this.folder}: ${messageOf(error)}`);
    }
  }

  async standing(id: string): Promise<Standing> {
    return (await this.#latest(id)).standing;
  }

  /** Takes a row, if it is open. */
  async claim(id: string, stakes: Stakes): Promise<Claim | undefined> {
    for (;;) {
      const { standing, count } = await this.#latest(id);
      if (!isOpen(standing)) return undefined;
      const path = this.#path(id, count + 1);
      if (!create(path, JSON.stringify({ owner: this.#owner, stakes }))) continue;
      const begins = async (run: string): Promise<void> => {
        await this.#append(path, { run });
        // A process that was frozen for minutes is taken for dead. It must not go on when it wakes.
        if (existsSync(this.#path(id, count + 2)))
          throw new EnvironmentError('Another replay has taken this row over.');
      };
      return { begins, settle: (result) => this.#append(path, { result }) };
    }
  }

  /** A person's word on a row that stands as one of `from`. */
  async overrule(id: string, from: readonly Standing['status'][], word: Standing): Promise<void> {
    const { standing, count } = await this.#latest(id);
    if (!from.includes(standing.status)) return;
    const result = word.status === 'pending' ? word : { ...standing, ...word };
    const path = this.#path(id, count + 1);
    if (create(path, JSON.stringify({ result }))) await syncPaths([path, join(this.folder, 'rows')]);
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
    const attempt: Attempt = { runs: [] };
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

/** Makes a file whole or not at all. False if it exists. */
function create(path: string, text: string): boolean {
  const temporary = temporaryName(path);
  writeFileSync(temporary, text, { mode: PRIVATE_FILE });
  return publish(temporary, path);
}

/** A link is exclusive on network file systems too. */
function publish(temporary: string, path: string): boolean {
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
