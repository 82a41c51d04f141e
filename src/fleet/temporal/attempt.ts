import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, CancelledFailure, Context } from '@temporalio/activity';
import { EnvironmentError, messageOf, UsageError } from '../../errors.ts';
import { homeFolder } from '../../home.ts';
import { ifPresent } from '../../journal/disk.ts';
import { HEARTBEAT_MS } from '../../journal/owner.ts';
import type { Onlooker, Reviewer } from '../../runtime/ports.ts';
import type { Pool } from '../pool.ts';
import { Job, POLL_MS, type Result, type Ticket } from './job.ts';
import type { Offer } from './offer.ts';
import { askSubmitter, withdrawQuestions } from './questions.ts';

/** What a worker does its jobs with. */
export interface Shop {
  offer: Offer;
  pool: Pool;
  /** Must end the process at once: it was taken for dead, and another worker has its jobs. */
  superseded(): never;
}

/** What one kind of job is given. Its desktops must be started with this approver. */
export interface Bench extends Pick<Shop, 'offer' | 'pool'> {
  job: Job;
  approver: Reviewer;
  signal: AbortSignal;
}

type Work = (order: unknown, bench: Bench) => Promise<unknown>;

/** The activity. Temporal may start it again while an earlier one still works, so it first takes the job. */
export async function attempt({ id, key }: Ticket, shop: Shop, work: Work): Promise<void> {
  const context = Context.current();
  const job = new Job(id);
  if (!job.exists) {
    throw ApplicationFailure.create({
      message: `The worker does not find the job in ${homeFolder()}. DESKHAND_HOME must be one shared volume for all.`,
    });
  }
  const cancelling = new AbortController();
  const beat = setInterval(() => {
    context.heartbeat();
    // A lost connection or a worker that is shutting down cancels the activity too, and is no reason to stop.
    if (context.cancellationDetails?.cancelRequested) job.cancel();
    if (job.cancelled) cancelling.abort();
  }, POLL_MS);
  try {
    let turn = job.take();
    for (; !turn; turn = job.take()) await sleep(POLL_MS);
    try {
      if (job.read('result')) return;
      if (turn.number > 1) {
        withdrawQuestions(job);
        // The lost worker's other claims lapse within a heartbeat of this one.
        await sleep(2 * HEARTBEAT_MS);
      }
      if (job.cancelled) cancelling.abort();
      const { superseded } = turn;
      const fence = (): void => {
        if (superseded()) shop.superseded();
      };
      const approver = Object.assign(askSubmitter(job), { onlooker: recorder(job, fence) });
      const result = await resultOf(() =>
        work(job.open(key), { ...shop, job, approver, signal: cancelling.signal }),
      );
      fence();
      if (result) ifPresent(() => job.write('result', result));
    } finally {
      turn.release();
    }
  } finally {
    clearInterval(beat);
  }
  if (context.cancellationDetails?.cancelRequested) throw new CancelledFailure('The job was cancelled.');
}

/**
 * Lists each run before it acts. A worker that wakes from a long freeze looks for its successor after it has
 * recorded an action or a send and before that happens, so one of the two always sees the other.
 */
function recorder(job: Job, fence: () => void): Onlooker {
  return {
    attend(_station, { journal }) {
      job.addRun(journal.runId);
      fence();
      journal.watch(({ type }) => (type === 'intent' || type === 'network') && fence());
    },
    hear() {},
    leave() {},
  };
}

/** An error's words may quote the order, so they go to the volume too. Undefined if it never began. */
async function resultOf(work: () => Promise<unknown>): Promise<Result | undefined> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') return undefined;
    if (!(error instanceof UsageError || error instanceof EnvironmentError)) console.error(error);
    return { error: messageOf(error), usage: error instanceof UsageError };
  }
}
