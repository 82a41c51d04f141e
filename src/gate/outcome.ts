import type { Picture, StepStatus, Stop } from '../actions/action.ts';
import { errorResultOf, HALT_TEXT, imageBlock, resultOf, textBlock } from '../actions/wire.ts';
import type { ToolResult, ToolUse } from '../actions/wire.ts';
import { ActionError, EnvironmentError, messageOf } from '../errors.ts';
import type { Decision } from '../policy/policy.ts';

/** What came of one block. */
export interface Outcome {
  status: StepStatus;
  text: string;
  picture?: Picture;
  stop?: Stop;
  /** The run cannot go on. */
  ends?: boolean;
}

export const SKIPPED: Outcome = Object.freeze({ status: 'skipped', text: HALT_TEXT });

/** Ends a step with an outcome that is already worded. */
export class Halt extends Error {
  override name = 'Halt';
  readonly outcome: Outcome;

  constructor(outcome: Outcome) {
    super(outcome.text);
    this.outcome = outcome;
  }
}

export function failed(source: Stop['source'], reason: string): Outcome {
  return { status: 'error', text: reason, stop: { source, reason } };
}

export function denied(stop: Stop): Outcome {
  return { status: 'denied', text: stop.reason, stop };
}

export function refusedBy({ effect, rule, reason }: Decision): Outcome {
  const ends = effect === 'stop';
  const verb = ends ? 'Stopped' : 'Denied';
  return { ...denied({ source: 'policy', reason: `${verb} by policy (${rule}): ${reason}` }), ends };
}

/** Whatever is not the model's to mend ends the run: after a fault, no check can be relied on. */
export function outcomeOf(error: unknown, signal: AbortSignal): Outcome {
  if (error instanceof Halt) return error.outcome;
  if (signal.aborted) {
    return signal.reason instanceof Halt
      ? signal.reason.outcome
      : failed('human', 'The run was interrupted.');
  }
  if (error instanceof ActionError) return failed('invalid_input', error.message);
  const reason = error instanceof EnvironmentError ? error.message : `deskhand failed: ${messageOf(error)}`;
  return { ...failed('environment', reason), ends: true };
}

export function withRemark(outcome: Outcome, remark: string): Outcome {
  return { ...outcome, text: `${outcome.text} ${remark}`.trim() };
}

export function toResult(call: ToolUse, { status, text, picture }: Outcome): ToolResult {
  if (status !== 'ok') return errorResultOf(call, text);
  if (!picture) return resultOf(call, [textBlock(text || 'Done.')]);
  return resultOf(call, [imageBlock(picture), ...(text ? [textBlock(text)] : [])]);
}
