import { setMaxListeners } from 'node:events';
import { EnvironmentError, messageOf, UsageError } from '../../errors.ts';
import { Admission } from '../../fleet/admission.ts';
import { createPool } from '../../fleet/pool.ts';
import { predecessors, runInPool } from '../../fleet/tasks.ts';
import type { Submitter } from '../../fleet/temporal/submit.ts';
import { taskOrder, type TaskOutcome } from '../../fleet/temporal/task.ts';
import type { Approver } from '../../gate/ports.ts';
import type { Reviewer } from '../../runtime/ports.ts';
import { Board } from '../../service/board.ts';
import { follow } from '../../service/follow.ts';
import type { TaskOptions } from '../../tasks/options.ts';
import { prepareTask } from '../../tasks/prepare.ts';
import { oneLine, plain } from '../../text.ts';
import { approverFor } from './desktop-flags.ts';
import { EXIT } from './failure.ts';
import { describeResult } from './run-result.ts';
import { liveView } from './run-view.ts';
import type { RunFlags } from './run.ts';
import { submitterFor } from './temporal-flags.ts';

export interface Named {
  /** Absent for a lone task, whose output is as that of any `run`. */
  taskFile?: string;
  options: TaskOptions;
}

/** Checks a task, and returns the way to run it. */
type Runner = (task: Named, approver: Reviewer | undefined) => Promise<() => Promise<TaskOutcome>>;

/** Each job that has been handed over is watched on the shared volume. */
const MOST_SUBMITTED = 1000;

/** From the least to the most in need of attention. */
const STATUSES = [EXIT.done, EXIT.stopped, EXIT.failed, EXIT.usage, EXIT.interrupted];

/** Runs tasks side by side, here or on workers. Every one is checked before any starts. */
export async function runMany(tasks: Named[], flags: RunFlags, signal: AbortSignal): Promise<void> {
  setMaxListeners(0, signal);
  const approver = await approverFor(flags);
  const submitter = await submitterFor(flags);
  const pool = createPool({ most: flags.parallel, warm: 0 });
  const runner: Runner = submitter
    ? remote(submitter, flags, signal)
    : async ({ options }, approver) => {
        const task = await prepareTask(options, { approver, signal });
        return () => runInPool(pool, task, { signal });
      };
  try {
    const starts: (() => Promise<TaskOutcome>)[] = [];
    for (const task of tasks)
      starts.push(await named(task, runner(task, approver && naming(task, approver))));
    const statuses: Promise<number>[] = [];
    for (const [index, earlier] of predecessors(tasks.map(({ options }) => options)).entries()) {
      const [task, start] = [tasks[index] as Named, starts[index] as () => Promise<TaskOutcome>];
      const last = tasks[earlier.at(-1) ?? -1]?.taskFile;
      if (last)
        say(`${task.taskFile} waits for ${last}, with which it shares a workspace, profile or display.`);
      const turn = Promise.all(earlier.flatMap((at) => statuses[at] ?? []));
      statuses.push(
        turn.then(start).then(
          (outcome) => print(task, outcome, flags),
          (error: unknown) => printFailure(task, error, flags),
        ),
      );
    }
    const all = await Promise.all(statuses);
    if (tasks.length > 1)
      say(`${all.filter((status) => status === EXIT.done).length} of ${all.length} tasks are done.`);
    process.exitCode = STATUSES.findLast((status) => all.includes(status));
  } finally {
    await Promise.all([pool.close(), submitter?.close()]);
  }
}

function remote(submitter: Submitter, flags: RunFlags, signal: AbortSignal): Runner {
  const admission = new Admission({ most: flags.parallel ?? MOST_SUBMITTED, freeMemory: () => Infinity });
  return async ({ taskFile, options }, approver) => {
    const order = await taskOrder(options);
    const shown = !taskFile && (!flags.json || process.stderr.isTTY);
    return async () => {
      const views: Promise<void>[] = [];
      const onRun = shown ? (runId: string): void => void views.push(show(runId)) : undefined;
      const leave = await admission.enter(signal);
      const outcome = await submitter.submit(order, { approver, signal, onRun }).finally(leave);
      await Promise.all(views);
      return outcome as TaskOutcome;
    };
  };
}

/** A worker's run, from its journal on the shared volume. */
async function show(runId: string): Promise<void> {
  const view = liveView(process.stderr);
  try {
    for await (const events of follow(new Board(), runId, 0, new AbortController().signal))
      events.forEach(view);
  } catch (error) {
    say(`the run ${runId} cannot be followed: ${messageOf(error)}`);
  }
}

function say(text: string): void {
  console.error(`deskhand: ${plain(text)}`);
}

/** With several tasks at work, a question has to say whose it is. */
function naming({ taskFile }: Named, approver: Reviewer): Reviewer {
  if (!taskFile) return approver;
  const ask: Approver = (question, signal) =>
    approver({ ...question, action: `${oneLine(taskFile)}: ${question.action}` }, signal);
  return Object.assign(ask, { onlooker: approver.onlooker });
}

function named<T>({ taskFile }: Named, checking: Promise<T>): Promise<T> {
  return checking.catch((error: unknown) => {
    throw taskFile && error instanceof UsageError ? new UsageError(`${taskFile}: ${error.message}`) : error;
  });
}

function print({ taskFile }: Named, outcome: TaskOutcome, { json }: RunFlags): number {
  const status = outcome.status === 'unknown' || outcome.status === 'running' ? 'failed' : outcome.status;
  const heading = taskFile ? `\n== ${oneLine(taskFile)}\n` : '';
  console.log(
    json ? JSON.stringify({ taskFile, ...outcome }) : heading + describeResult(outcome, process.stdout),
  );
  return EXIT[status];
}

/** A task that never got a desktop has no run. The others go on. */
function printFailure({ taskFile }: Named, error: unknown, { json }: RunFlags): number {
  if (!taskFile) throw error;
  const interrupted = error instanceof Error && error.name === 'AbortError';
  if (!interrupted && !(error instanceof UsageError || error instanceof EnvironmentError))
    console.error(error);
  const source = interrupted ? 'human' : error instanceof UsageError ? 'invalid_input' : 'environment';
  const reason = interrupted ? 'Interrupted before it began.' : messageOf(error);
  const status = interrupted ? 'interrupted' : 'failed';
  console.log(
    json
      ? JSON.stringify({ taskFile, runId: null, status, stop: { source, reason } })
      : `\n== ${oneLine(taskFile)}\nNot run: ${plain(reason)}`,
  );
  return error instanceof UsageError ? EXIT.usage : EXIT[status];
}
