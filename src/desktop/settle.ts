import type { InputAction } from '../actions/action.ts';
import type { Capture } from './capture.ts';
import type { Connection } from './connection.ts';
import { Echo } from './echo.ts';
import { Lull, PATIENCE, type Signals } from './lull.ts';
import type { Purpose } from './ports.ts';
import type { WindowList } from './windows.ts';

/** Nothing shows that a timer is pending, so a picture watches this long for one of up to 100 ms to fire. */
const WATCH_MS = 112;
const OPENING_ROUNDS = 3;
/** A window manager that hangs is no reason to stop typing. */
const MANAGER_LIMIT_MS = 2000;

/** The last input, and how far it has been waited for. */
interface Disturbance {
  action?: InputAction;
  /** The window that had the focus when it was sent. */
  window?: number;
  at: number;
  read: boolean;
  rested: boolean;
}

/** Judges what the next action or picture has to wait for. */
export class Settler {
  readonly #windows: WindowList;
  readonly #signals: Signals;
  readonly #echo: Echo;
  readonly #lull: Lull;
  #last: Disturbance | undefined;

  constructor(x: Connection, windows: WindowList, capture: Capture, signals: Signals) {
    this.#windows = windows;
    this.#signals = signals;
    this.#echo = new Echo(x);
    this.#lull = new Lull(capture, this.#echo, signals);
  }

  disturbed(action?: InputAction, window?: number): void {
    this.#last = { action, window, at: performance.now(), read: false, rested: false };
  }

  async settle(purpose: Purpose, signal: AbortSignal, prepare?: () => Promise<unknown>): Promise<void> {
    const last = this.#last;
    const kind = last?.action?.kind;
    // Text must wait for a dialog that a click or a key opens late. Other input needs only the reaction itself.
    const watches = purpose === 'picture' || (purpose === 'typing' && kind !== 'type' && kind !== 'move');
    if (!last || (last.rested && !watches)) {
      if (purpose === 'picture' && this.#signals.waiting()) await this.#lull.wait(signal, { prepare });
      return;
    }
    const asked = performance.now();
    const late = asked - last.at > 2 * WATCH_MS;
    if (!last.read) {
      await this.#answered(signal);
      // A timer starts when the application reads the input, which is late if it was busy.
      if (!late) last.at += performance.now() - asked;
      last.read = true;
    }
    await this.#lull.wait(signal, { earliest: watches ? last.at + WATCH_MS : 0, late, prepare });

    for (const timer of last.rested || !last.action ? [] : dialogTimers(last.action)) {
      const window = await this.#windows.focused();
      if (window?.type !== 'dialog' || window.id !== last.window) break;
      // The timer starts at some point in the reaction, which is late on a busy machine.
      last.at = Math.max(last.at, this.#lull.beganAt) + timer;
      await this.#lull.wait(signal, { earliest: last.at, late, prepare });
    }
    last.rested = true;
    if (watches && this.#last === last) this.#last = undefined;
  }

  /** An application that is starting draws for longer than one that reacts, so it gets several rounds. */
  async opened(signal: AbortSignal): Promise<void> {
    for (let round = 0; round === 0 || (this.#lull.restless && round < OPENING_ROUNDS); round++) {
      this.#lull.restless = false;
      this.disturbed();
      await this.settle('picture', signal);
    }
  }

  /** Within one action: waits until what has been sent so far has had its effect. */
  async catchUp(signal: AbortSignal): Promise<void> {
    await this.#answered(signal);
    await this.#lull.wait(signal);
  }

  /** Waits until the focused application has read every event so far. Tells whether it did in time. */
  async read(limitMs: number, signal: AbortSignal): Promise<boolean> {
    const window = await this.#windows.focusedId();
    const answer = window && (await this.#echo.application(window, limitMs, signal));
    if (answer === 'unsupported') await this.#lull.wait(signal);
    return answer !== 'silent';
  }

  /** Waits until the window manager has read every event so far. */
  async managed(signal: AbortSignal): Promise<void> {
    await this.#echo.windowManager(MANAGER_LIMIT_MS, signal);
  }

  /** As `read`, and then until the application has run out of work. */
  async drained(signal: AbortSignal): Promise<void> {
    await this.read(PATIENCE.busy, signal);
    await this.#lull.idle(signal);
  }

  close(): void {
    this.#lull.close();
  }

  async #answered(signal: AbortSignal): Promise<void> {
    const patience = this.#lull.restless ? PATIENCE.restless : PATIENCE.busy;
    await this.#echo.windowManager(patience, signal);
    const window = await this.#windows.focusedId();
    if (window) await this.#echo.application(window, patience, signal);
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
