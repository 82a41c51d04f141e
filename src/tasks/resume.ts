import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  errorResultOf,
  HALT_TEXT,
  resultOf,
  textBlock,
  type ToolResult,
  type ToolUse,
} from '../actions/wire.ts';
import { callsIn } from '../agent/history.ts';
import { chooseModel } from '../agent/models.ts';
import { EnvironmentError, UsageError } from '../errors.ts';
import type { Entry, StartEntry } from '../journal/entries.ts';
import { entriesIn } from '../journal/lines.ts';
import { findRun, NotFoundError, runStatus } from '../journal/read.ts';
import { stepsOf, type Step } from '../journal/steps.ts';
import { verifyFolder } from '../journal/verify.ts';
import { oneLine } from '../text.ts';
import { override } from './file.ts';
import type { Settings, Setup } from './options.ts';
import { prepare, type Past, type Task } from './prepare.ts';
import { rebuildHistory } from './transcript.ts';

/** What a task's record stores beside the desktop's options, under `loop`. */
export interface StoredLoop extends Pick<Past, 'said' | 'preamble'> {
  settings: Task['settings'];
}

interface PastRecord {
  runId: string;
  start: StartEntry;
  entries: Entry[];
}

export interface ResumeOptions extends Omit<Settings, 'workspace'> {
  /** An answer to the model's question, or a further task. */
  message?: string;
}

/** The task that goes on from `run`: its conversation, its workspace and, unless given others, its settings. */
export async function prepareResume(
  run: string,
  options: ResumeOptions = {},
  setup: Setup = {},
): Promise<Task> {
  const last = await recordOf(run);
  const { runId, start } = last;
  const { loop, ...desktop } = start.options as Settings & { loop?: StoredLoop };
  if (!loop)
    throw new UsageError(`The run ${runId} was not driven by deskhand's loop, so it has no conversation.`);
  if (runStatus(runId) === 'running') throw new UsageError(`The run ${runId} is still running.`);

  const { message, ...changes } = options;
  const open = desktop.open?.filter((target) => isStillThere(target, start.workspace));
  const settings = override({ ...desktop, ...loop.settings, open, workspace: start.workspace }, changes);
  const { toolVersion } = chooseModel(loop.settings);
  if (chooseModel(settings).toolVersion !== toolVersion)
    throw new UsageError(
      `The conversation was held with ${toolVersion}, and cannot go on with another tool version.`,
    );

  const records = await recordsUpTo(last);
  const steps = new Map(
    records.flatMap(({ entries }) => stepsOf(entries, '')).map((step) => [step.toolUseId, step]),
  );
  const { history, altered } = await rebuildHistory(records, steps);
  const lastCalls = callsIn(history.messages.findLast(({ role }) => role === 'assistant')?.content);
  const answers = last.entries.flatMap((entry) =>
    entry.type === 'note' && entry.topic === 'reply' ? [entry.text] : [],
  );
  return prepare(settings, message?.trim() ? message : undefined, setup, {
    runId,
    history,
    altered,
    said: [...loop.said, ...answers],
    preamble: loop.preamble,
    results: callsIn(history.messages.at(-1)?.content).map((call) => resultFrom(call, steps.get(call.id))),
    unknown: lastCalls.flatMap(({ id }) => {
      const step = steps.get(id);
      return step && isUncertain(step) ? [`${step.tool} ${oneLine(JSON.stringify(step.input))} (${id})`] : [];
    }),
  });
}

async function recordOf(run: string): Promise<PastRecord> {
  const folder = findRun(run);
  // An edited record could open hosts, loosen the policy or put words in the user's mouth.
  const { problem } = await verifyFolder(folder, { entriesOnly: true });
  if (problem)
    throw new EnvironmentError(
      `The journal in ${folder} is damaged, so it cannot be resumed. ${problem.message}`,
    );
  const entries = entriesIn(folder);
  const [start] = entries;
  if (start?.type !== 'start') throw new UsageError(`The journal in ${folder} has no start.`);
  return { runId: start.runId, start, entries };
}

/** Oldest first, from the record in which the history last started anew. */
async function recordsUpTo(last: PastRecord): Promise<PastRecord[]> {
  const records = [last];
  for (let { start, entries } = last; start.parent;) {
    if (entries.some((entry) => entry.type === 'message' && entry.restart)) break;
    try {
      const parent = await recordOf(start.parent);
      if (records.some(({ runId }) => runId === parent.runId)) break;
      records.unshift(parent);
      ({ start, entries } = parent);
    } catch (error) {
      if (!(error instanceof NotFoundError)) throw error;
      throw new UsageError(`The conversation began in the run ${start.parent}, which has been pruned.`);
    }
  }
  return records;
}

/** The model may have moved a file that the run opened. That must not keep it from going on. */
function isStillThere(target: string, workspace: string): boolean {
  const isFile = /[./]/.test(target) && !target.includes('://');
  return !isFile || existsSync(resolve(workspace, target.replace(/^\/workspace\//, '')));
}

/** Begun, and then cut off by a crash, an interruption or the desktop's end. */
function isUncertain({ status, decision, stop }: Step): boolean {
  const cutOff =
    status === 'error' && decision !== null && (stop?.source === 'human' || stop?.source === 'environment');
  return status === 'unknown' || cutOff;
}

/** For a process that died before it could tell the model. */
function resultFrom(call: ToolUse, step: Step | undefined): ToolResult {
  if (!step) return errorResultOf(call, HALT_TEXT);
  if (step.status === 'ok') return resultOf(call, [textBlock(step.text || 'Done.')]);
  if (step.status === 'unknown')
    return errorResultOf(call, 'The run ended during this action. Its outcome is unknown.');
  return errorResultOf(call, step.text || HALT_TEXT);
}
