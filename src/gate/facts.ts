import { homedir } from 'node:os';
import { posix } from 'node:path';
import type { Action, InputAction } from '../actions/action.ts';
import type { Point } from '../actions/geometry.ts';
import type { Control, Field, Observation } from '../actions/observation.ts';
import { addressOf, pathOfAddress } from '../policy/address.ts';
import { gestureOf } from '../policy/gesture.ts';
import type { Facts } from '../policy/policy.ts';
import type { GateParts } from './parts.ts';
import { withoutCardNumbers } from './spans.ts';

// The policy has the rules. This finds out what they are applied to.

/** Where an input acts, and what is there. */
export interface Sight {
  target: Point | 'focus';
  seen: Observation;
  /** Where a drag starts. */
  from?: Observation;
}

export async function sight(parts: GateParts, action: InputAction, signal: AbortSignal): Promise<Sight> {
  const target = await targetOf(parts, action);
  const [seen, from] = await Promise.all([
    parts.observer.observe(target, signal),
    action.kind === 'drag' ? parts.observer.observe(action.from, signal) : undefined,
  ]);
  return { target, seen, from };
}

async function targetOf({ desktop }: GateParts, action: InputAction): Promise<Sight['target']> {
  switch (action.kind) {
    case 'type':
    case 'key':
    case 'hold_key':
      return 'focus';
    case 'drag':
    case 'move':
      return action.to;
    case 'click':
    case 'scroll':
      return action.at ?? desktop.pointer();
    case 'mouse_down':
    case 'mouse_up':
      return desktop.pointer();
  }
}

/** An observation that may be journalled and quoted. A message that cut a secret short would hide it from redaction. */
export function concealed({ secrets }: GateParts, seen: Observation): Observation {
  const conceal = (text: string | undefined): string | undefined =>
    text && withoutCardNumbers(secrets.redact(text));
  const named = (control?: Control): Control | undefined =>
    control && { ...control, name: conceal(control.name) ?? '' };
  const { field } = seen;
  // A password stays one after "show password".
  const holdsSecret = field?.kind === 'line' && secrets.heldBy(field.value ?? '').length > 0;
  return {
    ...seen,
    window: conceal(seen.window),
    control: named(seen.control),
    submits: named(seen.submits),
    field: holdsSecret ? { kind: 'credential' } : field && { ...field, value: conceal(field.value) },
  };
}

/** What a secret with no host is approved for. */
export function placeOf({ url, application }: Observation): string {
  return URL.parse(url ?? '')?.host || (application ?? 'an unidentified window');
}

/** `typedBefore` stands in for the value of a field that does not tell its own. */
export async function inputFacts(
  parts: GateParts,
  action: InputAction,
  { target, seen, from }: Sight,
  typedBefore: string,
): Promise<Facts> {
  const facts: Facts = {
    ...concealed(parts, seen),
    from: from && concealed(parts, from),
    incomplete: seen.incomplete || from?.incomplete,
  };
  const touched = action.kind === 'move' || action.kind === 'scroll' ? [] : [seen.path, from?.path];
  const named = touched.map((path) => path && pathIn(parts, path));
  if (target === 'focus') {
    const { field } = seen;
    const { text, enter } = gestureOf(action, facts);
    const typed = action.kind === 'key' ? text.repeat(action.repeat) : text;
    const value = field?.value === undefined ? typedBefore + typed : valueAfter(field, typed);
    if (typed || enter) facts.value = value;
    if (action.kind === 'type') facts.secrets = parts.secrets.usesIn(action.text, placeOf(seen));
    // What is being typed replaces whatever the dialog would have opened. In a list, Space opens it.
    if (field?.kind === 'path' && (typed || value))
      named.splice(0, typed.trim() ? 1 : 0, pathIn(parts, value, field.folder));
    if (field?.kind === 'address' && (typed || enter)) {
      const address = addressOf(value);
      named.push(
        value.trimStart().startsWith('~') ? pathIn(parts, value) : address && pathOfAddress(address),
      );
      facts.opens = parts.secrets.redact(value);
    }
  }
  return { ...facts, paths: await resolved(parts, named) };
}

export async function toolFacts(parts: GateParts, action: Action): Promise<Facts> {
  if ('path' in action) return { paths: await resolved(parts, [action.path]) };
  if (action.kind === 'custom')
    return { inert: parts.customTools?.find(({ name }) => name === action.name)?.inert };
  if (action.kind !== 'open') return {};
  const target = parts.opener.classify(action.target);
  if (target.kind === 'application') return { opens: target.name };
  if (target.kind === 'file') return { paths: await resolved(parts, [target.path]) };
  const address = addressOf(target.url);
  return { opens: target.url, paths: await resolved(parts, [address && pathOfAddress(address)]) };
}

function valueAfter({ value = '', selection }: Field, typed: string): string {
  const [start, end] = selection ?? [value.length, value.length];
  return typed ? value.slice(0, Math.min(start, end)) + typed + value.slice(Math.max(start, end)) : value;
}

/** The file that a location field's text names. */
function pathIn({ policy }: GateParts, value: string, folder = policy.workspace): string {
  const text = value.trimStart();
  if (/^file:/i.test(text)) {
    const address = addressOf(text);
    return (address && pathOfAddress(address)) ?? '/';
  }
  // Other schemes (`trash:`, `sftp:`) and other users' homes lie nowhere in the workspace.
  if (/^[a-z][a-z\d+.-]*:\/\/|^~[^/]+\//i.test(text)) return `/${text}`;
  if (/^~(?:\/|$)/.test(text)) return (policy.isolated ? policy.workspace : homedir()) + text.slice(1);
  return text.startsWith('/') ? text : `${folder}/${text}`;
}

/** GTK drops `..` from a path before it follows links, and the kernel does so after. Both readings must be allowed. */
async function resolved({ paths }: GateParts, named: readonly (string | undefined)[]): Promise<string[]> {
  const readings = named.flatMap((path) => (path === undefined ? [] : [path, posix.normalize(path)]));
  return [...new Set(await Promise.all([...new Set(readings)].map((path) => paths.resolve(path))))];
}
