import { setTimeout as sleep } from 'node:timers/promises';
import type { InputAction } from '../actions/action.ts';
import { Activity } from './activity.ts';
import type { Capture } from './capture.ts';
import type { Connection } from './connection.ts';
import { Echo } from './echo.ts';
import type { Purpose } from './ports.ts';
import type { WindowList } from './windows.ts';

/** Nothing shows that a timer is pending, so a picture watches this long for one of up to 100 ms to fire. */
const WATCH_MS = 112;
/** An application that means to draw does so within a frame at 60 Hz. */
const QUIET_MS = 20;
/** Where its processes cannot be seen, only a longer silence tells. */
const BLIND_QUIET_MS = 60;
const OPENING_ROUNDS = 3;
const TICK_MS = 5;
const STEADY_TICKS = 4;
/** Less processor time than this in one tick is housekeeping. */
const WORK_MS = 0.25;

/** How long to wait for each sign of work. Past it, the screen is taken as it is. */
const PATIENCE = {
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
  /** The processes whose trees hold the applications. Default: the focused window's. */
  processes?: () => number[];
  /** Whether the applications wait for something outside: the network, or one of them to start. */
  waiting?: () => boolean;
}

/** Judges when the applications have finished reacting. */
export class Settler {
  readonly #windows: WindowList;
  readonly #capture: Capture;
  readonly #signals: Signals;
  readonly #echo: Echo;
  readonly #activity = new Activity();
  /** The last input, and how far it has been waited for. */
  #last: { action?: InputAction; window?: number; at: number; read: boolean; rested: boolean } | undefined;
  #restless = false;
  /** When the applications were last at work, before the latest lull. */
  #workedAt = 0;

  constructor(x: Connection, windows: WindowList, capture: Capture, signals: Signals) {
    this.#windows = windows;
    this.#capture = capture;
    this.#signals = signals;
    this.#echo = new Echo(x);
  }

  /** `window` had the focus when the input was sent. */
  disturbed(action?: InputAction, window?: number): void {
    this.#last = { action, window, at: performance.now(), read: false, rested: false };
  }

