import type { DeltaEvent } from '../agent/events.ts';
import type { StrayPasswords } from '../gate/strays.ts';
import { mentionsPassword } from '../policy/passwords.ts';

/** Longer than any word for a password, which can arrive in pieces. */
const RECENT_CHARACTERS = 40;

/** Passes the model's words on as they arrive. Words that may hold a password wait until their reply is whole. */
export class Speech {
  readonly #strays: StrayPasswords;
  readonly #say: (delta: DeltaEvent) => void;
  #recent = '';
  #held: DeltaEvent[] = [];
  #whole: DeltaEvent[] = [];

  constructor(strays: StrayPasswords, say: (delta: DeltaEvent) => void) {
    this.#strays = strays;
    this.#say = say;
  }

  add(delta: DeltaEvent): void {
    const last = this.#held.at(-1);
    this.#recent = this.#recent.slice(-RECENT_CHARACTERS) + delta.text;
    if (last?.kind === delta.kind) last.text += delta.text;
    else if (last || this.#strays.any || mentionsPassword(this.#recent)) this.#held.push({ ...delta });
    else this.#say(delta);
  }

  /** The reply has ended. What it holds back is forgotten at the next one's end, unless it is released. */
  end(): void {
    [this.#whole, this.#held, this.#recent] = [this.#held, [], ''];
  }

  release(conceal: (text: string) => string): void {
    for (const delta of this.#whole.splice(0)) this.#say({ ...delta, text: conceal(delta.text) });
  }
}
