import { availableParallelism } from 'node:os';

/** What a desktop with a browser or an office program comes to, with room to spare. */
const DESKTOP_BYTES = 512 * 2 ** 20;
/** A desktop mostly waits for the model, so one core carries many. */
const DESKTOPS_PER_CORE = 10;
/** For this long a new desktop may still be opening its applications, so its memory does not show as used. */
const GROWING_MS = 10_000;
/** Nothing announces that other programs have freed memory. */
const RECHECK_MS = 250;

export interface Capacity {
  /** The most desktops at once. Default: by the machine's cores and free memory. */
  most?: number;
  /** Bytes that are free now. Default: the machine's, or the container's. */
  freeMemory?: () => number;
}

/** How many desktops this machine carries. */
export function defaultMost(freeBytes = process.availableMemory()): number {
  const most = Math.min(availableParallelism() * DESKTOPS_PER_CORE, Math.floor(freeBytes / DESKTOP_BYTES));
  return Math.max(1, most);
}

/** Lets desktops start, in the order they asked, while there is a place and memory for one more. */
export class Admission {
  readonly most: number;
  readonly #freeMemory: () => number;
  readonly #queue = new Set<() => void>();
  readonly #places = new Set<{ since: number }>();
  #recheck: NodeJS.Timeout | undefined;

  constructor({ most, freeMemory = () => process.availableMemory() }: Capacity) {
    this.most = most ?? defaultMost(freeMemory());
    this.#freeMemory = freeMemory;
  }

  get waiting(): number {
    return this.#queue.size;
  }

  get running(): number {
    return this.#places.size;
  }

  /** Waits for a place, and resolves with the way to leave it. */
  enter(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (): void => {
        this.#queue.delete(admit);
        this.#advance();
        reject(signal.reason as Error);
      };
      const admit = (): void => {
        signal.removeEventListener('abort', giveUp);
        const place = { since: performance.now() };
        this.#places.add(place);
        resolve(() => {
          this.#places.delete(place);
          this.#advance();
        });
      };
      signal.addEventListener('abort', giveUp, { once: true });
      this.#queue.add(admit);
      this.#advance();
    });
  }

  #advance(): void {
    clearTimeout(this.#recheck);
    for (const admit of this.#queue) {
      if (this.running >= this.most) return;
      // One desktop always runs, or a small machine would wait for ever.
      if (this.running > 0 && !this.#hasMemory()) {
        this.#recheck = setTimeout(() => this.#advance(), RECHECK_MS);
        return;
      }
      this.#queue.delete(admit);
      admit();
    }
  }

  #hasMemory(): boolean {
    const grownBy = performance.now() - GROWING_MS;
    const growing = [...this.#places].filter(({ since }) => since > grownBy);
    return this.#freeMemory() >= (growing.length + 1) * DESKTOP_BYTES;
  }
}
