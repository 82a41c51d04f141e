import { setTimeout as sleep } from 'node:timers/promises';
import type { InputAction } from '../actions/action.ts';
import type { Point, Size } from '../actions/geometry.ts';
import { ActionError } from '../errors.ts';
import { Capture } from './capture.ts';
import type { Connection } from './connection.ts';
import { Keyboard } from './keyboard.ts';
import type { Signals } from './lull.ts';
import { Pointer } from './pointer.ts';
import type { Desktop, Frame, Purpose } from './ports.ts';
import { Settler } from './settle.ts';
import { WindowList } from './windows.ts';
import type { Extensions } from './x11.ts';

/** One X display's mouse, keyboard and screen, on one open connection. */
export class XDesktop implements Desktop {
  readonly size: Size;
  readonly windows: WindowList;
  readonly #x: Connection;
  readonly #signals: Signals;
  readonly #capture: Capture;
  readonly #settler: Settler;
  readonly #keyboard: Keyboard;
  readonly #pointer: Pointer;

  static async start(x: Connection, signals: Signals): Promise<XDesktop> {
    const parts = await Promise.all([Capture.start(x), x.extension('xtest'), x.extension('xkb')]);
    return new XDesktop(x, signals, ...parts);
  }

  private constructor(
    x: Connection,
    signals: Signals,
    capture: Capture,
    xtest: Extensions['xtest'],
    xkb: Extensions['xkb'],
  ) {
    this.size = x.size;
    this.windows = new WindowList(x);
    this.#x = x;
    this.#signals = signals;
    this.#capture = capture;
    this.#settler = new Settler(x, this.windows, capture, signals);
    this.#keyboard = new Keyboard(x, xtest, xkb, this.windows, this.#settler);
    this.#pointer = new Pointer(x, xtest, this.windows, this.#settler);
  }

  async perform(action: InputAction, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    // Input meant for a window that has gone would reach another. A held button must still be let go.
    const overrun = action.kind !== 'move' && action.kind !== 'mouse_up' && this.#signals.overrun();
    if (overrun)
      throw new ActionError(
        `${overrun} Unsaved work in it is lost. This action was not done: look at the screen first.`,
      );
    const window = await this.windows.focusedId();
    try {
      await this.#perform(action, signal);
    } finally {
      this.#settler.disturbed(action, window);
    }
  }

  async #perform(action: InputAction, signal: AbortSignal): Promise<void> {
    const keyboard = this.#keyboard;
    const pointer = this.#pointer;
    switch (action.kind) {
      case 'click':
        await pointer.aim(action.at, action.button, signal);
        return keyboard.holding(action.hold, signal, () => pointer.click(action.button, action.count));
      case 'drag':
        await pointer.up();
        await pointer.aim(action.from, 'left', signal);
        return keyboard.holding(action.hold, signal, async () => {
          await pointer.down();
          await pointer.move(action.to, signal).finally(() => pointer.up());
        });
      case 'move':
        return pointer.move(action.to, signal);
      case 'mouse_down':
        await pointer.aim(undefined, 'left', signal);
        return pointer.down();
      case 'mouse_up':
        await pointer.up();
        return;
      case 'scroll':
        if (action.at) await pointer.move(action.at, signal);
        return keyboard.holding(action.hold, signal, () => pointer.scroll(action.direction, action.amount));
      case 'type':
        return keyboard.type(action.text, signal);
      case 'key':
        return keyboard.press(action.chord, action.repeat, signal);
      case 'hold_key':
        return keyboard.holding(action.chord, signal, () =>
          sleep(action.seconds * 1000, undefined, { signal }),
        );
    }
  }

  pointer(): Promise<Point> {
    return this.#pointer.position();
  }

  async release(): Promise<boolean> {
    const held = await this.#pointer.up();
    if (held) this.#settler.disturbed();
    return held;
  }

  settle(purpose: Purpose, signal: AbortSignal, prepare?: () => Promise<unknown>): Promise<void> {
    return this.#settler.settle(purpose, signal, prepare);
  }

  /** Notes that the panel has only just appeared, so that the first picture waits for it. */
  started(): void {
    this.#settler.disturbed();
  }

  /** Waits for a window that has just been opened to finish drawing itself. */
  opened(signal: AbortSignal): Promise<void> {
    return this.#settler.opened(signal);
  }

  frame(): Promise<Frame> {
    return this.#capture.frame();
  }

  version(): Promise<number> {
    return this.#capture.version();
  }

  async close(): Promise<void> {
    // A display that is not ours must not be left with the button down. One that has gone needs nothing.
    await this.release().catch(() => {});
    this.#capture.close();
    this.#settler.close();
    this.#x.close();
  }
}
