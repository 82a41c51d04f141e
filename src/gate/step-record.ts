import { isRecord } from '../actions/fields.ts';
import type { Point } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { toolName } from '../actions/parse.ts';
import type { ToolUse } from '../actions/wire.ts';
import type { IntentEntry, Review } from '../journal/entries.ts';
import type { Decision } from '../policy/policy.ts';
import { DOUBTFUL_MASK, PASSWORD_MASK } from './masks.ts';
import type { Outcome } from './outcome.ts';
import type { GateParts } from './parts.ts';
import type { BatchOptions } from './ports.ts';
import { mapStrings } from './spans.ts';
import type { StrayPasswords } from './strays.ts';

/** Past this many pieces, where each one went is not kept. */
const MOST_REACHED = 200;

export interface Judgement {
  decision: Decision;
  target?: Observation;
  point?: Point;
  review?: Review;
}

/** One block's entries in the journal: one intent, then its outcome. Neither holds a secret. */
export class StepRecord {
  readonly number: number;
  readonly call: ToolUse;
  readonly objection: BatchOptions['objection'];
  readonly unwatched: BatchOptions['unwatched'];
  /** Whether any of the action has been set in motion. */
  begun = false;
  /**
   * How much of the typed text the journal may not have. `rest` is what follows the first Tab or Enter, and
   * `unaimed` is all of a text that never got as far as a target.
   */
  withheld: 'all' | 'rest' | 'unaimed' | undefined;
  readonly #parts: GateParts;
  readonly #strays: StrayPasswords;
  readonly #requestId: string | null;
  readonly #reached: Observation[] = [];
  #written = false;
  #abridged = false;
  #status: Outcome['status'] = 'unknown';

  constructor(
    parts: GateParts,
    strays: StrayPasswords,
    number: number,
    call: ToolUse,
    { requestId, objection, unwatched }: BatchOptions,
  ) {
    this.#parts = parts;
    this.#strays = strays;
    this.number = number;
    this.call = call;
    this.#requestId = requestId ?? null;
    this.objection = objection;
    this.unwatched = unwatched;
  }

  /** Whether the intent is in the journal. */
  get written(): boolean {
    return this.#written;
  }

  /** `text` was about to go into a password field. */
  meantAsPassword(text: string): void {
    this.#strays.add(text);
    if (!this.#written) this.withheld = 'all';
  }

  /** The first judgement is the intent. A later piece of the same block is noted if it is not simply allowed. */
  async intend(judgement: Judgement, durable: boolean): Promise<void> {
    const { journal, secrets } = this.#parts;
    const { effect, rule, reason } = judgement.decision;
    if (this.#written && judgement.target && this.#reached.length < MOST_REACHED)
      this.#reached.push(secrets.redactAll(judgement.target));
    if (!this.#written) {
      const intent = this.#intent(judgement);
      if (durable) await journal.commit(intent);
      else journal.append(intent);
    } else if (effect !== 'allow') {
      const text = secrets.redact(`Step ${this.number}, a later part: ${effect} (${rule}). ${reason}`);
      await journal.commit({ type: 'note', topic: 'decision', text });
    }
  }

  /** Returns the outcome as the model may see it. A second call overrules the first. */
  conclude(outcome: Outcome): Outcome {
    const { journal, secrets } = this.#parts;
    if (!this.#written) journal.append(this.#intent());
    const { status, picture } = outcome;
    const text = secrets.redact(outcome.text);
    const stop = outcome.stop && { ...outcome.stop, reason: secrets.redact(outcome.stop.reason) };
    const screenshot = picture ? journal.store(picture) : null;
    const reached = this.#reached.length > 0 && { reached: this.#reached };
    journal.append({
      type: 'outcome',
      step: this.number,
      status,
      text: this.#strays.conceal(text),
      stop: stop ?? null,
      screenshot,
      ...reached,
      ...(this.#abridged && !this.withheld && { input: this.#input() }),
    });
    this.#status = status;
    return { ...outcome, text, stop };
  }

  /** For a step whose result is already with the model, when a request that it caused is refused. */
  overrule(outcome: Outcome): void {
    try {
      if (this.#status === 'ok') this.conclude(outcome);
    } catch {
      // The journal fails every later write too, and the next step reports it.
    }
  }

  #intent(judgement?: Judgement): IntentEntry {
    const { secrets, policy } = this.#parts;
    const { decision, target, point, review } = judgement ?? {};
    this.#written = true;
    this.#abridged = this.withheld !== undefined;
    // What acts is recorded exactly, or a model could hide any word by first typing it as a password.
    const acts = (review?.approved ?? decision?.effect === 'allow') && decision?.rule !== 'inert';
    return {
      type: 'intent',
      step: this.number,
      toolUseId: this.call.id,
      requestId: this.#requestId,
      tool: toolName(this.call),
      input: acts ? this.#input() : mapStrings(this.#input(), (text) => this.#strays.conceal(text)),
      policyVersion: policy.version,
      decision: decision?.effect ?? null,
      rule: decision?.rule ?? null,
      review,
      target: secrets.redactAll(target),
      point,
    };
  }

  #input(): unknown {
    const input = this.#parts.secrets.redactAll(this.call.input ?? {});
    if (!this.withheld || !isRecord(input)) return input;
    const mask = this.withheld === 'all' ? PASSWORD_MASK : DOUBTFUL_MASK;
    const kept = this.withheld === 'rest' ? /^.*?[\t\r\n]/.exec(String(input['text']))?.[0] : '';
    return { ...input, text: (kept ?? '') + mask };
  }
}
