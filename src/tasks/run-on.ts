import { createHash } from 'node:crypto';
import type { Stop } from '../actions/action.ts';
import { viewOf } from '../actions/geometry.ts';
import { Halt, type Block, type LoopEvent } from '../agent/events.ts';
import { textIn } from '../agent/history.ts';
import { Loop } from '../agent/loop.ts';
import { systemPrompt } from '../agent/prompt.ts';
import { declareTools, type Preamble } from '../agent/request.ts';
import { EnvironmentError, messageOf, UsageError } from '../errors.ts';
import { withoutCardNumbers } from '../gate/spans.ts';
import { withoutStatedPasswords } from '../gate/strays.ts';
import type { Ending, RunSummary } from '../journal/entries.ts';
import { readEntries } from '../journal/read.ts';
import type { Description, Run, Workstation } from '../runtime/ports.ts';
import { liftPasswords } from './credentials.ts';
import { openingOf } from './opening.ts';
import type { Controls, RunEvent } from './options.ts';
import type { Task } from './prepare.ts';
import type { StoredLoop } from './resume.ts';
import { Speech } from './speech.ts';
import { concealerFor, messageEntry } from './transcript.ts';
import { workToVerdict } from './verdict.ts';

export interface RunOnControls extends Controls {
  /** The task goes on from a run that this very desktop held, so the model is not told that it is new. */
  sameDesktop?: boolean;
}

/**
 * Runs a task as one record on a desktop that the caller holds, and leaves the desktop open.
 * The desktop must have been started with the task's `driver`, or one with the same tools, limits and secrets.
 */
export async function runOn(
  station: Workstation,
  task: Task,
  controls: RunOnControls = {},
): Promise<RunSummary> {
  const { description } = station;
  const { model, settings, past } = task;
  requireFit(task, description);
  const tools = declareTools(model, description, task.driver.customTools ?? []);
  const preamble: Preamble = { model, tools, system: systemPrompt(description, settings.system) };
  const said = [...(past?.said ?? []), ...(task.message ? [task.message] : [])];
  const stored: StoredLoop = {
    settings: { ...settings, system: settings.system && withoutStatedPasswords(settings.system) },
    said: said.map(withoutStatedPasswords),
    preamble: createHash('sha256')
      .update(JSON.stringify([model.id, preamble.system, tools]))
      .digest('hex'),
  };
  // On a person's own display, what they had not saved before is none of the task's business.
  const theirs = description.isolated ? [] : await station.unsaved();
  const unsaved = async (): Promise<string[]> =>
    (await station.unsaved()).filter((title) => !theirs.includes(title));

  const run = await station.begin({
    surface: 'run',
    task: stored.said[0],
    model: model.id,
    parent: past?.runId,
    options: { loop: stored },
  });
  const { signal, tell, listenerFailure } = watch(run, controls);
  // Only the user's words count. A password that the model states may be the very answer that was asked for.
  for (const words of [...said, settings.system ?? '']) run.gate.strays.addStated(words);
  const speech = new Speech(run.gate.strays, (delta) => {
    task.driver.approver?.onlooker?.hear(run.journal.runId, delta);
    tell(delta);
  });
  let lastWords = '';
  let answered = false;
  const emit = (event: LoopEvent): void => {
    if (event.type === 'delta') return speech.add(event);
    answered ||= event.type === 'turn';
    if (event.type === 'turn') speech.end();
    if (event.type !== 'message') return run.journal.append(event);
    const conceal = concealerFor(event, run.gate);
    const entry = messageEntry(event, run.journal, conceal);
    if (event.role === 'assistant') {
      speech.release(conceal);
      lastWords = textIn(entry.content as Block[]) || lastWords;
    }
    run.journal.append(entry);
  };
  const ask = async (question: string): Promise<string | undefined> => {
    const text = run.gate.redact((await controls.answer?.(question, signal))?.trim() ?? '');
    signal.throwIfAborted();
    if (!text) return undefined;
    if (liftPasswords(text, new Map()) !== text)
      throw new UsageError('A running desktop takes no new password. Give it with "deskhand resume".');
    run.gate.strays.addStated(text);
    run.journal.append({ type: 'note', topic: 'reply', text: run.gate.strays.conceal(text) });
    said.push(text);
    return text;
  };

  let ending: Ending;
  let fault: unknown;
  try {
    const { client, history } = task;
    const loop = new Loop({
      client,
      preamble,
      history,
      limits: settings,
      gate: run.gate,
      said,
      emit,
      signal,
    });
    if (past && (past.altered || past.preamble !== stored.preamble)) loop.conversation.unbind();
    const opening = openingOf(task, description, controls.sameDesktop ?? false);
    ending = await workToVerdict({ loop, run, station, check: task.check, unsaved, ask, signal }, opening);
  } catch (error) {
    // A desktop that has died has no windows to tell of.
    const left = await unsaved().catch(() => []);
    ending = { ...endingAfter(error, controls), text: lastWords, ...(left.length > 0 && { unsaved: left }) };
    const foreseen = error instanceof Halt || error instanceof EnvironmentError;
    if (!signal.aborted && !foreseen && !(error instanceof UsageError && answered)) fault = error;
  }
  const summary = await run.end(redacted(ending, run));
  fault ??= listenerFailure.reason;
  if (fault) throw fault;
  return summary;
}

