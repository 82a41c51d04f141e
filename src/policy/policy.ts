import type { Observation } from '../actions/observation.ts';
import type { HostPattern } from './hosts.ts';
import type { Rule } from './rules.ts';

/** Where the editor tool sees the workspace, and so do isolated applications. */
export const WORKSPACE = '/workspace';

/** From the loosest to the strictest. */
export const EFFECTS = ['allow', 'ask', 'deny', 'stop'] as const;
export type Effect = (typeof EFFECTS)[number];

/** What a sensitive control does. Where a label fits several, the first counts. */
export const CATEGORIES = ['pay', 'terms', 'change', 'publish', 'send'] as const;
export type Category = (typeof CATEGORIES)[number];

/** The built-in guards that a rule can replace by naming them. */
export const GUARDS = ['files', 'schemes', 'terminal', 'credentials', 'sensitive', 'unidentified'] as const;
export type Guard = (typeof GUARDS)[number];

export const TOOLS = ['bash', 'editor'] as const;
export type Tool = (typeof TOOLS)[number];

export interface Decision {
  effect: Effect;
  /** A user's rule by its name, or a built-in one such as `files`. A ceiling's begin with `ceiling:`. */
  rule: string;
  /** Written for the model. */
  reason: string;
  /** Set when the action activates a sensitive control, whatever the effect. */
  category?: Category;
}

/** A `{{secret:NAME}}` in the text to be typed. */
export interface SecretUse {
  name: string;
  /** The `HOST[:PORT]` that it is bound to. */
  host?: string;
  /** For a secret with no host: a person has already approved its use here. */
  approved?: boolean;
}

/** What the gate knows of an action's target. For a drag, the target is where it ends. */
export interface Facts extends Observation {
  /** The files that would be named, opened or written: absolute as the desktop sees them, links resolved. */
  paths?: string[];
  /** The address or application given to `open`, or the text that the address bar would hold. */
  opens?: string;
  /** What the field would hold afterwards, so that a rule on text holds when it is typed in pieces. */
  value?: string;
  secrets?: SecretUse[];
  /** Where a drag starts. Absent, it counts as starting on its target. */
  from?: Observation;
  /** The custom tool only talks to the loop. */
  inert?: boolean;
}

/** A request that reads although its method says that it sends. */
export interface Route {
  method: string;
  host: HostPattern;
  path: string;
}

/** One preset with what a file and the flags have made of it. */
export interface Layer {
  ceiling: boolean;
  preset: string;
  /** Whether anything but looking is allowed without a rule. */
  acts: boolean;
  /** What becomes of a request that sends to a host in `read`. */
  sending: 'ask' | 'deny';
  screen: 'mask' | 'stop';
  secrets: boolean;
  tools: Tool[];
  read: HostPattern[];
  send: HostPattern[];
  routes: Route[];
  labels: Partial<Record<Category, string[]>>;
  rules: Rule[];
}

export interface Policy {
  /** A hash of everything in force. */
  version: string;
  isolated: boolean;
  /** The workspace's path as the desktop's applications see it. */
  workspace: string;
  /** The hosts that may be read, for the model. */
  hosts: string[];
  tools: Tool[];
  /** `mask`: paint over secrets and card numbers. `stop`: these, or personal data, end the run. */
  screen: 'mask' | 'stop';
  /** Whether secrets may be typed at all. */
  secrets: boolean;
  /** Each decides alone, and the strictest answer holds. */
  layers: [Layer, ...Layer[]];
}

/** The first of the strictest. */
export function strictest<T extends { effect: Effect }>(first: T, ...others: readonly T[]): T {
  return others.reduce(
    (winner, other) => (EFFECTS.indexOf(other.effect) > EFFECTS.indexOf(winner.effect) ? other : winner),
    first,
  );
}
