import { plain } from '../../text.ts';

/** HTML that is safe as it is. Only `markup` makes it. */
class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}
export type { Markup };

type Part = Markup | string | number | false | null | undefined | readonly Part[];

/** A template in which every string is text, in an element or in a quoted attribute. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((source, string, index) => source + render(parts[index - 1]) + string));
}

function render(part: Part): string {
  if (part instanceof Markup) return part.source;
  if (Array.isArray(part)) return part.map(render).join('');
  if (typeof part !== 'string' && typeof part !== 'number') return '';
  return plain(String(part).replaceAll('\r\n', '\n')).replace(
    /[&<>"']/g,
    (sign) => `&#${sign.charCodeAt(0)};`,
  );
}

const TONES: Record<string, string[]> = {
  good: ['done', 'ok', 'approved', 'allowed', 'added', 'sealed'],
  bad: ['failed', 'error', 'denied', 'refused', 'deleted', 'damaged'],
  warn: ['stopped', 'interrupted', 'unknown', 'held', 'changed', 'unanswered'],
  info: ['running'],
};

export function toneOf(word: string): string {
  return Object.keys(TONES).find((tone) => TONES[tone]?.includes(word)) ?? 'plain';
}

export function badge(word: string): Markup {
  return markup`<span class="badge ${toneOf(word)}">${word}</span>`;
}

/** Rows with no value are left out. */
export function facts(rows: Record<string, Markup | string | false | null | undefined>): Markup {
  const shown = Object.entries(rows).filter(([, value]) => value);
  return markup`<dl>${shown.map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

/** In UTC, so that the report reads the same wherever it is made. */
export function moment(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 19)} UTC`;
}
