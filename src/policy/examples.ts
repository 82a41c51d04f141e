import { posix } from 'node:path';
import type { Action } from '../actions/action.ts';
import { parseChord } from '../actions/keys.ts';
import { decide, decideRequest } from './decide.ts';
import { type Decision, type Facts, type Policy, WORKSPACE } from './policy.ts';
import { type ActionClass, matchesRule, type Rule, type Subject } from './rules.ts';
import type { Example, RuleFile } from './schema.ts';
import { attemptOf } from './subject.ts';

/** The examples of one rule that do not hold, each with its place in the rule. */
export function exampleMistakes(
  policy: Policy,
  rule: Rule,
  examples: NonNullable<RuleFile['examples']>,
): { at: (string | number)[]; message: string }[] {
  return (['match', 'noMatch'] as const).flatMap((group) =>
    (examples[group] ?? []).flatMap((example, index) => {
      const message = failureOf(policy, rule, example, group === 'match');
      return message ? [{ at: ['examples', group, index], message }] : [];
    }),
  );
}

function failureOf(policy: Policy, rule: Rule, example: Example, matches: boolean): string | undefined {
  const trial = trialOf(policy, example);
  if (!trial) return 'an example of a request needs a "url".';
  if (matchesRule(rule, trial.subject) !== matches) {
    return `"${rule.name}" ${matches ? 'does not match this example, and should' : 'matches this example, and should not'}.`;
  }
  if (!example.expect) return undefined;
  const { effect, rule: winner } = trial.decide();
  return effect === example.expect
    ? undefined
    : `expected ${example.expect}, but "${winner}" decides ${effect}.`;
}

function trialOf(policy: Policy, example: Example): { subject: Subject; decide: () => Decision } | undefined {
  const { action: name, url } = example;
  if (name === 'read' || name === 'send') {
    if (!url) return undefined;
    const request = { method: name === 'send' ? 'POST' : 'GET', url: new URL(url), sends: name === 'send' };
    return {
      subject: { action: name, url: request.url, traits: {} },
      decide: () => decideRequest(policy, request),
    };
  }
  const action = actionOf(name, example);
  const facts = factsOf(example);
  return {
    subject: attemptOf(action, facts, policy.workspace).subject,
    decide: () => decide(policy, action, facts),
  };
}

function factsOf({ action, application, window, url, control, field, terminal, path }: Example): Facts {
  const paths = path === undefined ? undefined : [posix.resolve(WORKSPACE, path)];
  if (action === 'open') return { opens: url ?? application, paths };
  return {
    application,
    window,
    url,
    terminal,
    paths,
    control: control === undefined ? undefined : { role: field ? 'entry' : 'push button', name: control },
    field: field && { kind: field },
  };
}

function actionOf(name: Exclude<ActionClass, 'read' | 'send'>, example: Example): Action {
  const { text = '', path = '', key = 'Return', tool = '' } = example;
  const point = { x: 0, y: 0 };
  switch (name) {
    case 'screenshot':
    case 'cursor_position':
      return { kind: name };
    case 'zoom':
      return { kind: name, region: { ...point, width: 1, height: 1 } };
    case 'wait':
      return { kind: name, seconds: 1 };
    case 'move':
      return { kind: name, to: point };
    case 'scroll':
      return { kind: name, direction: 'down', amount: 1, hold: [] };
    case 'click':
      return { kind: name, button: 'left', count: 1, hold: [] };
    case 'drag':
      return { kind: name, from: point, to: point, hold: [] };
    case 'type':
      return { kind: name, text };
    case 'key':
      return { kind: name, chord: parseChord(key), repeat: 1 };
    case 'open':
      return { kind: name, target: example.url ?? example.application ?? path };
    case 'bash':
      return { kind: 'shell', command: text };
    case 'view_file':
      return { kind: name, path };
    case 'edit_file':
      return { kind: 'create_file', path, text };
    case 'custom':
      return { kind: name, name: tool, input: text };
  }
}
