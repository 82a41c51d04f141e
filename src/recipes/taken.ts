import { NUMBER } from './values.ts';

// Whether what a control holds is what was typed into it.

/** A page may set spaces and marks its own way. These it may not drop. */
const KEPT = /[\p{L}\p{M}\p{N}@&]/gu;
const plain = (text: string): string => text.normalize('NFKC').toLowerCase();
const gist = (text: string): string => plain(text).match(KEPT)?.join('') ?? '';

/** What stands before and after each place where the text is, marks aside. */
function surroundings(held: string, text: string): [string, string][] {
  const [all, sought, whole] = [gist(held), gist(text), plain(held)];
  const places = Array.from(whole.matchAll(KEPT)).flatMap(({ 0: letter, index }) =>
    letter.split('').map((_, unit) => index + unit),
  );
  const found: [string, string][] = [];
  for (let at = all.indexOf(sought); at >= 0; at = all.indexOf(sought, at + 1))
    found.push([whole.slice(0, places[at]), whole.slice((places[at + sought.length - 1] ?? 0) + 1)]);
  return found;
}

const DATE = /^\d{1,4}([./-])\d{1,2}\1\d{1,4}$/;

/** A date may be shown with the zeros that were not typed. */
function sameDate(held: string, text: string): boolean {
  const numbers = (date: string): string => String(date.match(/\d+/g)?.map(Number));
  return DATE.test(text) && numbers(held) === numbers(text);
}

/** `alone`: the field was to hold nothing else, so a unit may stand beside the text, and no more of its word or number. */
export function fieldTook(held: string, text: string, alone: boolean): boolean {
  if (!gist(text) || sameDate(held, text)) return true;
  const around = surroundings(held, text);
  if (!NUMBER.test(text))
    return around.some(([before, after]) => !alone || !gist(before.slice(-1) + after.slice(0, 1)));

  if (text.startsWith('-') && !/[\p{Pd}−(]/u.test(held)) return false;
  // Three digits after the last mark may be thousands.
  const [, units, fraction] = /(\d)[.,](\d{1,2}|\d{4,})$/.exec(text) ?? [];
  if (fraction && !new RegExp(`${units}\\D+${fraction}`).test(held)) return false;
  // A field for amounts may take the last digits for cents.
  const [, amount, cents] = /^\D*([\d\s.,'’]+?)[.,](\d\d)\D*$/.exec(held) ?? [];
  const asCents = amount && /^-?\d+$/.test(text) && Number(gist(amount + cents)) === Math.abs(Number(text));
  // A date has the same mark twice.
  if (asCents && Number(text) !== 0 && !/(\.\d\d){2}/.test(held)) return false;
  const padding = fraction ? /^0*\D*$/ : /^(?:[.,]00?)?\D*$/;
  return around.some(
    ([before, after]) => !alone || (/^\D*0*$|^\+\d{1,3}\D+$/.test(before) && padding.test(after)),
  );
}

/** Once it is left, a field may also spell a date its own way, or drop the zeros at the end of a number. */
export function fieldKept(held: string, text: string): boolean {
  if (DATE.test(text)) return /\d/.test(held);
  const short = NUMBER.test(text) ? text.replace(/[.,]00?$|(?<=[.,]\d)0$/, '') : text;
  return fieldTook(held, text, false) || fieldTook(held, short, true);
}

/** A list jumps to any option that begins with the text. A row's value must be the `whole` of it, but for a gloss. */
export function listTook(held: string, text: string, whole: boolean): boolean {
  if (!whole) return gist(held).startsWith(gist(text));
  return [held, held.replace(/(?:[([:|]|\s\p{Pd}\s).*/su, '')].map(gist).includes(gist(text));
}