function requireFit({ model, desktop }: Task, { view, secrets }: Description): void {
  if (viewOf(view.picture, model.imageLimits).picture.width < view.picture.width)
    throw new UsageError(
      `This desktop's pictures are too large for ${model.id}. Start a new desktop for it.`,
    );
  const missing = desktop.secrets?.find((spec) => !secrets.some(({ name }) => spec.split('@')[0] === name));
  if (missing)
    throw new UsageError(`This desktop was started without the secret ${missing}. Start a new one.`);
}

/** Passes the run's events on. A listener that throws ends the run, rather than leave it unwatched. */
function watch(
  { journal }: Run,
  { onEvent, signal, stop }: Controls,
): { signal: AbortSignal; tell: (event: RunEvent) => void; listenerFailure: AbortSignal } {
  const failure = new AbortController();
  const tell = (event: RunEvent): void => {
    try {
      if (!failure.signal.aborted) onEvent?.(event);
    } catch (error) {
      failure.abort(error);
    }
  };
  if (onEvent) {
    readEntries(journal.runId).forEach(tell);
    journal.watch(tell);
  }
  const signals = [signal, stop, failure.signal].filter((each) => each !== undefined);
  return { signal: AbortSignal.any(signals), tell, listenerFailure: failure.signal };
}

function endingAfter(error: unknown, { signal, stop }: Controls): Pick<Ending, 'status' | 'stop'> {
  if (stop?.aborted) {
    const reason = typeof stop.reason === 'string' ? stop.reason : 'A person stopped the run.';
    return { status: 'stopped', stop: { source: 'human', reason } };
  }
  if (signal?.aborted)
    return { status: 'interrupted', stop: { source: 'human', reason: 'The run was interrupted.' } };
  const why: Stop =
    error instanceof Halt
      ? error.stop
      : { source: error instanceof UsageError ? 'invalid_input' : 'environment', reason: messageOf(error) };
  return {
    status: why.source === 'environment' || why.source === 'invalid_input' ? 'failed' : 'stopped',
    stop: why,
  };
}

function redacted({ text, stop, check, unsaved, status }: Ending, { gate }: Run): Ending {
  const conceal = (words: string): string => gate.strays.conceal(gate.redact(words));
  return {
    status,
    text: conceal(text),
    stop: stop && { ...stop, reason: conceal(stop.reason) },
    check: check && {
      ...check,
      command: gate.redact(check.command),
      output: withoutCardNumbers(conceal(check.output)),
    },
    unsaved: unsaved?.map((title) => gate.redact(title)),
  };
}
