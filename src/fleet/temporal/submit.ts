import { once, setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection, WorkflowFailedError, WorkflowNotFoundError } from '@temporalio/client';
import { EnvironmentError, messageOf, UsageError } from '../../errors.ts';
import type { Approver } from '../../gate/ports.ts';
import { connecting, unreachable, type Meeting } from './connection.ts';
import { Job, POLL_MS, type Result } from './job.ts';
import { Questions } from './questions.ts';
import type { deskhandJob } from './workflow.ts';

const ACTIVITY_QUEUE = 2;
const CONNECT_LIMIT_MS = 5000;
const CALL_LIMIT_MS = 10_000;
const RECONNECT_MS = 1000;

export interface Watch {
  /** Default: every question is answered no. */
  approver?: Approver;
  /** Cancels the job. */
  signal: AbortSignal;
  /** Called with each run that a worker begins for the job. A row's run waits for it before it acts. */
  onRun?: (runId: string) => void | Promise<void>;
}

export interface Submitter {
  /** False if no worker has asked for work of late. */
  readonly staffed: boolean;
  /** Resolves with what the worker made of `order`. Throws the signal's reason if it was cancelled unbegun. */
  submit(order: unknown, watch: Watch): Promise<unknown>;
  close(): Promise<void>;
}

const nobody: Approver = () => Promise.reject(new Error('no one is there to approve it.'));

export async function connectSubmitter(meeting: Meeting): Promise<Submitter> {
  const settings = connecting(meeting);
  const { namespace, taskQueue } = settings;
  const connection = Connection.lazy({ ...settings.connection, connectTimeout: CONNECT_LIMIT_MS });
  const soon = <T>(call: () => Promise<T>): Promise<T> =>
    connection.withDeadline(Date.now() + CALL_LIMIT_MS, call);
  const queue = { namespace, taskQueue: { name: taskQueue }, taskQueueType: ACTIVITY_QUEUE };
  const { pollers } = await connection
    .ensureConnected()
    .then(() => soon(() => connection.workflowService.describeTaskQueue(queue)))
    .catch(async (error: unknown) => {
      await connection.close();
      throw unreachable(settings, error);
    });
  const { workflow } = new Client({ connection, namespace });
  Job.sweep();

  async function submit(order: unknown, { approver = nobody, signal, onRun }: Watch): Promise<unknown> {
    signal.throwIfAborted();
    setMaxListeners(0, signal);
    const { job, ticket, remove } = Job.create(order);
    const handle = workflow.getHandle(`deskhand-${job.id}`);
    const ended = new AbortController();
    const told = new Map<string, Promise<void>>();
    let fault: unknown;
    const enter = async (runId: string): Promise<void> => {
      await onRun?.(runId);
      job.write(`entered-${runId}`, true);
    };
    const giveUp = (error: unknown): void => {
      fault ??= error;
      ended.abort();
    };
    const questions = new Questions(job, approver, giveUp);
    const look = (): void => {
      try {
        for (const runId of job.runs()) if (!told.has(runId)) told.set(runId, enter(runId).catch(giveUp));
        questions.look();
        // The volume tells of the end even while Temporal is away, or has no worker to pass a cancellation to.
        if (job.read('result') || (job.cancelled && !job.inHand)) ended.abort();
      } catch (error) {
        giveUp(new EnvironmentError(`Cannot read the job on the shared volume: ${messageOf(error)}`));
      }
    };
    const looking = setInterval(look, POLL_MS);
    let cancelled: Promise<unknown> | undefined;
    const cancel = (): void => {
      job.cancel();
      cancelled = soon(() => handle.cancel()).catch(() => {});
    };
    try {
      const { workflowId } = handle;
      signal.addEventListener('abort', cancel, { signal: ended.signal });
      let refusal: unknown;
      await connection
        .withAbortSignal(ended.signal, () =>
          soon(() =>
            workflow.start<typeof deskhandJob>('deskhandJob', { taskQueue, workflowId, args: [ticket] }),
          ),
        )
        .catch(async (error: unknown) => {
          // Only the answer may have been lost. A worker that has the job after all must say what it did.
          refusal = unreachable(settings, error);
          job.cancel();
          if (!ended.signal.aborted) await once(ended.signal, 'abort');
        });
      // A cancellation that came before the workflow had started found nothing to cancel.
      if (signal.aborted && !refusal) cancel();
      const failure = await closed(
        () => connection.withAbortSignal(ended.signal, () => handle.result()),
        ended.signal,
      );
      look();
      await Promise.all(told.values());
      if (fault) throw fault;
      const result = job.read('result') as Result | undefined;
      if (result && 'value' in result) return result.value;
      if (result) throw new (result.usage ? UsageError : EnvironmentError)(result.error);
      signal.throwIfAborted();
      if (refusal) throw refusal;
      const runs = job.runs().map((runId) => ` See "deskhand runs show ${runId}".`);
      throw new EnvironmentError(`Temporal ended the job ${workflowId}: ${failure}${runs.at(-1) ?? ''}`);
    } finally {
      clearInterval(looking);
      ended.abort();
      questions.close();
      remove();
      await cancelled;
    }
  }

  return { staffed: pollers.length > 0, submit, close: () => connection.close() };
}

/** Waits until the workflow has closed, through any outage of the server, and says how it did. */
async function closed(result: () => Promise<unknown>, until: AbortSignal): Promise<string> {
  while (!until.aborted) {
    try {
      await result();
      break;
    } catch (error) {
      if (error instanceof WorkflowFailedError) return innermost(error).message;
      if (error instanceof WorkflowNotFoundError) return 'the server no longer knows it.';
      await sleep(RECONNECT_MS, undefined, { signal: until }).catch(() => {});
    }
  }
  return 'it was cancelled.';
}

function innermost(error: Error): Error {
  return error.cause instanceof Error ? innermost(error.cause) : error;
}
