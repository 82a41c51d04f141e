import type { Action, LookAction } from '../actions/action.ts';
import { isRecord } from '../actions/fields.ts';
import { chordHint } from '../actions/keys.ts';
import { parseCall } from '../actions/parse.ts';
import type { ToolUse } from '../actions/wire.ts';
import { ActionError, messageOf } from '../errors.ts';
import { decide, strictest } from '../policy/decide.ts';
import type { Decision } from '../policy/policy.ts';
import type { Approvals } from './approvals.ts';
import { Clearance, type Finding } from './clearance.ts';
import { concealed, toolFacts } from './facts.ts';
import { GuardedInput } from './input.ts';
import { refuseMasks } from './masks.ts';
import { Halt, type Outcome, withRemark } from './outcome.ts';
import type { Pace } from './pace.ts';
import type { GateParts } from './parts.ts';
import { performTool, type ToolAction } from './perform.ts';
import type { ScreenGuard } from './screen-guard.ts';
import type { StepRecord } from './step-record.ts';
import type { Traffic } from './traffic.ts';

type PictureAction = Extract<LookAction, { kind: 'screenshot' | 'zoom' }>;

/** One block's way: parse, observe, decide, ask, record the intent, perform. */
export class Pipeline {
  readonly input: GuardedInput;
  readonly #parts: GateParts;
  readonly #screen: ScreenGuard;
  readonly #traffic: Traffic;
  readonly #pace: Pace;
  readonly #clearance: Clearance;

  constructor(parts: GateParts, screen: ScreenGuard, approvals: Approvals, traffic: Traffic, pace: Pace) {
    this.#parts = parts;
    this.#screen = screen;
    this.#traffic = traffic;
    this.#pace = pace;
    this.#clearance = new Clearance(parts, approvals, traffic);
    this.input = new GuardedInput(parts, this.#clearance, traffic, pace);
  }

  parse(call: ToolUse): Action {
    const { view, policy, customTools = [] } = this.#parts;
    const action = parseCall(call, {
      view,
      tools: policy.tools,
      custom: customTools.map(({ name }) => name),
    });
    if (action.kind !== 'custom') {
      refuseMasks(this.#parts, action);
      return action;
    }
    try {
      return { ...action, input: customTools.find(({ name }) => name === action.name)?.parse(action.input) };
    } catch (error) {
      throw new ActionError(messageOf(error), { cause: error });
    }
  }

  /** Throws for every outcome but success. */
  async run(step: StepRecord, action: Action, signal: AbortSignal): Promise<Outcome> {
    switch (action.kind) {
      case 'screenshot':
      case 'zoom':
        return this.#picture(step, action, signal);
      case 'click':
      case 'drag':
      case 'move':
      case 'mouse_down':
      case 'mouse_up':
      case 'scroll':
      case 'type':
      case 'key':
      case 'hold_key': {
        const text = await this.input.run(step, action, signal);
        const keys =
          action.kind !== 'type' && isRecord(step.call.input) ? step.call.input['text'] : undefined;
        return withRemark({ status: 'ok', text }, (typeof keys === 'string' && chordHint(keys)) || '');
      }
      default:
        return { status: 'ok', text: await this.#tool(step, action, signal) };
    }
  }

  /** A picture that has been masked and decided, and not yet shown to anyone. */
  async see(action: PictureAction, signal: AbortSignal): Promise<{ finding: Finding; outcome: Outcome }> {
    const { observer, policy, settle } = this.#parts;
    const region = action.kind === 'zoom' ? action.region : undefined;
    const shoot = (): ReturnType<ScreenGuard['shoot']> => this.#screen.shoot(signal, region);
    await this.#pace.ready(settle ? 'picture' : undefined, signal, shoot);
    // Only a user's rule can turn on the window in front, so without one it is not looked up.
    const ruled = policy.layers.some(({ rules }) => rules.length > 0);
    const [{ picture, hidden, unread }, seen] = await Promise.all([
      shoot(),
      ruled ? observer.observe('focus', signal) : {},
    ]);
    // A picture touches no control and no file, whichever has the focus.
    const { application, window, url } = concealed(this.#parts, seen);
    const facts = { application, window, url };
    let decision = decide(policy, action, facts);
    const what = hidden.join(', ');
    if (what && policy.screen === 'stop') {
      const stop: Decision = {
        effect: 'stop',
        rule: 'screen',
        reason: `The screen shows what may not be seen: ${what}.`,
      };
      decision = strictest(decision, stop);
    }
    const text = [
      what && `Masked in this picture: ${what}. It is still there on the screen.`,
      unread &&
        'An area is covered because its application is busy or behind a dialog, and could not be checked for secrets.',
    ]
      .filter(Boolean)
      .join(' ');
    return { finding: { action, facts, decision }, outcome: { status: 'ok', text, picture } };
  }

  async #picture(step: StepRecord, action: PictureAction, signal: AbortSignal): Promise<Outcome> {
    const { finding, outcome } = await this.see(action, signal);
    // The picture that is approved is the one already taken, so nothing can change under the question.
    await this.#clearance.clear(
      step,
      finding,
      { again: () => Promise.resolve(finding), durable: false },
      signal,
    );
    return outcome;
  }

  async #tool(step: StepRecord, action: ToolAction, signal: AbortSignal): Promise<string> {
    const judge = async (): Promise<Finding> => {
      const facts = await toolFacts(this.#parts, action);
      return { action, facts, decision: decide(this.#parts.policy, action, facts) };
    };
    const looks = action.kind === 'wait' || action.kind === 'cursor_position';
    // A file that the last key saved must be on the disk before a tool reads it.
    await this.#pace.ready(looks ? undefined : 'input', signal);
    const finding = await judge();
    const changes = !looks && action.kind !== 'view_file' && !finding.facts.inert;
    await this.#clearance.clear(step, finding, { again: judge, durable: changes }, signal);
    const reaches = action.kind === 'open' || action.kind === 'shell';
    if (reaches) this.#traffic.attribute({ step, shell: action.kind === 'shell' });
    step.begun = changes;
    const text = await performTool(this.#parts, action, signal);
    try {
      if (reaches) await this.#pace.ready(undefined, signal);
    } catch (error) {
      throw error instanceof Halt && action.kind === 'shell'
        ? new Halt(withRemark(error.outcome, `The output was:\n${text}`))
        : error;
    }
    return text;
  }
}
