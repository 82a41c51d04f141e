import type { Span } from '../actions/observation.ts';
import { findCardNumbers } from '../policy/sensitive-text.ts';

/** The same stretches, in order and apart. Those that overlap become one, with the label of the first. */
export function merged(found: readonly Span[]): Span[] {
  const spans: Span[] = [];
  for (const span of found.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = spans.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else spans.push({ ...span });
  }
  return spans;
}

export function replaceSpans(text: string, spans: readonly Span[], by: (span: Span) => string): string {
  let result = '';
  let position = 0;
  for (const span of merged(spans)) {
    result += text.slice(position, span.start) + by(span);
    position = span.end;
  }
  return result + text.slice(position);
}

/** The last four digits are enough to tell which card it is. */
export function withoutCardNumbers(text: string): string {
  return replaceSpans(text, findCardNumbers(text), ({ end }) => `•••• ${text.slice(end - 4, end)}`);
}

/** Changes every string in JSON data. */
export function mapStrings<T>(data: T, change: (text: string) => string): T {
  if (typeof data === 'string') return change(data) as T;
  if (Array.isArray(data)) return data.map((item: unknown) => mapStrings(item, change)) as T;
  if (typeof data !== 'object' || data === null) return data;
  return Object.fromEntries(Object.entries(data).map(([key, item]) => [key, mapStrings(item, change)])) as T;
}
