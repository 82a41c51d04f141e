import type { Stop } from '../actions/action.ts';
import { textBlock } from '../actions/wire.ts';
import { Halt, type Outcome, outcomeOf, SKIPPED, toResult, withRemark } from './outcome.ts';
import type { Pipeline } from './pipeline.ts';
import type { BatchResult } from './ports.ts';
import type { StepRecord } from './step-record.ts';
import { typedBy } from './strays.ts';
import type { Refusal } from './traffic.ts';

/** The blocks of one reply: run in order until one fails, and each answered exactly once. */
export class Batch {
  readonly #steps: readonly StepRecord[];
  readonly #pipeline: Pipeline;
  readonly #signal: AbortSignal;
  readonly #outcomes = new Map<StepRecord, Outcome>();
  /** Set when an outcome ends the run. */
  stop: Stop | undefined;

  constructor(steps: readonly StepRecord[], pipeline: Pipeline, signal: AbortSignal) {
    this.#steps = steps;
    this.#pipeline = pipeline;
    this.#signal = signal;
  }

  get outcomes(): Outcome[] {
    return [...this.#outcomes.values()];
  }

  /** `barrier` stands in the way of every block but a picture. `closed` stands in the way of all. */
  async run({ barrier, closed }: { barrier?: Outcome; closed?: Outcome }): Promise<void> {
    let halted = false;
    let facesPassword: boolean | undefined;
    for (const step of this.#steps) {
      let outcome: Outcome = halted ? SKIPPED : (closed ?? (await this.#attempt(step, barrier)));
      if (!halted && outcome.status !== 'ok') outcome = await this.#lettingGo(outcome);
      if (!step.written && !step.withheld && typedBy(step.call).length > 0) {
        facesPassword ??= await this.#pipeline.input.facesPassword(this.#signal);
        if (facesPassword) step.withheld = 'unaimed';
      }
      halted = this.#conclude(step, outcome).status !== 'ok';
    }
  }

  /**
   * Puts a refused request down to the step that caused it. If that step is of this batch, returns what
   * becomes of the block that is running now.
   */
  blame({ step, outcome }: Refusal): Outcome | undefined {
    if (!step || !this.#steps.includes(step)) return undefined;
    const earlier = this.#outcomes.get(step);
    if (!earlier) return outcome;
    if (earlier.status === 'ok' || outcome.ends) this.#conclude(step, outcome);
    return SKIPPED;
  }

  result(notes: readonly string[]): BatchResult {
    const results = Array.from(this.#outcomes, ([step, outcome]) => toResult(step.call, outcome));
    const statuses = this.outcomes.map(({ status }) => status);
    results[statuses.findLastIndex((status) => status !== 'skipped')]?.content.push(...notes.map(textBlock));
    return { results, statuses, ...(this.stop && { stop: this.stop }) };
  }

  async #attempt(step: StepRecord, barrier: Outcome | undefined): Promise<Outcome> {
    const signal = this.#signal;
    try {
      signal.throwIfAborted();
      const action = this.#pipeline.parse(step.call);
      if (barrier && !['screenshot', 'zoom', 'wait', 'cursor_position'].includes(action.kind))
        throw new Halt(barrier);
      return await this.#pipeline.run(step, action, signal);
    } catch (error) {
      const outcome = outcomeOf(error, signal);
      if (!signal.aborted || (error instanceof Halt && error !== signal.reason)) return outcome;
      return withRemark(
        outcome,
        step.begun
          ? 'This action was interrupted midway, so part of it may have happened.'
          : 'This action was not performed.',
      );
    }
  }

  async #lettingGo(outcome: Outcome): Promise<Outcome> {
    // If the display is gone, so is the button.
    const released = await this.#pipeline.input.letGo().catch(() => false);
    return released && outcome !== SKIPPED
      ? withRemark(outcome, 'The left mouse button was down, and has been released.')
      : outcome;
  }

  /** A block gets its result even if the journal takes no more. The run ends there. */
  #conclude(step: StepRecord, outcome: Outcome): Outcome {
    let final: Outcome;
    try {
      final = step.conclude(outcome);
    } catch (error) {
      const failure = outcome === SKIPPED ? SKIPPED : outcomeOf(error, new AbortController().signal);
      final = step.begun
        ? { ...withRemark(failure, 'The action itself may have happened.'), status: 'unknown' }
        : failure;
    }
    if (final.ends) this.stop ??= final.stop;
    this.#outcomes.set(step, final);
    return final;
  }
}