  async settle(purpose: Purpose, signal: AbortSignal, prepare?: () => Promise<unknown>): Promise<void> {
    const last = this.#last;
    // Text must wait for a dialog that a click or a key opens late. Other input needs only the reaction itself.
    const watches =
      purpose === 'picture' ||
      (purpose === 'typing' && last?.action?.kind !== 'type' && last?.action?.kind !== 'move');
    if (!last || (last.rested && !watches)) {
      if (purpose === 'picture' && this.#signals.waiting?.()) await this.#rest(0, signal, prepare);
      return;
    }
    if (!last.read) {
      const asked = performance.now();
      await this.#answered(signal);
      // A timer starts when the application reads the input, which is late if it was busy.
      if (asked - last.at < WATCH_MS) last.at += performance.now() - asked;
      last.read = true;
    }
    await this.#rest(watches ? last.at + WATCH_MS : 0, signal, prepare, last.at);
    const timers = last.rested || !last.action ? [] : dialogTimers(last.action);
    for (const timer of timers) {
      const window = await this.#windows.focused();
      if (window?.type !== 'dialog' || window.id !== last.window) break;
      // The timer starts at some point in the reaction, which is late on a busy machine.
      last.at = Math.max(last.at, this.#workedAt, this.#capture.drawnAt) + timer;
      await this.#rest(last.at, signal, prepare, last.at);
    }
    last.rested = true;
    if (watches && this.#last === last) this.#last = undefined;
  }

  /** An application that is starting draws for longer than one that reacts, so it gets several rounds. */
  async opened(signal: AbortSignal): Promise<void> {
    for (let round = 0; round === 0 || (this.#restless && round < OPENING_ROUNDS); round++) {
      this.#restless = false;
      this.disturbed();
      await this.settle('picture', signal);
    }
  }

  /** Within one action: waits until what has been sent so far has had its effect. */
  async catchUp(signal: AbortSignal): Promise<void> {
    await this.#answered(signal);
    await this.#rest(0, signal);
  }

  /** Waits until the focused application has read every event so far. Tells whether it did in time. */
  async read(limitMs: number, signal: AbortSignal): Promise<boolean> {
    const window = await this.#windows.focusedId();
    const answer = window && (await this.#echo.application(window, limitMs, signal));
    if (answer === 'unsupported') await this.#rest(0, signal);
    return answer !== 'silent';
  }

  /** As `read`, and then until the application has run out of work. It waits for no repaint. */
  async drained(signal: AbortSignal): Promise<void> {
    await this.read(PATIENCE.busy, signal);
    await this.#watchProcesses();
    const deadline = performance.now() + PATIENCE.busy;
    for (let idle = 0; idle < 2 && performance.now() < deadline;) {
      this.#activity.spent();
      // An application that is asleep only until the X server replies wakes within this round trip.
      await Promise.all([
        this.#echo.windowManager(PATIENCE.restless, signal),
        sleep(1, undefined, { signal }),
      ]);
      idle = this.#activity.working() || this.#activity.spent() > 0 ? 0 : idle + 1;
    }
  }

  close(): void {
    this.#activity.close();
  }

  async #answered(signal: AbortSignal): Promise<void> {
    const patience = this.#restless ? PATIENCE.restless : PATIENCE.busy;
    await this.#echo.windowManager(patience, signal);
    const window = await this.#windows.focusedId();
    if (window) await this.#echo.application(window, patience, signal);
  }

  /** Waits for a lull that ends no sooner than `earliest`. `since` is when the applications were given work. */
  async #rest(
    earliest: number,
    signal: AbortSignal,
    prepare?: () => Promise<unknown>,
    since = performance.now(),
  ): Promise<void> {
    const activity = this.#activity;
    await this.#watchProcesses();
    activity.spent();
    const start = performance.now();
    const quiet = activity.known ? QUIET_MS : BLIND_QUIET_MS;
    // Input that is long past needs no new lull: it is enough that nothing is at work now.
    let workedAt = start - since > WATCH_MS + quiet ? -Infinity : start;
    let hardAt = -Infinity;
    let sampledAt = start;
    let workedTicks = 0;
    let preparedAt = -Infinity;
    let preparing = false;

    for (;;) {
      const now = performance.now();
      const { drawnAt } = this.#capture;
      const waited = now - Math.max(start, earliest);
      const waiting = this.#signals.waiting?.() === true;
      if (waiting) hardAt = workedAt = now;

      const due = Math.max(earliest, drawnAt + quiet, workedAt + quiet);
      if (now >= due) {
        await this.#echo.windowManager(PATIENCE.restless, signal);
        const working = activity.working() || activity.spent() >= WORK_MS;
        if (!working && this.#capture.drawnAt === drawnAt) {
          this.#restless = false;
          this.#workedAt = workedAt;
          return;
        }
        if (working) hardAt = workedAt = now;
      }

      // A thread that is kept from a core shows no time spent until it gets one.
      if (now - hardAt >= PATIENCE.ticking && waited > PATIENCE.ticking / 2 && activity.working())
        hardAt = now;
      const drawing = now - drawnAt < PATIENCE.ticking;
      const sign = drawing ? 'drawing' : now - hardAt < PATIENCE.ticking ? 'busy' : 'ticking';
      if (waited > PATIENCE[waiting ? 'busy' : this.#restless ? 'restless' : sign]) {
        this.#restless ||= !waiting && sign !== 'ticking';
        return;
      }

      if (prepare && !preparing && drawnAt >= preparedAt && now - drawnAt >= TICK_MS && !waiting) {
        preparing = true;
        preparedAt = now;
        // Whatever fails here fails again, and is reported, when the picture is taken.
        void prepare()
          .catch(() => {})
          .finally(() => (preparing = false));
      }

      await sleep(Math.max(1, Math.min(TICK_MS, Math.ceil(due - now))), undefined, { signal });
      // Work long before `earliest` cannot delay the end, so it is not measured tick by tick.
      const sampling = performance.now();
      if (sampling < earliest - quiet - TICK_MS) continue;
      const spent = activity.spent();
      const span = sampling - sampledAt;
      sampledAt = sampling;
      if (spent >= WORK_MS && sampling > earliest - quiet) workedAt = sampling;
      // An application that keeps waiting for the X server uses little time itself, but some in every tick.
      workedTicks = spent >= WORK_MS ? workedTicks + 1 : 0;
      if (spent >= span / 2 || workedTicks >= STEADY_TICKS) hardAt = sampling;
    }
  }

  async #watchProcesses(): Promise<void> {
    this.#activity.watch(this.#signals.processes?.() ?? (await this.#focusedProcess()));
  }

  async #focusedProcess(): Promise<number[]> {
    const window = await this.#windows.focusedId();
    const owner = window && (await this.#windows.owner(window));
    return owner ? [owner] : [];
  }
}

/**
 * The timers that a key may start in a GTK dialog, one after the other. A file dialog enables its button 150 ms
 * after the name last changed, and ignores Enter until then. A button that a key activates shows as pressed for
 * 250 ms before it acts, and a file dialog then presses it once more.
 */
function dialogTimers(action: InputAction): number[] {
  const [edit, activate] = [[160], [265, 265]];
  if (action.kind === 'type') return /\n$|^ $/.test(action.text) ? activate : edit;
  if (!('chord' in action)) return [];
  return action.chord.some(({ name }) => ['Return', 'space', 'alt'].includes(name)) ? activate : edit;
}
