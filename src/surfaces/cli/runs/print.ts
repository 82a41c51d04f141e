import { styleText } from 'node:util';
import { toneOf } from '../../../journal/export/markup.ts';
import type { FileChange } from '../../../journal/entries.ts';
import { oneLine, plain } from '../../../text.ts';

type Colour = 'green' | 'red' | 'yellow' | 'cyan' | 'dim' | 'bold';
const COLOURS: Record<string, Colour> = { good: 'green', bad: 'red', warn: 'yellow', info: 'cyan' };
/** Longer than any path, so that `oneLine` only makes one safe. */
export const WHOLE = 4096;

/** What `plain` spells out is an escape in JSON too, so the value stays the same. */
export function printJson(value: unknown): void {
  console.log(plain(JSON.stringify(value)));
}

export function paint(colour: Colour, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

/** A status or a change, in its colour. */
export function word(text: string, width = 0): string {
  return paint(COLOURS[toneOf(text)] ?? 'dim', oneLine(text).padEnd(width));
}

export function fileLine({ path, change }: FileChange): string {
  return `  ${word(change, 8)} ${oneLine(path, WHOLE)}`;
}

/** In this machine's time zone. */
export function localTime(time: string): string {
  const local = new Date(Date.parse(time) - new Date(time).getTimezoneOffset() * 60_000);
  return local.toJSON()?.slice(0, 19).replace('T', ' ') ?? '';
}
