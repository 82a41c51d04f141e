import { fileURLToPath } from 'node:url';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { createPool } from '../pool.ts';
import { attempt, type Bench, type Shop } from './attempt.ts';
import { connecting, unreachable, type Meeting } from './connection.ts';
import type { Ticket } from './job.ts';
import { RowDesks } from './row-desks.ts';
import type { RowOrder } from './rows.ts';
import { doTask, type TaskOrder } from './task.ts';

export interface WorkerOptions extends Meeting, Pick<Shop, 'offer' | 'superseded'> {
  /** The most desktops at once. */
  desktops?: number;
  /** After it fires no job is taken, and those under way are finished. */
  signal: AbortSignal;
  onReady(desktops: number, queue: string): void;
}

/** Takes jobs from Temporal until it is told to stop. */
export async function runWorker(options: WorkerOptions): Promise<void> {
  const { signal } = options;
  const settings = connecting(options);
  // Signals are the command's to handle.
  Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
  const fail = (error: unknown): never => {
    throw unreachable(settings, error);
  };
  const connection = await NativeConnection.connect(settings.connection).catch(fail);
  const pool = createPool({ most: options.desktops });
  const desks = new RowDesks(pool);
  const work = (given: unknown, bench: Bench): Promise<unknown> => {
    const order = given as TaskOrder | RowOrder;
    return order.kind === 'task' ? doTask(order, bench) : desks.doRow(order, bench);
  };
  try {
    const worker = await Worker.create({
      ...settings,
      connection,
      workflowsPath: fileURLToPath(new URL('../../../dist/fleet/temporal/workflow.js', import.meta.url)),
      activities: { attempt: (ticket: Ticket) => attempt(ticket, { ...options, pool }, work) },
      // Jobs that this machine has no place for stay in the queue, for other workers.
      maxConcurrentActivityTaskExecutions: pool.most,
      maxConcurrentActivityTaskPolls: Math.min(pool.most, 2),
      // A cancellation arrives with the answer to a heartbeat.
      maxHeartbeatThrottleInterval: '1 second',
      // The workflow is one line, so there is nothing to cache, and no step then waits for a lost worker's cache.
      maxCachedWorkflows: 0,
    }).catch(fail);
    const running = worker.run();
    // It throws for a worker that has already failed.
    const shutDown = (): void => {
      if (worker.getState() === 'RUNNING') worker.shutdown();
    };
    if (signal.aborted) shutDown();
    else options.onReady(pool.most, settings.taskQueue);
    signal.addEventListener('abort', shutDown, { once: true });
    await running.catch(fail);
  } finally {
    desks.close();
    await pool.close();
    await connection.close();
  }
}
