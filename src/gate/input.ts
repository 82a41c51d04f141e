import type { InputAction } from '../actions/action.ts';
import type { Point } from '../actions/geometry.ts';
import { isModifier, parseChord } from '../actions/keys.ts';
import { HIDDEN } from '../actions/observation.ts';
import { decide, strictest } from '../policy/decide.ts';
import { gestureOf } from '../policy/gesture.ts';
import type { Facts } from '../policy/policy.ts';
import { oneLine } from '../text.ts';
import { type Clearance, type Finding, identityOf, markOf } from './clearance.ts';
import { inputFacts, placeOf, type Sight, sight } from './facts.ts';
import { failed, Halt, withRemark } from './outcome.ts';
import type { Pace } from './pace.ts';
import type { GateParts } from './parts.ts';
import { doneText } from './perform.ts';
import { asMeant, cut, erases, refuseCompound } from './pieces.ts';
import type { StepRecord } from './step-record.ts';
import { literalsIn } from './strays.ts';
import type { Traffic } from './traffic.ts';

const REMEMBERED_CHARACTERS = 256;
const RELEASE_MS = 2000;
const ENTER: InputAction = { kind: 'key', chord: parseChord('Return'), repeat: 1 };

const SELECT_ALL: InputAction = { kind: 'key', chord: parseChord('ctrl+a'), repeat: 1 };
const ERASED = 'Emptied the field: a password is erased only as a whole.';
const BUSY = failed(
  'environment',
  'The application is busy and did not say what this would touch, so it was not done. Wait and try again, ' +
    'or leave with Escape, ctrl+w or alt+F4.',
);

/** The mouse and the keyboard, behind the gate. */
export class GuardedInput {
  readonly #parts: GateParts;
  readonly #clearance: Clearance;
  readonly #traffic: Traffic;
  readonly #pace: Pace;
  /** What has been typed without a break, so that a rule on text holds when it comes a key at a time. */
  #typed = '';
  /** The press that holds the left button down. */
  #press: { at: Point; facts: Facts; identity: string } | undefined;

  constructor(parts: GateParts, clearance: Clearance, traffic: Traffic, pace: Pace) {
    this.#parts = parts;
    this.#clearance = clearance;
    this.#traffic = traffic;
    this.#pace = pace;
  }

