import { HIDDEN, type Observation } from '../actions/observation.ts';
import { oneLine } from '../text.ts';
import { describe, sameName, UNANSWERED } from './anchors.ts';
import { Mismatch, Refusal, unless, type Stage } from './stage.ts';
import { fieldKept, fieldTook, listTook } from './taken.ts';
import { fill, namesIn, templateOf, type Values } from './template.ts';

// Reads back what was typed: a field may cut a value short or change it, and a list may lack it.

const OPTIONS = /^(?:menu|list) item$/;

export interface Typed {
  /** With no Tab or Enter in it. */
  template: string;
  values: Values;
  /** What had the focus. Without it, any field of the form may hold the text. */
  into?: Observation;
  /** The field held nothing else. */
  alone?: boolean;
}

function isList({ control, field }: Observation): boolean {
  const role = control?.role ?? '';
  return !field && (role === 'combo box' || role === 'list box' || OPTIONS.test(role));
}

/** Whether a row's value would go to a part of a page that does not tell what it holds, such as a canvas. */
export function isMute(into: Observation, template: string): boolean {
  return into.url !== undefined && !into.field && !isList(into) && namesIn(template).length > 0;
}

/** A password is never told. What goes into a document shows in its file. */
function isRead(into: Observation, template: string): boolean {
  const { url, field } = into;
  if (field) return field.kind === 'line' || (field.kind === 'document' && url !== undefined);
  return (url !== undefined && isList(into)) || isMute(into, template);
}

/** Throws Refusal: a model could only type something else in the value's place. */
export async function readBack(stage: Stage, typed: Typed): Promise<void> {
  const { template, values, into, alone = false } = typed;
  const text = fill(template, values);
  // The policy lets a secret only into a password field.
  if (!text.trim() || template.includes('{{secret:') || (into && !isRead(into, template))) return;
  const varies = namesIn(template).length > 0;
  const took = (held: string): boolean =>
    into && isList(into) ? listTook(held, text, varies) : fieldTook(held, text, alone && varies);
  const what = into?.control
    ? describe({ role: into.control.role, name: templateOf(into.control.name, {}) })
    : 'form';
  let source: 'invalid_input' | 'environment' = 'environment';
  try {
    await stage.until(async () => {
      const held = await heldBy(stage, into);
      source = held?.length ? 'invalid_input' : 'environment';
      if (!held) return { missing: UNANSWERED };
      if (held.length === 0)
        return {
          missing: `The ${what} does not tell what it holds. To go on unchecked, give the step "readBack: false".`,
        };
      return unless(held.some(took) ? undefined : `The ${what} did not take the value "${oneLine(text)}".`);
    });
  } catch (error) {
    throw error instanceof Mismatch ? new Refusal({ source, reason: error.message }) : error;
  }
  if (varies && into?.url && into.control?.name)
    stage.filled.set(into.control.name, isList(into) ? took : (held) => fieldKept(held, text));
}

/** A page may change or empty a field when the focus leaves it, or when another is filled. Throws Refusal. */
export async function readAgain(stage: Stage): Promise<void> {
  const { lookout, signal } = stage.parts;
  if (stage.filled.size === 0) return;
  await lookout.rested(signal);
  const form = await lookout.form('focus', signal);
  for (const [name, holds] of stage.filled) {
    const held = form.filter(({ label }) => sameName(label, name)).map(({ value }) => value);
    if (held.length === 0 || held.some(holds)) continue;
    // A field for recipients or tags empties itself, and shows the value beside it.
    if (held.includes('') && (await lookout.pageText(signal)).some(holds)) continue;
    throw new Refusal({
      source: 'invalid_input',
      reason: `The page has changed "${oneLine(name)}" since it was filled. If it may, give that step "readBack: false".`,
    });
  }
  stage.filled.clear();
}

/** The values among which the text must be. Undefined while the application does not answer. */
async function heldBy(stage: Stage, into: Observation | undefined): Promise<string[] | undefined> {
  const { lookout, signal } = stage.parts;
  const { incomplete, control, field } = await lookout.observe('focus', signal);
  if (incomplete) return undefined;
  const { role = '', name = '' } = into?.control ?? {};
  if (control && into && isList(into) && OPTIONS.test(control.role)) return [control.name];
  if (control?.role === role && control.name === name && field?.value !== undefined) return [field.value];
  // A text area's value is told only with its form's, and a full field can pass the focus on by itself.
  const form = (await lookout.form('focus', signal)).filter(({ value }) => value !== HIDDEN);
  const named = form.filter(({ label }) => name && sameName(label, name));
  return (named.length > 0 ? named : into && !into.field && !isList(into) ? [] : form).map(
    ({ value }) => value,
  );
}
