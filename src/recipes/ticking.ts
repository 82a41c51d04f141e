import type { Observation } from '../actions/observation.ts';
import { describe, mismatch, UNANSWERED, type Wanted } from './anchors.ts';
import { controlsFor } from './locate.ts';
import { Mismatch, Refusal, unless, type Stage } from './stage.ts';
import { fill, folded, type Values } from './template.ts';

// A click turns a box over, so it is made only where the box is not yet as the step wants it.

const ON = /^(?:yes|y|true|on|1|x|sì|si|ja|oui|да|✓|✔)$/;
const OFF = /^(?:no|n|false|off|0|nein|non|нет|)$/;

/** What a cell says of a box. Undefined if it says neither. */
export function stateIn(text: string): boolean | undefined {
  return ON.test(folded(text)) ? true : OFF.test(folded(text)) ? false : undefined;
}

export function stateOf(checked: boolean | string, values: Values): boolean {
  return typeof checked === 'boolean' ? checked : stateIn(fill(checked, values)) === true;
}

/** Brings the control that is `seen` into the state `checked`, by `turn` if it is not. Throws Mismatch or Refusal. */
export async function bring(
  stage: Stage,
  { seen, wanted, checked }: { seen: Observation; wanted: Wanted; checked: boolean },
  turn: (wanted: Wanted) => Promise<void>,
): Promise<void> {
  const inMenu = seen.control?.role.endsWith('menu item');
  const done = { ...wanted, checked };
  // The click would have closed the menu.
  if (!mismatch(seen, done)) return inMenu ? stage.act('key', { text: 'Escape' }) : undefined;
  await turn({ ...wanted, checked: !checked });
  // Outside pages, plain buttons with a menu beside them are toggles too, and spring back.
  if (inMenu || (seen.url === undefined && seen.control?.role === 'toggle button')) return;
  try {
    await stage.until(async () => unless(await stillNot(stage, done)));
  } catch (error) {
    // Another click might turn it back.
    throw error instanceof Mismatch ? new Refusal({ source: 'environment', reason: error.message }) : error;
  }
}

/** A box that has gone, as a finished item's does from a list, cannot be asked. */
async function stillNot(stage: Stage, { anchor = {}, values, checked }: Wanted): Promise<string | undefined> {
  const { lookout, signal } = stage.parts;
  const all = await controlsFor(stage, anchor, values);
  const [nth, of] = anchor.nth ?? [1, 1];
  if (all.length === 0) return (await lookout.observe('focus', signal)).incomplete ? UNANSWERED : undefined;
  if (all.length !== of || all[nth - 1]?.checked === checked) return undefined;
  return `The ${describe(anchor, values)} did not become ${checked ? 'checked' : 'unchecked'}.`;
}
