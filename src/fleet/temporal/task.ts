import { readFileSync, writeFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../errors.ts';
import type { RunSummary } from '../../journal/entries.ts';
import { PRIVATE_FILE } from '../../journal/disk.ts';
import { showRun } from '../../journal/read.ts';
import { mayHaveActed } from '../../recipes/evidence.ts';
import type { TaskOptions } from '../../tasks/options.ts';
import { prepareTask } from '../../tasks/prepare.ts';
import { runInPool } from '../tasks.ts';
import type { Bench } from './attempt.ts';
import { LOST } from './job.ts';
import { granted, portable, type Portable } from './offer.ts';

export interface TaskOrder {
  kind: 'task';
  /** Each example's `image` is its bytes in base64. */
  options: Portable<TaskOptions>;
}

/** `unknown`: its worker was lost after it had sent or saved something, so it was not run again. */
export type TaskOutcome = Omit<RunSummary, 'status'> & { status: RunSummary['status'] | 'unknown' };

export async function taskOrder(options: TaskOptions): Promise<TaskOrder> {
  const examples = options.examples?.map((example) => {
    try {
      return { ...example, image: readFileSync(example.image, 'base64') };
    } catch (error) {
      throw new UsageError(`Cannot read the example picture ${example.image}: ${messageOf(error)}`);
    }
  });
  return { kind: 'task', options: await portable({ ...options, examples }) };
}

export async function doTask(
  { options }: TaskOrder,
  { job, offer, pool, approver, signal }: Bench,
): Promise<TaskOutcome> {
  const runs = job.runs();
  const last = runs.at(-1);
  if (last) {
    const { runId, status, stop, text, turns, usage, costUsd, workspace, files, check, unsaved, endedAt } =
      await showRun(last);
    const summary = { runId, status, stop, text, turns, usage, costUsd, workspace, files, check, unsaved };
    // The worker was lost between the end of the run and its report.
    if (endedAt) return summary;
    // A task that adds a line to a file would add it twice, so a saved file counts as a send does.
    if (await mayHaveActed(runs, { sent: [], files: ['*'] }))
      return { ...summary, status: 'unknown', stop: { source: 'environment', reason: LOST } };
  }
  const examples = options.examples?.map((example, index) => {
    const image = job.path(`example-${index + 1}`);
    writeFileSync(image, example.image, { encoding: 'base64', mode: PRIVATE_FILE });
    return { ...example, image };
  });
  const task = await prepareTask({ ...granted(offer, options), examples }, { approver, signal });
  return runInPool(pool, task, { signal });
}
