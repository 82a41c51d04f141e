import type { Stop } from '../actions/action.ts';
import type { Consent } from './consent.ts';
import type { Mark } from './mark.ts';
import type { Outcome } from './outcome.ts';
import type { StepRecord } from './step-record.ts';
import { unlessAborted } from './waiting.ts';

const MOST_NOTES = 8;

/** What requests are put down to, from one action until the next. */
export interface Cause {
  step?: StepRecord;
  shell?: boolean;
  /** A person has the desktop. */
  byPerson?: boolean;
  mark?: Mark;
  /** A person approved the action, and no request has used that yet. */
  consent?: Consent;
  /** The requests that a person has rejected, by their digest. */
  rejected: Map<string, Stop>;
}

export interface Refusal {
  step?: StepRecord;
  outcome: Outcome;
}

/** What the steps and the warden know of each other. Requests come when they will, so this is where they meet. */
export class Traffic {
  #cause: Cause = { rejected: new Map() };
  readonly #held = new Set<Promise<unknown>>();
  readonly #refusals = new Map<StepRecord | undefined, Refusal>();
  readonly #notes = new Set<string>();
  readonly #told = new Set<string>();
  /** Secrets that were typed, and not yet sent. */
  readonly #logins = new Set<string>();
  /** By route, or by host where the click was refused before there was a request. */
  readonly #unsent = new Map<string, Stop>();

  get cause(): Cause {
    return this.#cause;
  }

  get holding(): number {
    return this.#held.size;
  }

  get unsent(): Stop[] {
    return [...this.#unsent.values()];
  }

  attribute(cause: Omit<Cause, 'rejected'>): void {
    this.#cause = { ...cause, rejected: new Map() };
  }

  expectLogin(secret: string): void {
    this.#logins.add(secret);
  }

  /** Each typing of a secret lets one login through. */
  spendLogin(secrets: readonly string[]): boolean {
    return secrets.filter((name) => this.#logins.delete(name)).length > 0;
  }

  hold(verdict: Promise<unknown>): void {
    const held = verdict.catch(() => {}).finally(() => this.#held.delete(held));
    this.#held.add(held);
  }

  /** Waits for the requests that are held now, and no others, so that a page that keeps sending stalls nothing. */
  async decided(signal: AbortSignal): Promise<void> {
    if (this.#held.size > 0) await unlessAborted(Promise.all(this.#held), signal);
  }

  refuse({ step, byPerson }: Cause, outcome: Outcome, route?: string): void {
    if (byPerson && !outcome.ends) return;
    if (route && outcome.stop) this.notSent(route, outcome.stop);
    if (!this.#refusals.has(step) || outcome.ends) this.#refusals.set(step, { step, outcome });
  }

  notSent(where: string, stop: Stop): void {
    this.#unsent.set(where, stop);
  }

  sent(host: string, route: string): void {
    this.#unsent.delete(host);
    this.#unsent.delete(route);
  }

  takeRefusals(): Refusal[] {
    const refusals = [...this.#refusals.values()];
    this.#refusals.clear();
    return refusals;
  }

  /** For the model, with its next result. `once`: not again in this run. */
  tell(note: string, once = false): void {
    if (once && (this.#told.has(note) || this.#notes.size >= MOST_NOTES)) return;
    if (once) this.#told.add(note);
    if (this.#notes.size < 2 * MOST_NOTES) this.#notes.add(note);
  }

  takeNotes(): string[] {
    const notes = [...this.#notes];
    this.#notes.clear();
    return notes;
  }
}
