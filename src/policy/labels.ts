import type { Control } from '../actions/observation.ts';
import { fold, matchesPattern, type Pattern, parsePattern } from './pattern.ts';
import { CATEGORIES, type Category, type Layer } from './policy.ts';
import { CONJUNCTIONS, HARMLESS, PHRASES } from './vocabulary.ts';

/** Pressing these selects or shows something, whatever they are called. */
const PASSIVE =
  /^(?:entry|text|password text|combo box|list box|page tab|heading|paragraph|menu|frame|dialog|document .*|.*header)$/;
/** These set an option for a later send. Only agreeing is a deed in itself. */
const CHOICE = /^(?:check box|radio button|check menu item|radio menu item|switch|label)$/;
/** A longer label on anything but a button is a headline or a sentence. */
const MOST_WORDS = 5;
const MOST_CHARACTERS = 500;
const AMOUNT = /\p{Sc} ?\d|\d ?(?:\p{Sc}|eur\b|usd\b|gbp\b|chf\b|руб)/u;
/** A price beside a deed, as in "Jetzt kaufen für 9,99 €", is no part of its phrase. */
const PRICE =
  /(?<![\p{L}\d])(?:(?:for|per|за|für|pour|por) )?(?:(?:\p{Sc}|eur|usd|gbp|chf) ?\d[\d.,]*|\d[\d., ]{0,20}(?:\p{Sc}|eur\b|usd\b|gbp\b|chf\b|руб))/gu;
const BREAK = /[,.:;&+(|·•]| \p{Pd} /u;
/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

const patternsOf = (lines: readonly string[]): Pattern[] =>
  lines
    .flatMap((line) => line.split(', '))
    .map((phrase) => parsePattern(` ${phrase} `.replace(/^ …|… $/g, '*')));
const BUILT_IN = CATEGORIES.map((category) => ({ category, patterns: patternsOf(PHRASES[category]) }));
const EXEMPT = patternsOf(HARMLESS);

/** What pressing a control does, going by its label. `added` phrases count anywhere in the label. */
export function categoryOf({ role, name }: Control, added: Layer['labels']): Category | undefined {
  const label = fold(name.slice(0, MOST_CHARACTERS));
  const words = wordsOf(label);
  const own = CATEGORIES.filter((category) => added[category]?.some((phrase) => holds(words, phrase)));
  const found = [...own, ...builtIn(role, label, words)];
  if (found.includes('send') && AMOUNT.test(label)) return 'pay';
  return CATEGORIES.find((category) => found.includes(category));
}

function builtIn(role: string, label: string, words: string[]): Category[] {
  if (PASSIVE.test(role) || fitsAny(EXEMPT, words)) return [];
  const choice = CHOICE.test(role);
  if (!choice && !role.includes('button') && words.length > MOST_WORDS) return [];
  const clauses = label
    .replace(PRICE, ',')
    .split(BREAK)
    .flatMap((part) => clausesOf(wordsOf(part)));
  return BUILT_IN.filter(
    ({ category, patterns }) =>
      (!choice || category === 'terms') && clauses.some((clause) => fitsAny(patterns, clause)),
  ).map(({ category }) => category);
}

function wordsOf(text: string): string[] {
  return (
    text
      .replaceAll('ß', 'ss')
      .normalize('NFD')
      .replace(/[\u0300-\u036f]/g, '')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

function clausesOf(words: string[]): string[][] {
  const clauses: string[][] = [[]];
  for (const word of words) {
    if (CONJUNCTIONS.includes(word)) clauses.push([]);
    else clauses.at(-1)?.push(word);
  }
  return clauses;
}

function fitsAny(patterns: Pattern[], words: string[]): boolean {
  const text = ` ${words.join(' ')} `;
  return patterns.some((pattern) => matchesPattern(pattern, text));
}

function holds(words: string[], phrase: string): boolean {
  const sought = wordsOf(fold(phrase)).join(' ');
  return ` ${words.join(' ')} `.includes(UNSPACED.test(sought) ? sought : ` ${sought} `);
}
