import type { Action } from '../actions/action.ts';
import { ActionError } from '../errors.ts';
import type { GateParts } from './parts.ts';
import { sensitiveIn } from './screen-guard.ts';
import { placeholderOf } from './secrets.ts';
import { replaceSpans } from './spans.ts';

// Masks in text: what stands for something that the model or the journal may not have.

const maskOf = (what: string): string => `{{masked:${what}}}`;

export const PASSWORD_MASK = maskOf('password');
export const DOUBTFUL_MASK = maskOf('may be a password');

const NOTE =
  'Each {{masked:…}} stands for text that is there and is not shown. To keep or move it, change only the text ' +
  'around it, or let a command carry it.';

export function holdsMask(text: string): boolean {
  return text.includes('{{masked:');
}

/** A tool's result without what a picture would not show either. */
export function withMasks(parts: Pick<GateParts, 'secrets' | 'policy'>, result: string): string {
  const text = parts.secrets.redact(result);
  const spans = sensitiveIn(parts)(text);
  if (spans.length === 0) return text;
  const masked = replaceSpans(text, spans, ({ label, end }) =>
    maskOf(label === 'card number' ? `${label} ending ${text.slice(end - 4, end)}` : label),
  );
  return `${masked}\n\n${NOTE}`;
}

/** A mask that is written back would take the place of the text that it hides. Only typing fills a secret in. */
export function refuseMasks({ secrets }: Pick<GateParts, 'secrets'>, action: Action): void {
  const text = JSON.stringify(action);
  if (holdsMask(text))
    throw new ActionError(`This holds a mask in place of the real text, so nothing was done. ${NOTE}`);
  const writes = action.kind === 'shell' || 'path' in action;
  if (writes && secrets.names.some(({ name }) => text.includes(placeholderOf(name))))
    throw new ActionError(
      'A {{secret:NAME}} is filled in only when it is typed into a password field, so nothing was done. ' +
        'Where a file holds one, change only the text around it.',
    );
}
