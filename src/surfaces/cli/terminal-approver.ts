import { closeSync, constants, openSync, readSync, writeSync } from 'node:fs';
import { userInfo } from 'node:os';
import { createInterface } from 'node:readline';
import { ReadStream } from 'node:tty';
import { messageOf, UsageError } from '../../errors.ts';
import type { Answer, Approver, Question } from '../../gate/ports.ts';
import { Turns } from '../../gate/waiting.ts';
import { plain } from '../../text.ts';

// Standard input and output may carry a protocol, so the question goes to the terminal itself.
const TERMINAL = '/dev/tty';
const LABEL_WIDTH = 11;

/** Asks at the controlling terminal, one question at a time. Throws UsageError if there is none. */
export function terminalApprover(): Approver {
  try {
    closeSync(openSync(TERMINAL, 'r+'));
  } catch (error) {
    throw new UsageError(
      `There is no terminal to ask at (${messageOf(error)}). Use --approve console or --approve deny.`,
    );
  }
  const turns = new Turns();
  return (question, signal) => turns.take(() => ask(question, signal));
}

async function ask(question: Question, signal: AbortSignal): Promise<Answer> {
  signal.throwIfAborted();
  discardTypedAhead();
  const output = openSync(TERMINAL, 'w');
  const input = new ReadStream(openSync(TERMINAL, 'r'));
  // The terminal's own line editing stays on, so Ctrl-C is still a signal.
  const lines = createInterface({ input, terminal: false, signal });
  const say = (text: string): void => void writeSync(output, text);
  const choices = `y = yes, n [reason] = no${question.route ? ', a = always for this route' : ''}`;
  try {
    say(`${layOut(question)}Approve? (${choices}) `);
    for await (const line of lines) {
      const answer = answerOf(line, question);
      if (answer) return { ...answer, reviewer: `terminal:${userName()}` };
      say(`Approve? (${choices}) `);
    }
    say(signal.aborted ? '\nThe question no longer stands.\n' : '\n');
    throw new Error('the terminal gave no answer.');
  } finally {
    lines.close();
    input.destroy();
    closeSync(output);
  }
}

/** A "y" that was typed before the question showed was meant for something else. */
function discardTypedAhead(): void {
  const descriptor = openSync(TERMINAL, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    while (readSync(descriptor, Buffer.alloc(4096)) > 0);
  } catch {
    // Nothing more is waiting.
  } finally {
    closeSync(descriptor);
  }
}

/** "yes, but…" is not a yes, so it is asked again. */
function answerOf(line: string, { route }: Question): Omit<Answer, 'reviewer'> | undefined {
  const text = line.trim();
  if (/^y(?:es)?$/i.test(text)) return { approved: true };
  if (route && /^a(?:lways)?$/i.test(text)) return { approved: true, always: true };
  const no = /^no?(?:[\s,:.]+(.*))?$/i.exec(text);
  return no ? { approved: false, ...(no[1] && { reason: no[1] }) } : undefined;
}

/** A value's further lines are barred and indented, so that none can pass for a line of the question. */
function layOut({ step, action, recipient, expectedChange, values, screenshot, route }: Question): string {
  const row = (label: string, text: string): string =>
    `  ${label.padEnd(LABEL_WIDTH)}${plain(text).replaceAll('\n', `\n  ${' '.repeat(LABEL_WIDTH)}| `)}\n`;
  return [
    `\ndeskhand needs a decision${step === null ? '' : ` on step ${step}`}\n`,
    row('Action', action),
    row('Recipient', recipient),
    row('Change', expectedChange),
    ...values.map(({ label, value }, index) =>
      row(index === 0 ? 'Values' : '', `${label || '(no label)'}: ${value}`),
    ),
    route && route !== action ? row('Route', route) : '',
    screenshot ? row('Picture', screenshot) : '',
  ].join('');
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container can run under a number that has no name.
    return String(process.getuid?.());
  }
}
