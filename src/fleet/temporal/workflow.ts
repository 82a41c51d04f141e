import { ActivityCancellationType, proxyActivities } from '@temporalio/workflow';
import type { Ticket } from './job.ts';

// Temporal bundles this file by itself, so it imports only types from deskhand.

const { attempt } = proxyActivities<{ attempt: (ticket: Ticket) => Promise<void> }>({
  startToCloseTimeout: '30 days',
  // A worker that is only slow loses nothing by this: the next attempt waits for it.
  heartbeatTimeout: '10 seconds',
  // Each attempt reads the record first, and does the work again only where that is safe.
  retry: { initialInterval: '1 second', maximumInterval: '5 seconds', maximumAttempts: 10 },
  cancellationType: ActivityCancellationType.WAIT_CANCELLATION_COMPLETED,
  // Otherwise the worker that ran this line would keep the job, however busy it is.
  allowEagerDispatch: false,
});

/** One job. What it is and what came of it are on the shared volume, and never in the history. */
export function deskhandJob(ticket: Ticket): Promise<void> {
  return attempt(ticket);
}
