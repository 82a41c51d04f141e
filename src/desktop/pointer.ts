import { setTimeout as sleep } from 'node:timers/promises';
import { contains, type Point } from '../actions/geometry.ts';
import type { Connection } from './connection.ts';
import type { Windows } from './ports.ts';
import type { Settler } from './settle.ts';
import type { Extensions } from './x11.ts';

const [BUTTON_PRESS, BUTTON_RELEASE, MOTION] = [4, 5, 6];
const BUTTONS = { left: 1, middle: 2, right: 3, up: 4, down: 5, wheelLeft: 6, wheelRight: 7 } as const;
/** A button with no meaning. Chromium counts it as a click in between, and passes it to no page. */
const IDLE_BUTTON = 10;
/** The widest idea that toolkits have of a double click. */
const DOUBLE_CLICK = { milliseconds: 510, pixels: 8 };
/** Past every toolkit's threshold for starting a drag. */
const DRAG_START_PIXELS = 12;
const THAW_LIMIT_MS = 2000;

interface PointerState {
  rootX: number;
  rootY: number;
  keyMask: number;
}

export class Pointer {
  readonly #x: Connection;
  readonly #xtest: Extensions['xtest'];
  readonly #windows: Windows;
  readonly #settler: Settler;
  #lastPress: (Point & { button: number; at: number }) | undefined;
  #held = false;

  constructor(x: Connection, xtest: Extensions['xtest'], windows: Windows, settler: Settler) {
    this.#x = x;
    this.#xtest = xtest;
    this.#windows = windows;
    this.#settler = settler;
  }

  async position(): Promise<Point> {
    const { rootX, rootY } = await this.#state();
    return { x: rootX, y: rootY };
  }

  /** With the button down this is a drag, which applications follow only step by step. */
  async move(to: Point, signal: AbortSignal): Promise<void> {
    if (this.#held) {
      const from = await this.position();
      const near = Math.min(0.25, DRAG_START_PIXELS / Math.hypot(to.x - from.x, to.y - from.y));
      // The first steps start the drag, and the last ones let the target accept it.
      for (const part of [0, near, 2 * near, 0.5, 1 - near / 2, 1 - near / 6]) {
        this.#jump({
          x: Math.round(from.x + (to.x - from.x) * part),
          y: Math.round(from.y + (to.y - from.y) * part),
        });
        await this.#settler.catchUp(signal);
      }
    }
    this.#jump(to);
    await (this.#held ? this.#settler.catchUp(signal) : this.#x.sync());
  }

  /** Goes to a point, and makes sure that a press there will not count as part of the last click. */
  async aim(at: Point | undefined, name: 'left' | 'middle' | 'right', signal: AbortSignal): Promise<void> {
    if (at) await this.move(at, signal);
    const point = at ?? (await this.position());
    const button = BUTTONS[name];
    const last = this.#lastPress;
    const remaining = last ? last.at + DOUBLE_CLICK.milliseconds - performance.now() : 0;
    const near =
      last && Math.max(Math.abs(last.x - point.x), Math.abs(last.y - point.y)) <= DOUBLE_CLICK.pixels;
    if (near && last.button === button && remaining > 0) {
      // Menus and other toolkits react to any button, so there only time separates two clicks.
      if (await this.#onlyChromiumAt(point)) this.#tap(IDLE_BUTTON, 1);
      else await sleep(remaining, undefined, { signal });
    }
    this.#lastPress = { ...point, button, at: performance.now() };
  }

  async click(name: 'left' | 'middle' | 'right', count: number): Promise<void> {
    // Chromium takes two presses in one millisecond for the same event.
    for (let index = 0; index < count; index++) this.#tap(BUTTONS[name], index > 0 ? 2 : 1);
    if (name === 'left') this.#held = false;
    await this.#released(BUTTONS[name]);
    if (this.#lastPress) this.#lastPress.at = performance.now();
  }

  async scroll(direction: 'up' | 'down' | 'left' | 'right', notches: number): Promise<void> {
    const button = { ...BUTTONS, left: BUTTONS.wheelLeft, right: BUTTONS.wheelRight }[direction];
    for (let index = 0; index < notches; index++) this.#tap(button, 0);
    await this.#x.sync();
  }

  async down(): Promise<void> {
    this.#held = true;
    this.#xtest.FakeInput(BUTTON_PRESS, BUTTONS.left, 1, 0, 0, 0);
    await this.#x.sync();
  }

  /** Tells whether the button was down. */
  async up(): Promise<boolean> {
    if (!this.#held) return false;
    this.#held = false;
    this.#xtest.FakeInput(BUTTON_RELEASE, BUTTONS.left, 0, 0, 0, 0);
    await this.#released(BUTTONS.left);
    return true;
  }

  #jump({ x, y }: Point): void {
    this.#xtest.FakeInput(MOTION, 0, 0, this.#x.root, x, y);
  }

  #tap(button: number, delayMs: number): void {
    this.#xtest.FakeInput(BUTTON_PRESS, button, delayMs, 0, 0, 0);
    this.#xtest.FakeInput(BUTTON_RELEASE, button, 0, 0, 0, 0);
  }

  /** The window manager freezes the pointer at each press. Keys sent before it thaws would overtake the click. */
  async #released(button: number): Promise<void> {
    const deadline = performance.now() + THAW_LIMIT_MS;
    for (
      let tries = 0;
      (await this.#state()).keyMask & (0x80 << button) && performance.now() < deadline;
      tries++
    ) {
      if (tries > 3) await sleep(1);
    }
  }

  async #onlyChromiumAt(point: Point): Promise<boolean> {
    const windows = await this.#windows.visible();
    const under = windows.find(({ bounds }) => contains(bounds, point));
    return (
      under?.type === 'normal' &&
      /chrom/i.test(under.className) &&
      !windows.some(({ type }) => type === 'popup')
    );
  }

  #state(): Promise<PointerState> {
    return this.#x.ask<PointerState>((reply) => this.#x.client.QueryPointer(this.#x.root, reply));
  }
}
