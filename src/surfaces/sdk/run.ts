import type { RunSummary } from '../../journal/entries.ts';
import type { Controls, Setup, TaskOptions } from '../../tasks/options.ts';
import type { ResumeOptions } from '../../tasks/resume.ts';
import { resumeTask, runTask } from '../../tasks/run.ts';

type Live = Setup & Controls;

export type RunOptions = TaskOptions & Live;

/** Has the model do a task on a desktop of its own. Rejects only for what keeps the run from starting. */
export function run(options: RunOptions): Promise<RunSummary> {
  return runTask(...split(options));
}

/** Goes on with a run's conversation, as a new record with the same workspace and settings. */
export function resume(runId: string, options: ResumeOptions & Live = {}): Promise<RunSummary> {
  return resumeTask(runId, ...split(options));
}

/** Parts the plain data, which the journal stores, from the callbacks and credentials, which it must not. */
function split<Options extends Live>(options: Options): [Omit<Options, keyof Live>, Live] {
  const { approver, customTools, secretValues, clientOptions, onEvent, signal, stop, answer, ...data } =
    options;
  return [data, { approver, customTools, secretValues, clientOptions, onEvent, signal, stop, answer }];
}
