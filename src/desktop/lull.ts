import { setTimeout as sleep } from 'node:timers/promises';
import { Activity } from './activity.ts';
import type { Capture } from './capture.ts';
import type { Echo } from './echo.ts';

/** An application that means to draw does so within a frame at 60 Hz. */
const QUIET_MS = 20;
/** Where its processes cannot be seen, only a longer silence tells. */
const BLIND_QUIET_MS = 60;
const TICK_MS = 5;
/** Less processor time than this in one tick is housekeeping. */
const WORK_MS = 0.25;
/** An application that keeps waiting for the X server uses little time itself, but some in this many ticks running. */
const STEADY_TICKS = 4;

/** How long to wait for each sign of work. Past it, the screen is taken as it is. */
export const PATIENCE = {
  /** A request on its way, an unanswered ping, or hard work with nothing drawn. */
  busy: 8000,
  /** Drawing that goes on: a video, a spinner. */
  drawing: 1500,
  /** Light work with nothing drawn, such as a page that polls. */
  ticking: 300,
  /** Any but a request, once the screen has been seen not to rest. */
  restless: 300,
} as const;

export interface Signals {
  /** The processes whose trees hold the applications. */
  processes(): Promise<number[]>;
  /** Whether the applications wait for something outside: the network, or one of them to start. */
  waiting(): boolean;
  /** Says so, once, if one of them has been ended for using too much memory. */
  overrun(): string | undefined;
}

export interface Wait {
  /** The lull may not end before this time. */
  earliest?: number;
  /** The applications were given their work so long ago that it is enough for none to be going on now. */
  late?: boolean;
  /** Called once for each new state of the screen, as soon as the drawing pauses. */
  prepare?: () => Promise<unknown>;
}

/** Waits for a stretch in which nothing is drawn, no thread works and nothing is awaited. */
export class Lull {
  /** Whether the last wait was given up. */
  restless = false;
  readonly #capture: Capture;
  readonly #echo: Echo;
  readonly #signals: Signals;
  readonly #activity = new Activity();
  #workedAt = -Infinity;
  /** When work was last more than light. */
  #hardAt = -Infinity;

  constructor(capture: Capture, echo: Echo, signals: Signals) {
    this.#capture = capture;
    this.#echo = echo;
    this.#signals = signals;
  }

  /** When the applications last drew or worked. */
  get beganAt(): number {
    return Math.max(this.#workedAt, this.#capture.drawnAt);
  }

  async wait(signal: AbortSignal, { earliest = 0, late = false, prepare }: Wait = {}): Promise<void> {
    await this.#follow();
    const start = performance.now();
    const quiet = this.#activity.known ? QUIET_MS : BLIND_QUIET_MS;
    const sample = this.#sampler(earliest - quiet);
    const offer = prepare && this.#preparer(prepare);
    this.#workedAt = late ? -Infinity : start;
    this.#hardAt = -Infinity;

    for (;;) {
      const now = performance.now();
      const waiting = this.#signals.waiting();
      if (waiting) this.#hardAt = this.#workedAt = now;
      const due = Math.max(earliest, this.beganAt + quiet);
      if (now >= due && (await this.#confirmed(signal))) {
        this.restless = false;
        return;
      }
      if (this.#outOfPatience(now - Math.max(start, earliest), waiting)) return;
      if (!waiting) offer?.();
      await sleep(Math.max(1, Math.min(TICK_MS, Math.ceil(due - now))), undefined, { signal });
      sample();
    }
  }

  /** Waits only until the threads have run out of work, and for no repaint. */
  async idle(signal: AbortSignal): Promise<void> {
    await this.#follow();
    const deadline = performance.now() + PATIENCE.busy;
    for (let idle = 0; idle < 2 && performance.now() < deadline;) {
      await sleep(1, undefined, { signal });
      idle = (await this.#working(0, signal)) ? 0 : idle + 1;
    }
  }

  close(): void {
    this.#activity.close();
  }

  async #follow(): Promise<void> {
    this.#activity.watch(await this.#signals.processes());
    this.#activity.spent();
  }

  /** An application that is asleep only until the X server or the window manager replies wakes within the echo. */
  async #working(allowedMs: number, signal: AbortSignal): Promise<boolean> {
    await this.#echo.windowManager(PATIENCE.restless, signal);
    return this.#activity.spent() > allowedMs || this.#activity.working();
  }

  async #confirmed(signal: AbortSignal): Promise<boolean> {
    const { drawnAt } = this.#capture;
    if (!(await this.#working(WORK_MS, signal))) return this.#capture.drawnAt === drawnAt;
    this.#hardAt = this.#workedAt = performance.now();
    return false;
  }

  #outOfPatience(waited: number, waiting: boolean): boolean {
    if (waited <= PATIENCE.ticking) return false;
    const lately = (time: number): boolean => performance.now() - time < PATIENCE.ticking;
    // A thread that is kept from a core shows no time spent until it gets one.
    if (!lately(this.#hardAt) && this.#activity.working()) this.#hardAt = performance.now();
    const sign = lately(this.#capture.drawnAt) ? 'drawing' : lately(this.#hardAt) ? 'busy' : 'ticking';
    if (waited <= PATIENCE[waiting ? 'busy' : this.restless ? 'restless' : sign]) return false;
    this.restless ||= !waiting && sign !== 'ticking';
    return true;
  }

  /** Work before `from` cannot delay the end, so it is not measured tick by tick. */
  #sampler(from: number): () => void {
    let sampledAt = performance.now();
    let workedTicks = 0;
    return () => {
      const now = performance.now();
      if (now < from - TICK_MS) return;
      const spent = this.#activity.spent();
      workedTicks = spent >= WORK_MS ? workedTicks + 1 : 0;
      // A first sample that spans the unmeasured time says nothing of when the work was done.
      if (workedTicks > 0 && now > from) this.#workedAt = now;
      if (spent >= (now - sampledAt) / 2 || workedTicks >= STEADY_TICKS) this.#hardAt = now;
      sampledAt = now;
    };
  }

  #preparer(prepare: () => Promise<unknown>): () => void {
    let preparedAt = -Infinity;
    let preparing = false;
    return () => {
      const { drawnAt } = this.#capture;
      if (preparing || drawnAt < preparedAt || performance.now() - drawnAt < TICK_MS) return;
      preparing = true;
      preparedAt = performance.now();
      // Whatever fails here fails again, and is reported, when the picture is taken.
      void prepare()
        .catch(() => {})
        .finally(() => (preparing = false));
    };
  }
}
