import type { Recipe, StepOf } from './schema.ts';
import { partsOf, type Values } from './template.ts';

// Turns a step's text into keys, so that whatever a cell holds arrives as text.

export type Stroke = { text: string } | { keys: string };

/** Stands in a text for a line break of a value's. No value can hold it. */
const BREAK = '\0';
/** Stands where one block must end, so that the gate does not take a value's braces for a secret. */
const CUT = '\x01';

/** How a value's line break is typed there without leaving the field, if it can be. */
export function lineBreakFor({ target, in: place }: StepOf<'type'>): Stroke | undefined {
  if (target?.field !== 'document') return undefined;
  if (place?.application === 'calc') return { keys: 'ctrl+Return' };
  // A chat's box sends on a plain Enter.
  return place?.application === 'browser' ? { keys: 'shift+Return' } : { text: '\n' };
}

/** Everywhere else Tab leaves the field, the cell or the table's cell. */
export function takesTab({ target, in: place }: StepOf<'type'>): boolean {
  return target?.field === 'document' && place?.application === 'editor';
}

export function strokesOf(step: StepOf<'type'>, params: Recipe['params'], values: Values): Stroke[] {
  const inCells = step.in?.application === 'calc' && step.target?.field === 'document';
  const typed = step.text
    .split(/([\t\n])/)
    .map((template) => {
      const parts = partsOf(template);
      let [whole, loose] = ['', ''];
      for (const { kind, text } of [...parts, { kind: 'secret', text: '' }]) {
        if (kind !== 'secret')
          loose += kind === 'value' ? (values[text] ?? '').replaceAll('\n', BREAK) : text;
        else [whole, loose] = [whole + loose.replaceAll('{{secret:', `{${CUT}{secret:`) + text, ''];
      }
      const guarded =
        inCells &&
        !/^[=']/.test(template) &&
        parts.some(({ kind, text }) => kind === 'value' && !params[text]?.number);
      return guarded ? asCellText(whole) : whole;
    })
    .join('');
  const lineBreak = lineBreakFor(step) ?? { text: ' ' };
  return typed
    .split(BREAK)
    .flatMap((line, index) => [
      ...(index > 0 ? [lineBreak] : []),
      ...line.split(CUT).flatMap((text) => (text ? [{ text }] : [])),
    ]);
}

/** After an apostrophe, Calc reads no formula, number or date into the text. */
function asCellText(text: string): string {
  return /^(?:|0|-?[1-9]\d{0,14})$/.test(text) ? text : `'${text}`;
}
