import { isRecord } from '../actions/fields.ts';
import { toolName } from '../actions/parse.ts';
import type { ToolUse } from '../actions/wire.ts';
import { statedPasswords } from '../policy/passwords.ts';
import { patternsOf } from './encodings.ts';
import { PASSWORD_MASK } from './masks.ts';
import { isPlaceholder, LENGTH } from './secrets.ts';
import { replaceSpans } from './spans.ts';

const MOST = 100;
const STAND_IN = /(\{\{(?:secret|masked):[^{}]{0,100}\}\})/;

/**
 * Passwords that were written out, and so are no secrets: the model typed one at a password field, or the user
 * gave one in plain words. The model knows them already. They are kept out of what is stored and shown.
 */
export class StrayPasswords {
  readonly #patterns = new Map<string, RegExp[]>();
  readonly #mask: string;

  constructor(mask = PASSWORD_MASK) {
    this.#mask = mask;
  }

  get any(): boolean {
    return this.#patterns.size > 0;
  }

  add(value: string): void {
    if (value.length < LENGTH.least || value.length > LENGTH.most || this.#patterns.size >= MOST) return;
    this.#patterns.set(value, patternsOf(value));
  }

  addStated(words: string): void {
    for (const value of statedPasswords(words)) this.add(value);
  }

  conceal(text: string): string {
    if (!this.any) return text;
    const patterns = [...this.#patterns.values()].flat();
    const conceal = (part: string): string => {
      const spans = patterns
        .flatMap((pattern) => [...part.matchAll(pattern)])
        .map(({ index, 0: match }) => ({ start: index, end: index + match.length, label: this.#mask }));
      return replaceSpans(part, spans, ({ label }) => label);
    };
    // The odd parts are placeholders and masks, in which a password such as `password` must stay.
    return text
      .split(STAND_IN)
      .map((part, index) => (index % 2 ? part : conceal(part)))
      .join('');
  }
}

export function withoutStatedPasswords(words: string): string {
  const strays = new StrayPasswords();
  strays.addStated(words);
  return strays.conceal(words);
}

/** What typed text would put into each field that it reaches, other than placeholders. */
export function literalsIn(text: string): string[] {
  return text.split(/[\t\r\n]/).filter((part) => part.trim() && !isPlaceholder(part));
}

/** The same for a call that need not be valid. A key writes text if it is a single character. */
export function typedBy(call: ToolUse): string[] {
  const text = isRecord(call.input) ? call.input['text'] : undefined;
  if (typeof text !== 'string') return [];
  return toolName(call) === 'type' || /^(?:shift\+)?.$/iu.test(text) ? literalsIn(text) : [];
}
