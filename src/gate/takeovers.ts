import { ActionError } from '../errors.ts';
import { failed, Halt } from './outcome.ts';
import { unlessAborted, withSignals } from './waiting.ts';

/** Whose turn it is at the desktop, the model's or a person's, and whether the model has seen it since. */
export class Takeovers {
  #holder: { person: string; returned: Promise<void> } | undefined;
  #job: { voided: AbortController; ended: Promise<unknown> } | undefined;
  #count = 0;
  /** The count at the model's last picture. */
  #seen = 0;

  /** Runs the model's `job` once no person has the desktop. Its signal fires if one takes it. */
  async whenFree<T>(signal: AbortSignal, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    while (this.#holder && !signal.aborted)
      await unlessAborted(this.#holder.returned, signal).catch(() => {});
    const voided = new AbortController();
    const result = withSignals([signal, voided.signal], job);
    this.#job = { voided, ended: result.catch(() => {}) };
    return result;
  }

  /** Resolves once the model's hands are off. The function hands back, and tells whether it was the first to. */
  async begin(person: string): Promise<() => boolean> {
    if (this.#holder) throw new ActionError(`${this.#holder.person} already has the desktop.`);
    let resolve = (): void => {};
    const holder = (this.#holder = { person, returned: new Promise<void>((done) => (resolve = done)) });
    this.#job?.voided.abort(new Halt(failed('human', 'A person took over the desktop.')));
    await this.#job?.ended;
    this.#count++;
    return () => {
      if (this.#holder !== holder) return false;
      this.#holder = undefined;
      resolve();
      return true;
    };
  }

  seen(): void {
    this.#seen = this.#count;
  }

  /** Returns a test of whether what the model knows at this moment has gone out of date. */
  watch(): () => boolean {
    const seen = this.#seen;
    return () => seen !== this.#count;
  }
}
