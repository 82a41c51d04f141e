import type { Purpose } from '../desktop/ports.ts';
import type { GateParts } from './parts.ts';
import type { ScreenGuard } from './screen-guard.ts';
import type { Traffic } from './traffic.ts';

/** A send that is approved can lead to another. After this many the batch goes on beside them. */
const ROUNDS = 4;

/** Holds the next action back until the last one has had its effect, on the screen and at the proxy. */
export class Pace {
  readonly #parts: GateParts;
  readonly #screen: ScreenGuard;
  readonly #traffic: Traffic;
  readonly #heedRefusals: () => void;

  /** `heedRefusals` throws if a refused request ends the running batch. */
  constructor(parts: GateParts, screen: ScreenGuard, traffic: Traffic, heedRefusals: () => void) {
    this.#parts = parts;
    this.#screen = screen;
    this.#traffic = traffic;
    this.#heedRefusals = heedRefusals;
  }

  /** With no purpose, the screen is not waited for. */
  async ready(
    purpose: Purpose | undefined,
    signal: AbortSignal,
    prepare?: () => Promise<unknown>,
  ): Promise<void> {
    const { desktop } = this.#parts;
    if (purpose) await desktop.settle(purpose, signal, prepare);
    for (let round = 0; round < ROUNDS && this.#traffic.holding > 0; round++) {
      await this.#traffic.decided(signal);
      if (purpose) await desktop.settle('picture', signal, prepare);
    }
    signal.throwIfAborted();
    this.#heedRefusals();
  }

  /** Gives a page the time to make its request, so that the step's own result can tell what became of it. */
  async watch(signal: AbortSignal, pictured: boolean): Promise<void> {
    const { policy, settle } = this.#parts;
    // With no host to send to, nothing can be held. Without settling, the next result tells of a request.
    if (policy.hosts.length === 0 || !settle) return;
    // A picture usually follows, and then finds this wait done and itself already made.
    await this.ready('picture', signal, pictured ? () => this.#screen.shoot(signal) : undefined);
  }
}