  async run(step: StepRecord, action: InputAction, signal: AbortSignal): Promise<string> {
    refuseCompound(action);
    // An unknown secret fails the block before any of it is typed.
    if (action.kind === 'type') this.#parts.secrets.usesIn(action.text, '');
    let text = doneText(action);
    let rest: InputAction | undefined = action;
    let password = false;
    try {
      while (rest) {
        await this.#pace.ready(rest.kind === 'type' ? 'typing' : 'input', signal);
        const seen = await sight(this.#parts, rest, signal);
        const objection = step.objection?.(seen.seen);
        if (objection) throw new Halt(failed('environment', objection));
        const next = cut(rest, seen.seen);
        const piece = asMeant(next.piece, seen.seen);
        const literal = seen.seen.field?.kind === 'credential' && writtenBy(piece);
        password ||= Boolean(literal);
        if (literal) step.meantAsPassword(literal);
        else if (rest === action && (await this.#mayReachPassword(action, next.rest, signal)))
          step.withheld = 'rest';
        const finding = await this.#judge(piece, seen, signal);
        // A slow application is not the model's fault, so this is an error and no denial.
        const blind = finding.facts.incomplete && erases(piece);
        if (blind || finding.decision.rule.endsWith('unanswered')) throw new Halt(BUSY);
        const whole = this.#touchesSecret(piece, finding, seen);
        await this.#perform(step, piece, finding, whole, signal);
        text = next.remark ?? (whole && erases(piece) ? ERASED : text);
        rest = next.rest;
        if (maySend(piece, finding)) await this.#pace.watch(signal, !step.unwatched);
      }
    } catch (error) {
      if (!(error instanceof Halt) || !rest || rest === action) throw error;
      throw new Halt(withRemark(error.outcome, progress(action, rest)));
    }
    if (!password) step.withheld = undefined;
    return text;
  }

  /** Lets go of the button where it went down: anywhere else would drop or pick something unchecked. */
  async letGo(): Promise<boolean> {
    const press = this.#press;
    if (!press) return false;
    this.#press = undefined;
    await this.#parts.desktop.perform({ kind: 'move', to: press.at }, AbortSignal.timeout(RELEASE_MS));
    return this.#parts.desktop.release();
  }

  /** Whether the form or page in front has a password field. Where that cannot be found out, it may have. */
  async facesPassword(signal: AbortSignal): Promise<boolean> {
    try {
      signal.throwIfAborted();
      return (await this.#parts.observer.form('focus', signal)).some(({ value }) => value === HIDDEN);
    } catch {
      return true;
    }
  }

  /** The intent is written before anyone knows where the text after a Tab will land, or what Enter brings up. */
  async #mayReachPassword(
    action: InputAction,
    rest: InputAction | undefined,
    signal: AbortSignal,
  ): Promise<boolean> {
    if (action.kind !== 'type' || !rest || !writtenBy(rest)) return false;
    return action.text.trimEnd().includes('\n') || this.facesPassword(signal);
  }

  async #judge(action: InputAction, seen: Sight, signal: AbortSignal): Promise<Finding> {
    const { policy } = this.#parts;
    const facts = await inputFacts(this.#parts, action, seen, this.#typed);
    let decision = decide(policy, action, facts);
    if ('hold' in action && !action.hold.every(isModifier)) {
      // An ordinary key that is held goes to the focus, wherever the pointer is.
      const key: InputAction = { kind: 'key', chord: action.hold, repeat: 1 };
      const held = await this.#judge(key, await sight(this.#parts, key, signal), signal);
      decision = strictest(decision, held.decision);
    }
    const { target } = seen;
    const press = action.kind === 'mouse_up' ? this.#press : undefined;
    if (press && target !== 'focus' && (press.at.x !== target.x || press.at.y !== target.y)) {
      // Down, move and up is a drag as well.
      const drag: InputAction = { kind: 'drag', from: press.at, to: target, hold: [] };
      decision = strictest(decision, decide(policy, drag, { ...facts, from: press.facts }));
    }
    return { action, facts, decision, target };
  }

  /** Masks know a secret only whole. With a character missing or added, "show password" would give the rest away. */
  #touchesSecret(action: InputAction, { facts }: Finding, { seen: { field } }: Sight): boolean {
    const { secrets } = this.#parts;
    if (facts.secrets?.length) return true;
    if (field?.kind === 'credential') return secrets.names.length > 0 && erases(action);
    const { text, transfers, keyboard } = gestureOf(action, facts);
    return (
      keyboard &&
      (erases(action) || text !== '' || transfers) &&
      secrets.heldBy(field?.value ?? '').length > 0
    );
  }

  /** `whole`: the action takes the place of all that the field holds. */
  async #perform(
    step: StepRecord,
    action: InputAction,
    finding: Finding,
    whole: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const { desktop, secrets } = this.#parts;
    const { facts, decision, target } = finding;
    const again = async (): Promise<Finding> =>
      this.#judge(action, await sight(this.#parts, action, signal), signal);
    // Down and up are one click, and a person is asked about it once.
    const completes =
      action.kind === 'mouse_up' &&
      decision.effect === 'ask' &&
      this.#press?.identity === identityOf(finding);
    const judged: Finding = completes
      ? { ...finding, decision: { ...decision, effect: 'allow', rule: 'approved-press' } }
      : finding;
    const moves = action.kind === 'move' || action.kind === 'scroll';
    const consent = await this.#clearance.clear(step, judged, { again, durable: !moves }, signal);

    if (action.kind !== 'move') {
      const kept = completes ? this.#traffic.cause.consent : undefined;
      this.#traffic.attribute({ step, mark: markOf(finding), consent: consent ?? kept });
    }
    for (const { name, host } of facts.secrets ?? []) {
      if (!host) secrets.approve(name, placeOf(facts));
      this.#traffic.expectLogin(name);
    }
    const { text } = gestureOf(action, facts);
    this.#typed =
      text && decision.effect === 'allow' ? (this.#typed + text).slice(-REMEMBERED_CHARACTERS) : '';
    if (action.kind === 'mouse_down' && target && target !== 'focus')
      this.#press ??= { at: target, facts, identity: identityOf(finding) };

    step.begun = true;
    if (whole) await desktop.perform(SELECT_ALL, signal);
    if (action.kind !== 'type') await desktop.perform(action, signal);
    // As a key, Enter makes the next text wait for the dialog or page that it opens.
    else if (action.text === '\n') await desktop.perform(ENTER, signal);
    else await desktop.perform({ kind: 'type', text: secrets.fill(action.text) }, signal);
    const left = action.kind === 'click' && action.button === 'left';
    if (left || action.kind === 'mouse_up' || action.kind === 'drag') this.#press = undefined;
  }
}

/** The first text that it writes, other than a placeholder. In a password field that is likely a password. */
function writtenBy(action: InputAction): string | undefined {
  return literalsIn(action.kind === 'type' ? action.text : gestureOf(action, {}).text)[0];
}

/** Whether the action is one that commonly makes a page send or go somewhere. */
function maySend(action: InputAction, { facts }: Finding): boolean {
  if (facts.url === undefined && facts.application !== 'browser') return false;
  const { enter, activates, text, retreats } = gestureOf(action, facts);
  if (action.kind === 'type') return enter || activates !== undefined;
  if ('chord' in action) return activates !== undefined || (text === '' && !retreats);
  return action.kind === 'drag' || action.kind === 'mouse_up' || (action.kind === 'click' && !facts.field);
}

function progress(action: InputAction, rest: InputAction): string {
  if (action.kind === 'type' && rest.kind === 'type') {
    const done = action.text.slice(0, action.text.length - rest.text.length);
    return `The text was typed as far as "${oneLine(done.slice(-40))}", and the rest was not.`;
  }
  return action.kind === 'key' && rest.kind === 'key'
    ? `${action.repeat - rest.repeat} of the ${action.repeat} presses were made.`
    : '';
}
