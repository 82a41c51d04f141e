import { styleText } from 'node:util';
import type { IntentEntry } from '../../journal/entries.ts';
import type { RunEvent } from '../../tasks/options.ts';
import { oneLine, plain } from '../../text.ts';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export function painter(stream: NodeJS.WriteStream): (style: Style, text: string) => string {
  return (style, text) => (stream.isTTY && stream.hasColors() ? styleText(style, text, { stream }) : text);
}

/** Shows a run as it happens: the model's words, each action, and whatever did not go through. */
export function liveView(stream: NodeJS.WriteStream): (event: RunEvent) => void {
  const paint = painter(stream);
  let speaking: string | undefined;
  const endWords = (): void => {
    if (speaking) stream.write('\n');
    speaking = undefined;
  };
  return (event) => {
    if (event.type === 'delta') {
      if (speaking !== event.kind) endWords();
      speaking = event.kind;
      stream.write(event.kind === 'thinking' ? paint('dim', plain(event.text)) : plain(event.text));
      return;
    }
    const line = lineFor(event, paint);
    if (line || event.type === 'turn') endWords();
    if (line) stream.write(`${line}\n`);
  };
}

function lineFor(event: RunEvent, paint: ReturnType<typeof painter>): string | undefined {
  const aside = (style: Style, text: string): string => `      ${paint(style, oneLine(text, 300))}`;
  switch (event.type) {
    case 'start':
      return paint('dim', plain(`Run ${event.runId} · ${event.model} · ${event.workspace}`));
    case 'intent':
      return `${paint('dim', String(event.step).padStart(4))}  ${paint('cyan', oneLine(event.tool))} ${details(event)}`.trimEnd();
    case 'outcome':
      if (event.status === 'ok') return undefined;
      return event.status === 'skipped'
        ? aside('dim', 'skipped')
        : aside('red', `${event.status}: ${event.text}`);
    case 'question':
      return aside('yellow', `waiting for a decision: ${event.action}`);
    case 'answer':
      return aside('yellow', `${event.approved ? 'approved' : 'rejected'} by ${event.reviewer}`);
    case 'network':
      return event.verdict === 'refused'
        ? aside('yellow', `blocked: ${event.method} ${event.url}`)
        : undefined;
    case 'note':
      return ['look', 'reply', 'response', 'page'].includes(event.topic)
        ? undefined
        : aside('dim', event.text);
    default:
      return undefined;
  }
}

function details({ input, target, point }: IntentEntry): string {
  const values = Object.entries(input ?? {})
    .filter(([name, value]) => name !== 'action' && value !== null)
    .map(([, value]) => JSON.stringify(value));
  const label = point && target?.control?.name;
  return oneLine([...values, ...(label ? [`on "${label}"`] : [])].join(' '), 100);
}
