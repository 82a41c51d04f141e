import type { Action } from '../actions/action.ts';
import { isModifier } from '../actions/keys.ts';
import { findingsOf } from './guards.ts';
import { type Decision, type Facts, type Layer, type Policy, strictest } from './policy.ts';
import { judgeRequest, type Request } from './requests.ts';
import { type ActionClass, matchesRule } from './rules.ts';
import { type Attempt, attemptOf } from './subject.ts';
import { weigh } from './weigh.ts';

export { type Decision, type Facts, type Policy, strictest } from './policy.ts';

/** No preset objects to these: looking is always allowed, and the tools have a switch of their own. */
const UNRESTRICTED: ReadonlySet<ActionClass> = new Set([
  'screenshot',
  'zoom',
  'cursor_position',
  'wait',
  'bash',
  'view_file',
  'edit_file',
] as const);

export function decide(policy: Policy, action: Action, facts: Facts): Decision {
  if (action.kind === 'custom' && facts.inert) {
    return { effect: 'allow', rule: 'inert', reason: 'This tool touches nothing.' };
  }
  const attempts = [attemptOf(action, facts, policy.workspace)];
  // An ordinary key acts just the same when it is held during a click.
  if ('hold' in action && !action.hold.every(isModifier)) {
    attempts.push(attemptOf({ kind: 'key', chord: action.hold, repeat: 1 }, facts, policy.workspace));
  }
  const decisions = attempts.flatMap((attempt) =>
    policy.layers.map((layer) => credited(layer, judgeAttempt(attempt, layer, policy))),
  );
  const category = decisions.find((decision) => decision.category)?.category;
  return { ...decisions.reduce((a, b) => strictest(a, b)), ...(category && { category }) };
}

/** `exact`: every layer names this very host, so it may resolve to a private address. */
export function decideRequest(
  policy: Policy,
  { method, url, sends }: Omit<Request, 'url'> & { url: URL | string },
): Decision & { exact: boolean } {
  const request = { method, url: new URL(url), sends };
  const decisions = policy.layers.map((layer) => credited(layer, judgeRequest(layer, request)));
  return { ...decisions.reduce((a, b) => strictest(a, b)), exact: decisions.every(({ exact }) => exact) };
}

function judgeAttempt(attempt: Attempt, layer: Layer, policy: Policy): Decision {
  const { subject } = attempt;
  const usual: Decision =
    layer.acts || UNRESTRICTED.has(subject.action)
      ? { effect: 'allow', rule: layer.preset, reason: 'Nothing in the policy stands against this.' }
      : {
          effect: 'deny',
          rule: layer.preset,
          reason: `The policy is view-only, and no rule allows "${subject.action}" here. Screenshots and zoom work.`,
        };
  const findings = findingsOf(attempt, layer, policy);
  const rules = layer.rules.filter((rule) => matchesRule(rule, subject));
  const category = findings.find((finding) => finding.category)?.category;
  return { ...weigh(subject, rules, usual, findings), ...(category && { category }) };
}

function credited<T extends Decision>(layer: Layer, decision: T): T {
  return layer.ceiling ? { ...decision, rule: `ceiling:${decision.rule}` } : decision;
}
