import type { Stop } from '../actions/action.ts';
import type { ToolUse } from '../actions/wire.ts';
import type { BatchResult } from '../gate/ports.ts';
import type { Ending, RunSummary } from '../journal/entries.ts';
import { endingOf } from '../runtime/ending.ts';
import type { Run, Workstation } from '../runtime/ports.ts';
import { Refusal } from './refusal.ts';

const MOST_WAITING_BATCHES = 32;
export const STOPPED: Stop = { source: 'human', reason: 'A person stopped the run.' };

/** A desktop that someone else's loop drives, with one record from its start to its end. */
export class Driven {
  readonly station: Workstation;
  readonly run: Run;
  /** Resolves once the record is sealed and the desktop is gone. */
  readonly closed: Promise<RunSummary>;
  /** True once it was closed for being idle. */
  lapsed = false;
  #close: (ending: Ending) => void = () => {};
  #ending: Ending | undefined;
  #batches = 0;
  #idle: NodeJS.Timeout | undefined;

  static async begin(station: Workstation, surface: 'http' | 'mcp'): Promise<Driven> {
    try {
      return new Driven(station, await station.begin({ surface }));
    } catch (error) {
      await station.close();
      throw error;
    }
  }

  private constructor(station: Workstation, run: Run) {
    this.station = station;
    this.run = run;
    this.closed = new Promise<Ending>((resolve) => (this.#close = resolve))
      .then((ending) => run.end(ending))
      .finally(() => station.close());
    // Whoever closes it hears of a failure. An idle one is closed by nobody.
    this.closed.catch(() => {});
  }

  /** Why it takes no more batches, once it does not. */
  get ended(): string | undefined {
    return this.#ending && (this.#ending.stop?.reason ?? 'The desktop was closed.');
  }

  /** The gate keeps batches apart and in order. One that ends the run closes the desktop. */
  async batch(calls: readonly ToolUse[], signal?: AbortSignal): Promise<BatchResult> {
    if (this.ended) throw new Refusal('gone', `This desktop's run has ended. ${this.ended}`);
    if (this.#batches >= MOST_WAITING_BATCHES)
      throw new Refusal('full', `At most ${MOST_WAITING_BATCHES} batches can wait for one desktop.`);
    this.#batches++;
    try {
      const result = await this.run.gate.batch(calls, { signal });
      if (result.stop) void this.close(endingOf(result.stop));
      return result;
    } finally {
      this.#batches--;
      if (!this.#ending) this.#idle?.refresh();
    }
  }

  /** `inUse` tells of use other than batches. */
  closeWhenIdle(idleMs: number, inUse: () => boolean): void {
    const reason = `The desktop was closed after ${idleMs / 1000} seconds without a batch.`;
    this.#idle = setTimeout(() => {
      this.lapsed = this.#batches === 0 && !inUse();
      if (this.lapsed) void this.close(endingOf({ source: 'limit', reason }));
      else this.#idle?.refresh();
    }, idleMs).unref();
  }

  close(ending = endingOf(undefined)): Promise<RunSummary> {
    clearTimeout(this.#idle);
    this.#close((this.#ending ??= ending));
    return this.closed;
  }
}
