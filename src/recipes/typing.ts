import type { Recipe, StepOf } from './schema.ts';
import { partsOf, type Part, type Values } from './template.ts';

// Turns a step's text into keys, so that whatever a cell holds arrives as text.

export type Stroke = { text: string } | { keys: string };

// Marks in a text. They are control characters, which no value can hold.
/** A line break of a value's. */
const BREAK = '\0';
/** One block ends here, so that the gate does not take a value's braces for a secret. */
const CUT = '\x01';
/** The cell is first formatted as text, so that Calc reads no formula, number or date into it. */
const AS_TEXT = '\x02';
const MARKS = new RegExp(`([${BREAK}${CUT}${AS_TEXT}])`);

/** Set by the desktop's LibreOffice profile. */
const TEXT_FORMAT_KEY = 'alt+shift+F12';
/** Calc shows these as they were typed. */
const WHOLE_NUMBER = /^(?:0|-?[1-9]\d{0,14})$/;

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
  const lineBreak = lineBreakFor(step) ?? { text: ' ' };
  const marked = step.text.split(/([\t\n])/).map((template) => {
    const parts = partsOf(template);
    const isText = ({ kind, text }: Part): boolean => kind === 'value' && !params[text]?.number;
    if (!inCells || template.startsWith('=') || !parts.some(isText)) return spelled(parts, values);
    // The recipe's own apostrophe asks for text. Calc drops one only before a number, so it is not typed.
    const text = spelled(partsOf(template.replace(/^'/, '')), values);
    const harmless = text === '' || (WHOLE_NUMBER.test(text) && !template.startsWith("'"));
    return harmless ? text : AS_TEXT + text;
  });
  return marked
    .join('')
    .split(MARKS)
    .flatMap((text): Stroke[] => {
      if (text === BREAK) return [lineBreak];
      if (text === AS_TEXT) return [{ keys: TEXT_FORMAT_KEY }];
      return text === '' || text === CUT ? [] : [{ text }];
    });
}

/** Only the recipe's own placeholders reach the gate whole. */
function spelled(parts: readonly Part[], values: Values): string {
  let [whole, loose] = ['', ''];
  for (const { kind, text } of [...parts, { kind: 'secret', text: '' }]) {
    if (kind !== 'secret') loose += kind === 'value' ? (values[text] ?? '').replaceAll('\n', BREAK) : text;
    else [whole, loose] = [whole + loose.replaceAll('{{secret:', `{${CUT}{secret:`) + text, ''];
  }
  return whole;
}
