import { setTimeout as sleep } from 'node:timers/promises';
import type { Stop } from '../actions/action.ts';
import type { RowReport } from '../recipes/results.ts';
import type { Row } from '../recipes/rows.ts';
import type { Setup } from '../tasks/options.ts';
import { Books, reportOf } from './books.ts';
import { Desks, type RowRunner } from './desks.ts';
import type { ReplayPlan } from './plan.ts';
import type { RowOutcome } from './row.ts';
import { isRefused } from './stopping.ts';

/** After so many in a row the fault is not in the rows, and going on would only leave more in doubt. */
const MOST_FAILURES = 5;
/** How long the rows that another replay holds are waited for. */
const OTHERS = { ms: 120_000, pollMs: 100 } as const;

export interface ReplaySummary {
  status: 'done' | 'failed' | 'stopped' | 'interrupted';
  /** Why rows were left pending. */
  stop: Stop | null;
  rows: (RowReport & Pick<RowOutcome, 'expected' | 'actual'>)[];
  workspace: string | null;
  ledger: string | null;
  results: string | null;
  /** The files of the repaired versions that are proposed. */
  proposed: string[];
}

export interface ReplayControls extends Setup {
  /** Called once with no row, then with each row as it ends. `left` counts those that are still to do. */
  onProgress?: (left: number, row?: ReplaySummary['rows'][number]) => void;
  /** Default: desktops on this machine. */
  runner?: RowRunner;
}

/** Runs the rows of a plan that are still to do, and writes the results. */
export async function replay(plan: ReplayPlan, controls: ReplayControls = {}): Promise<ReplaySummary> {
  const { onProgress, runner: given, ...setup } = controls;
  const healer = plan.options.heal && (await (await import('./heal.ts')).Healer.start(plan, setup));
  const books = new Books(plan);
  const runner = given ?? new Desks(plan, setup, healer);
  const reports = new Map<Row, ReplaySummary['rows'][number]>();
  let stop: Stop | undefined;
  try {
    await books.open();
    for (const row of plan.rows) reports.set(row, await books.standing(row));
    try {
      stop = await work(
        { books, runner, reports, onProgress, signal: setup.signal },
        plan.options.parallel ?? 1,
      );
    } finally {
      books.write([...reports.values()]);
    }
  } finally {
    await runner.close().finally(() => books.close());
  }
  const rows = [...reports.values()];
  return {
    status: rows.every(({ status }) => status === 'done')
      ? 'done'
      : setup.signal?.aborted
        ? 'interrupted'
        : isRefused(stop)
          ? 'stopped'
          : 'failed',
    stop: stop ?? null,
    rows,
    workspace: runner.workspace ?? null,
    ledger: plan.books?.ledger ?? null,
    results: plan.books?.results ?? null,
    proposed: healer?.proposed ?? [],
  };
}

interface Shift extends Pick<ReplayControls, 'onProgress' | 'signal'> {
  books: Books;
  runner: RowRunner;
  reports: Map<Row, ReplaySummary['rows'][number]>;
}

/** Returns why it ended early, if it did. */
async function work(
  { books, runner, reports, onProgress, signal }: Shift,
  lanes: number,
): Promise<Stop | undefined> {
  const having = (status: RowReport['status']): Row[] =>
    [...reports].flatMap(([row, report]) => (report.status === status ? [row] : []));
  const pending = having('pending');
  const queue = pending.values();
  let left = pending.length;
  let failures = 0;
  let stop: Stop | undefined;
  let faulted = false;

  async function one(row: Row): Promise<void> {
    const claim = await books.claim(row);
    if (!claim) return void reports.set(row, await books.standing(row));
    // If this throws, the claim stays open, and the next replay judges the row by its journal.
    const { stop: why, rejected, expected, actual, ...result } = await runner.run(row, claim.begins);
    await claim.settle(result);
    reports.set(row, { ...reportOf(row, result), expected, actual });
    if (!rejected) failures = why ? failures + 1 : 0;
    // What the policy or a person refused for one row, they would refuse for the next.
    if (isRefused(why)) stop ??= why;
    if (failures >= MOST_FAILURES)
      stop ??= { source: 'limit', reason: `${MOST_FAILURES} rows in a row were not done.` };
  }

  async function lane(): Promise<void> {
    for (const row of queue) {
      if (stop || faulted || signal?.aborted) return;
      await one(row).catch((error: unknown) => {
        faulted = true;
        if (!signal?.aborted) throw error;
      });
      onProgress?.(--left, reports.get(row));
    }
  }

  onProgress?.(left);
  const ended = await Promise.allSettled(Array.from({ length: Math.min(lanes, left) }, lane));
  for (const each of ended) if (each.status === 'rejected') throw each.reason;

  const deadline = performance.now() + OTHERS.ms;
  for (const row of having('running')) {
    while (
      reports.get(row)?.status === 'running' &&
      !stop &&
      !signal?.aborted &&
      performance.now() < deadline
    ) {
      await sleep(OTHERS.pollMs);
      reports.set(row, await books.standing(row));
    }
  }
  return stop;
}
