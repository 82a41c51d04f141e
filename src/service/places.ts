import { createPool, type Pool } from '../fleet/pool.ts';
import type { DesktopOptions, Driver } from '../runtime/options.ts';
import { planOf } from '../runtime/plan.ts';
import type { Reviewer, Workstation } from '../runtime/ports.ts';
import { Refusal } from './refusal.ts';

export interface Limits {
  /** The most desktops at once. Default: by the machine's cores and memory. */
  desktops?: number;
  /** The most runs that wait for one. */
  queue: number;
  /** A desktop that nobody uses for this long is closed. */
  idleMs: number;
}

/** A desktop whose run has ended, kept for a follow-up message. */
export interface Kept {
  station: Workstation;
  profile: string | undefined;
  secretValues: Driver['secretValues'];
}

export interface Place {
  workspace: string;
  queued: boolean;
  station: Promise<Workstation>;
}

/** Shares the pool out. A kept desktop gives way to whatever needs its place, workspace or profile. */
export class Places {
  readonly limits: Limits;
  readonly #pool: Pool;
  readonly #reviewer: Reviewer;
  readonly #kept = new Map<string, Kept & { lapse: NodeJS.Timeout }>();
  readonly #leaving = new Set<Promise<void>>();
  #closing = false;

  constructor(limits: Limits, reviewer: Reviewer) {
    this.limits = limits;
    this.#reviewer = reviewer;
    this.#pool = createPool({ most: limits.desktops });
  }

  /** Throws for bad options and for a full server. Only where `mayWait` is set does it join the queue. */
  async request(options: DesktopOptions, driver: Driver, mayWait: boolean): Promise<Place> {
    const pool = this.#pool;
    const room = mayWait ? this.limits.queue : 0;
    const full = new Refusal(
      'full',
      `There is no room for another desktop: ${pool.running} of at most ${pool.most} are in use` +
        `${mayWait ? `, and ${room} runs may wait for one` : ''}. Try again later.`,
    );
    const taken = (): number => pool.running + pool.waiting - this.#kept.size - this.#leaving.size;
    if (taken() >= pool.most + room) throw full;
    const { workspace } = await planOf(options, driver);
    await this.vacate(workspace, options.profile);
    const [oldest] = this.#kept.keys();
    if (oldest && pool.running >= pool.most) await this.release(oldest);
    if (this.#closing) throw new Refusal('closing', 'The server is shutting down.');

    const giveUp = new AbortController();
    const signal = AbortSignal.any([giveUp.signal, ...(driver.signal ? [driver.signal] : [])]);
    const ahead = pool.waiting;
    const station = pool.start(
      { ...options, workspace },
      { ...driver, approver: driver.approver ?? this.#reviewer, signal },
    );
    // The caller awaits it, but may not have come to that yet.
    station.catch(() => {});
    const queued = pool.waiting > ahead;
    // There are places but no memory, or another request came in between.
    if (queued) for (const runId of this.#kept.keys()) void this.release(runId);
    if (queued && ahead >= room) {
      giveUp.abort(full);
      throw full;
    }
    return { workspace, queued, station };
  }

  keep(runId: string, kept: Kept): void {
    const lapse = setTimeout(() => void this.release(runId), this.limits.idleMs);
    this.#kept.set(runId, { ...kept, lapse });
    if (this.#closing || this.#pool.waiting > 0) void this.release(runId);
  }

  peek(runId: string): Kept | undefined {
    return this.#kept.get(runId);
  }

  take(runId: string): Kept | undefined {
    const kept = this.#kept.get(runId);
    clearTimeout(kept?.lapse);
    this.#kept.delete(runId);
    return kept;
  }

  async release(runId: string): Promise<void> {
    const leaving = this.take(runId)
      ?.station.close()
      .catch((error: unknown) => process.emitWarning(error as Error));
    if (!leaving) return;
    this.#leaving.add(leaving);
    await leaving;
    this.#leaving.delete(leaving);
  }

  /** Closes the kept desktops whose applications may have this workspace's files, or this profile, open. */
  async vacate(workspace: string, profile?: string): Promise<void> {
    for (const [runId, kept] of this.#kept) {
      if (kept.station.workspace === workspace || (profile && kept.profile === profile))
        void this.release(runId);
    }
    await Promise.all(this.#leaving);
  }

  /** From now on no desktop starts and none is kept. */
  refuseMore(): void {
    this.#closing = true;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#kept.keys()].map((runId) => this.release(runId)));
    await this.#pool.close();
  }
}
