import { isRecord } from '../actions/fields.ts';
import type { Point } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { toolName } from '../actions/parse.ts';
import type { ToolUse } from '../actions/wire.ts';
import type { IntentEntry, Review } from '../journal/entries.ts';
import type { Decision } from '../policy/policy.ts';
import type { Outcome } from './outcome.ts';
import type { GateParts } from './parts.ts';
import type { BatchOptions } from './ports.ts';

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
  /** Whether any of the action has been set in motion. */
  begun = false;
  /** How much of the typed text the journal may not have. `rest` is what follows the first Tab or Enter. */
  withheld: 'all' | 'rest' | undefined;
  readonly #parts: GateParts;
  readonly #requestId: string | null;
  readonly #reached: Observation[] = [];
  #written = false;
  #abridged = false;
  #status: Outcome['status'] = 'unknown';

  constructor(parts: GateParts, number: number, call: ToolUse, { requestId, objection }: BatchOptions) {
    this.#parts = parts;
    this.number = number;
    this.call = call;
    this.#requestId = requestId ?? null;
    this.objection = objection;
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
      text,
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
    return {
      type: 'intent',
      step: this.number,
      toolUseId: this.call.id,
      requestId: this.#requestId,
      tool: toolName(this.call),
      input: this.#input(),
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
    const text =
      this.withheld === 'all'
        ? '(withheld: meant for a password field)'
        : String(input['text']).replace(/([\t\r\n]).*/s, '$1(withheld: may reach a password field)');
    return { ...input, text };
  }
}
