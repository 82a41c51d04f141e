import type { Observation } from '../actions/observation.ts';
import { oneLine } from '../text.ts';
import type { Anchor, Place, Step } from './schema.ts';
import { fill, folded, matches, matchesAddress, type Values } from './template.ts';

/** What a step wants to find under the pointer, or in focus. */
export interface Wanted {
  place?: Place;
  anchor?: Anchor;
  values: Values;
  /** The field must be known to hold nothing. */
  empty?: boolean;
  /** The box must be known to be in this state. */
  checked?: boolean;
}

export const UNANSWERED = 'The application does not answer.';

export function wantedBy(step: Step, values: Values): Wanted {
  return { place: step.in, anchor: 'target' in step ? step.target : undefined, values };
}

/** A label that has gained a colon, or the star of a required field, is the same label. */
export function sameName(a: string, b: string): boolean {
  const [one, other] = [a, b].map((name) => folded(name).replace(/(?<=.)[:*]{1,2}$/, ''));
  return one === other;
}

/** An editor puts a star before the title of a document with unsaved changes. */
export function titleOf({ window = '' }: Observation): string {
  return window.replace(/^\*/, '');
}

export function describe({ role, name, field, patch }: Anchor, values: Values = {}): string {
  if (patch) return `picture ${patch}`;
  return `${role ?? `${field ?? 'any'} field`}${name ? ` "${oneLine(fill(name, values))}"` : ''}`;
}

/** Why this is not the place, if it is not. */
export function misplaced(seen: Observation, { place, values }: Wanted): string | undefined {
  const { application, window, page } = place ?? {};
  if (application && seen.application !== application)
    return `${application} should be in front, and ${seen.application ?? 'nothing'} is.`;
  if (window && !matches(window, values, titleOf(seen)))
    return `The window should be "${oneLine(fill(window, values))}", and is "${oneLine(titleOf(seen))}".`;
  if (page && !matchesAddress(page, seen.url ?? ''))
    return `The page should be ${oneLine(page)}, and is ${oneLine(seen.url?.replace(/[?#].*/s, '') || 'none')}.`;
  return undefined;
}

/** Why an observation is not what the step wants, if it is not. */
export function mismatch(seen: Observation, wanted: Wanted): string | undefined {
  if (seen.incomplete) return UNANSWERED;
  const { anchor = {}, values } = wanted;
  const { control, field } = seen;
  const fits =
    (!anchor.role || control?.role === anchor.role) &&
    (anchor.name === undefined || sameName(control?.name ?? '', fill(anchor.name, values))) &&
    (!anchor.field || field?.kind === anchor.field);
  const there = control ? `the ${control.role} "${oneLine(control.name)}"` : 'nothing known';
  const elsewhere = misplaced(seen, wanted);
  if (elsewhere || !fits)
    return elsewhere ?? `The ${describe(anchor, values)} was expected, and ${there} is there.`;
  if (wanted.checked !== undefined && control?.checked !== wanted.checked)
    return `The ${describe(anchor, values)} does not tell whether it is checked, or has just changed.`;
  return wanted.empty && !field?.empty && field?.value !== ''
    ? `The ${describe(anchor, values)} is not empty.`
    : undefined;
}
