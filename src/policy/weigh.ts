import { type Decision, type Effect, strictest } from './policy.ts';
import { namesAction, type Rule, type Subject } from './rules.ts';

const VERBS: Readonly<Record<Effect, string>> = {
  allow: 'allows this',
  ask: "wants a person's approval for this",
  deny: 'forbids this',
  stop: 'ends the run at this action',
};

/**
 * The strictest of the rules that match and of what the guards found. Any such rule takes the place of the
 * preset's `usual` answer, but a guard gives way only to a rule that names it.
 */
export function weigh(subject: Subject, rules: Rule[], usual: Decision, findings: Decision[]): Decision {
  const own = rules.filter((rule) => namesAction(rule, subject));
  const standing = findings.filter(
    ({ rule: guard }) => !own.some((rule) => rule.overrides.some((name) => name === guard)),
  );
  const [first, ...others] = rules;
  const ruled = first ? [decisionOf(strictest(first, ...others))] : [];
  // Among equals a guard comes first: a person who is asked must hear that it is about a payment or a secret.
  const [head = usual, ...rest] = [...standing, ...ruled, ...(own.length > 0 ? [] : [usual])];
  return strictest(head, ...rest);
}

function decisionOf({ effect, name, reason }: Rule): Decision {
  return {
    effect,
    rule: name,
    reason: `The policy's rule "${name}" ${VERBS[effect]}${reason ? `: ${reason}` : '.'}`,
  };
}
