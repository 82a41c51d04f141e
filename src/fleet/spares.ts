import type { Size } from '../actions/geometry.ts';
import { DEFAULT_SIZE } from '../runtime/options.ts';
import { limitSettings } from '../sandbox/limits.ts';
import { requireDesktop } from '../sandbox/packages.ts';
import { startScreen, type Screen } from '../sandbox/screen.ts';

/** A spare is replaced this much later, so that the task that took it has the processor for its own start. */
const REFILL_MS = 200;

/** Screens of the default size, started ahead. None has seen a task, and none comes back from one. */
export class Spares {
  readonly #screens: Screen[] = [];
  #wanted: number;
  #refill: NodeJS.Timeout | undefined;

  constructor(wanted: number) {
    this.#wanted = wanted;
    this.#fill();
  }

  /** A spare if one fits, or else a new screen. */
  take(size: Size): Screen {
    if (size.width !== DEFAULT_SIZE.width || size.height !== DEFAULT_SIZE.height) return startScreen(size);
    this.#refill ??= setTimeout(() => this.#fill(), REFILL_MS).unref();
    for (let spare = this.#screens.shift(); spare; spare = this.#screens.shift()) {
      if (!spare.ended) return spare;
      void spare.stop();
    }
    return startScreen(size);
  }

  async ready(): Promise<void> {
    this.#fill();
    await Promise.all(this.#screens.map((screen) => screen.listening));
  }

  async close(): Promise<void> {
    this.#wanted = 0;
    clearTimeout(this.#refill);
    await Promise.all(this.#screens.splice(0).map((screen) => screen.stop()));
  }

  #fill(): void {
    clearTimeout(this.#refill);
    this.#refill = undefined;
    try {
      requireDesktop();
      limitSettings();
      while (this.#screens.length < this.#wanted) this.#screens.push(startScreen(DEFAULT_SIZE));
    } catch {
      // The next task meets the same fault, and has someone to tell.
    }
  }
}
