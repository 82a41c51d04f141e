import { folded, wholly } from './template.ts';
import { NUMBER } from './values.ts';

// Whether what a page's control holds is what was typed into it.

const gist = (text: string): string => folded(text).replace(/[^\p{L}\p{N}]/gu, '');

/** A page may set spaces and marks its own way, unless that makes another number of it. */
export function fieldTook(held: string, text: string): boolean {
  if (!gist(held).includes(gist(text))) return false;
  if (!NUMBER.test(text)) return true;
  if (text.startsWith('-') && !/[\p{Pd}−(]/u.test(held)) return false;
  // Three digits after the last mark may be thousands.
  const [, units, fraction] = /(\d)[.,](\d{1,2}|\d{4,})$/.exec(text) ?? [];
  return !fraction || new RegExp(`${units}\\D+${fraction}`).test(held);
}

/** A list jumps to any option that begins with the text. A row's value must be `whole` words of it. */
export function listTook(held: string, text: string, whole: boolean): boolean {
  if (!whole) return gist(held).startsWith(gist(text));
  return gist(held) === gist(text) || new RegExp(`^${wholly(text.trim())}`, 'iu').test(held.trim());
}
