import type { Approver } from '../gate/ports.ts';
import type { RunSummary } from '../journal/entries.ts';
import { showRun } from '../journal/read.ts';
import { endingOf } from '../runtime/ending.ts';
import type { DesktopOptions } from '../runtime/options.ts';
import type { Settings } from '../tasks/options.ts';
import { loopSchema } from '../tasks/schema.ts';
import type { Board } from './board.ts';
import { Demonstration } from './demonstration.ts';
import { Driven, STOPPED } from './driven.ts';
import { Jobs } from './jobs.ts';
import { Places, type Limits } from './places.ts';
import { Recent } from './recent.ts';
import { Refusal } from './refusal.ts';

export interface HostOptions {
  /** What the server was started with: the defaults of each request, and the secrets that it may name. */
  settings: Settings;
  limits: Limits;
  /** Default: questions wait on the board. */
  approver?: Approver;
}

/** What `serve` starts and owns: tasks, desktops for other people's loops, and the demo. */
export class Host {
  readonly settings: Settings;
  readonly places: Places;
  readonly jobs: Jobs;
  readonly demo: Demonstration;
  readonly #board: Board;
  readonly #driven = new Map<string, Driven>();
  readonly #gone = new Recent<string>();
  readonly #closing = new AbortController();

  constructor(board: Board, { settings, limits, approver }: HostOptions) {
    this.#board = board;
    this.settings = settings;
    this.places = new Places(limits, board.reviewer(approver));
    this.jobs = new Jobs(board, this.places, settings);
    this.demo = new Demonstration(board, this.jobs, this.places);
  }

  /** Starts a desktop for batches. It never waits for a place. `approver` answers in place of the server's. */
  async open(
    settings: Settings,
    surface: 'http' | 'mcp',
    approver?: Approver,
  ): Promise<{ id: string; driven: Driven }> {
    const options: DesktopOptions = Object.fromEntries(
      Object.entries(settings).filter(([name]) => !(name in loopSchema.shape)),
    );
    await this.jobs.settled();
    const driver = { signal: this.#closing.signal, approver: approver && this.#board.reviewer(approver) };
    const place = await this.places.request(options, driver, false);
    const driven = await Driven.begin(await place.station, surface);
    const desk = this.#board.deskOf(driven.run.journal.runId);
    if (!desk) throw new Refusal('closing', 'The server is shutting down.');
    const { id, viewers } = desk;
    this.#driven.set(id, driven);
    driven.closeWhenIdle(this.places.limits.idleMs, () => viewers.takenOver);
    const forget = (): void => {
      this.#driven.delete(id);
      this.#gone.set(id, driven.ended ?? '');
    };
    void driven.closed.then(forget, forget);
    return { id, driven };
  }

  driven(id: string): Driven {
    const driven = this.#driven.get(id);
    if (driven) return driven;
    if (this.#gone.has(id)) throw new Refusal('gone', `This desktop's run has ended. ${this.#gone.get(id)}`);
    this.#board.desk(id);
    throw new Refusal('conflict', "This desktop is driven by the server's own agent, and takes no batches.");
  }

  /** Resolves once the run has ended. False if it is not under way here. */
  async stop(runId: string): Promise<boolean> {
    const driven = this.#driven.get(this.#board.deskOf(runId)?.id ?? '');
    await driven?.close(endingOf(STOPPED));
    return driven !== undefined || this.jobs.stop(runId);
  }

  /** Ends the desktop, and its run if one is under way. */
  async closeDesktop(id: string): Promise<RunSummary> {
    if (this.#driven.has(id) || this.#gone.has(id)) return this.driven(id).close();
    const { runId } = this.#board.desk(id).run.journal;
    await this.jobs.stop(runId);
    await this.places.release(runId);
    return showRun(runId);
  }

  /** Seals every journal as interrupted, and ends every desktop. */
  async close(): Promise<void> {
    this.places.refuseMore();
    this.#closing.abort(new Refusal('closing', 'The server is shutting down.'));
    await Promise.allSettled([
      this.jobs.close(),
      ...[...this.#driven.values()].map((driven) => driven.close(endingOf(undefined, true))),
    ]);
    await this.places.close();
  }
}
