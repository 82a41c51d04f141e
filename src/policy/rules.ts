import { type HostPattern, matchesHost } from './hosts.ts';
import { matchesPattern, type Pattern } from './pattern.ts';
import type { Effect, Guard } from './policy.ts';

/** What a rule's `action` can name. `read` and `send` are requests at the proxy. */
export const CLASSES = [
  'screenshot',
  'zoom',
  'cursor_position',
  'wait',
  'move',
  'scroll',
  'click',
  'drag',
  'type',
  'key',
  'open',
  'bash',
  'view_file',
  'edit_file',
  'custom',
  'read',
  'send',
] as const;
export type ActionClass = (typeof CLASSES)[number];

/** The conditions that are patterns on text. */
export const TRAITS = ['application', 'window', 'control', 'path', 'text', 'key', 'tool'] as const;
export type Trait = (typeof TRAITS)[number];

/** Every condition must hold, each by any one of its values. */
export interface Rule {
  name: string;
  effect: Effect;
  reason?: string;
  overrides: Guard[];
  actions?: ActionClass[];
  hosts?: HostPattern[];
  traits: [Trait, Pattern[]][];
}

/** An action or a request, as rules see it. */
export interface Subject {
  action: ActionClass;
  /** It presses a control as a click would, or enters text as `type` would. */
  alike?: ActionClass[];
  url?: URL;
  traits: Partial<Record<Trait, string[]>>;
  /** A second name for a path. Either may match. */
  aliases?: ReadonlyMap<string, string>;
}

/** Whether the rule is about this very class of action, and not only about another route to its effect. */
export function namesAction(rule: Rule, { action }: Subject): boolean {
  if (rule.actions) return rule.actions.includes(action);
  // Otherwise a rule that allows a site's pages would also let them send, and one that asks would ask for each image.
  return (action !== 'read' && action !== 'send') || rule.effect === 'deny' || rule.effect === 'stop';
}

export function matchesRule(rule: Rule, subject: Subject): boolean {
  const allows = rule.effect === 'allow';
  if (
    !namesAction(rule, subject) &&
    (allows || !subject.alike?.some((name) => rule.actions?.includes(name)))
  ) {
    return false;
  }
  for (const [trait, patterns] of rule.traits) {
    const values = subject.traits[trait];
    if (!values?.length) return false;
    const matches = (value?: string) =>
      value !== undefined && patterns.some((pattern) => matchesPattern(pattern, value));
    const fits = (value: string) =>
      matches(value) || (trait === 'path' && matches(subject.aliases?.get(value)));
    // An allowed field must not carry its form's button through, nor one path a second.
    if (!(allows ? values.every(fits) : values.some(fits))) return false;
  }
  const { url } = subject;
  return !rule.hosts || (url !== undefined && rule.hosts.some((host) => matchesHost(host, url)));
}
