import { textBlock } from '../actions/wire.ts';
import { Halt, type Block } from '../agent/events.ts';
import type { Loop, TurnEnd } from '../agent/loop.ts';
import type { Ending } from '../journal/entries.ts';
import type { Run, Workstation } from '../runtime/ports.ts';

export interface Work {
  loop: Loop;
  run: Run;
  station: Workstation;
  check: string | undefined;
  /** The titles of the windows that this task left with unsaved changes. */
  unsaved(): Promise<string[]>;
  /** A person's answer, if there is anyone to ask. */
  ask(question: string): Promise<string | undefined>;
  signal: AbortSignal;
}

/** Lets the model work until it has ended its turn for good, and judges what it left. */
export async function workToVerdict(work: Work, opening: Block[]): Promise<Ending> {
  let next = opening;
  let reminded = false;
  for (;;) {
    const end = await work.loop.run(next);
    const question = questionOf(end);
    const answer = question && (await work.ask(question));
    if (answer) {
      next = [textBlock(answer)];
      continue;
    }
    // A desktop that died while the model was writing has no unsaved windows either.
    const { stop } = await work.run.gate.look(work.signal);
    if (stop) throw new Halt(stop);
    const unsaved = await work.unsaved();
    if (!unsaved.length || reminded || (end.report && end.report.outcome !== 'done'))
      return judge(work, end, unsaved);
    reminded = true;
    next = [textBlock(work.run.gate.redact(reminder(unsaved)))];
  }
}

/** The API's injection classifiers make the model ask in plain words, without a report. */
function questionOf({ text, report }: TurnEnd): string | undefined {
  if (report?.outcome === 'question') return report.summary;
  return /[?？؟][\s*_"'”)]*$/.test(text.slice(-20)) ? text : undefined;
}

function reminder(titles: string[]): string {
  return (
    `These windows hold unsaved changes, which will be lost: ${JSON.stringify(titles)}. ` +
    'Save each one, or close it without saving if the task does not need it.'
  );
}

async function judge(
  { run, station, check, signal }: Work,
  { text, report }: TurnEnd,
  unsaved: string[],
): Promise<Ending> {
  const [refusal] = await run.gate.refusedSends(signal);
  signal.throwIfAborted();
  const summary = report && report.outcome !== 'done' && !text.includes(report.summary) ? report.summary : '';
  const words = [summary, text].filter(Boolean).join('\n\n');
  const left = { stop: null, text: words, ...(unsaved.length > 0 && { unsaved }) };

  if (refusal) return { ...left, status: 'stopped', stop: refusal };
  if (report?.outcome === 'question')
    return {
      ...left,
      status: 'stopped',
      stop: { source: 'human', reason: `The model asks: ${report.summary}` },
    };
  if (report?.outcome === 'failed' || unsaved.length) return { ...left, status: 'failed' };
  if (!check) return { ...left, status: 'done' };
  const result = await station.check(check, signal);
  signal.throwIfAborted();
  return { ...left, status: result.exitCode === 0 ? 'done' : 'failed', check: { command: check, ...result } };
}
