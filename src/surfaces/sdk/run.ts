import { z } from 'zod';
import type { RunSummary } from '../../journal/entries.ts';
import type { Controls, Setup, TaskOptions } from '../../tasks/options.ts';
import type { ResumeOptions } from '../../tasks/resume.ts';
import { resumeTask, runTask } from '../../tasks/run.ts';
import { briefSchema, checked, desktopSchema, loopSchema } from '../../tasks/schema.ts';

const settingsSchema = desktopSchema.extend(loopSchema.shape);

type Live = Setup & Controls;

export type RunOptions = TaskOptions & Live;

/** Has the model do a task on a desktop of its own. Rejects only for what keeps the run from starting. */
export async function run(options: RunOptions): Promise<RunSummary> {
  const [data, live] = split(options);
  checked(settingsSchema.extend(briefSchema.shape), data);
  return runTask(data, live);
}

/** Goes on with a run's conversation, as a new record with the same workspace and settings. */
export async function resume(runId: string, options: ResumeOptions & Live = {}): Promise<RunSummary> {
  const [data, live] = split(options);
  checked(settingsSchema.omit({ workspace: true }).extend({ message: z.string().optional() }), data);
  return resumeTask(runId, data, live);
}

/** Parts the plain data, which the journal stores, from the callbacks and credentials, which it must not. */
function split<Options extends Live>(options: Options): [Omit<Options, keyof Live>, Live] {
  const { approver, customTools, secretValues, clientOptions, onEvent, signal, stop, answer, ...data } =
    options;
  return [data, { approver, customTools, secretValues, clientOptions, onEvent, signal, stop, answer }];
}
