import type { RunSummary } from '../journal/entries.ts';
import { startWorkstation } from '../runtime.ts';
import type { Controls, Setup, TaskOptions } from './options.ts';
import { prepareTask, type Task } from './prepare.ts';
import { prepareResume, type ResumeOptions } from './resume.ts';
import { runOn } from './run-on.ts';

/** Runs a task on a desktop of its own. Throws only for what keeps it from starting. */
export async function runTask(options: TaskOptions, given: Setup & Controls = {}): Promise<RunSummary> {
  return runAlone(await prepareTask(options, given), given);
}

/** Goes on with a run's conversation, as a new record on a new desktop. */
export async function resumeTask(
  run: string,
  options: ResumeOptions = {},
  given: Setup & Controls = {},
): Promise<RunSummary> {
  return runAlone(await prepareResume(run, options, given), given);
}

async function runAlone(task: Task, controls: Controls): Promise<RunSummary> {
  const station = await startWorkstation(task.desktop, task.driver);
  try {
    return await runOn(station, task, controls);
  } finally {
    await station.close();
  }
}
