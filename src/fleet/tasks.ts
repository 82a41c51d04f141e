import { existsSync, realpathSync } from 'node:fs';
import type { RunSummary } from '../journal/entries.ts';
import { overlap } from '../runtime/claim.ts';
import type { DesktopOptions } from '../runtime/options.ts';
import type { Controls } from '../tasks/options.ts';
import type { Task } from '../tasks/prepare.ts';
import { runOn } from '../tasks/run-on.ts';
import type { Pool } from './pool.ts';

/** Runs a task on a desktop of its own, once the pool has a place for it. */
export async function runInPool(pool: Pool, task: Task, controls: Controls): Promise<RunSummary> {
  const station = await pool.start(task.desktop, task.driver);
  try {
    return await runOn(station, task, controls);
  } finally {
    await station.close();
  }
}

/** For each task, the earlier ones that it cannot run beside: they write its workspace, or hold its profile or display. */
export function predecessors(tasks: readonly DesktopOptions[]): number[][] {
  const real = tasks.map(({ workspace }) =>
    workspace && existsSync(workspace) ? realpathSync(workspace) : undefined,
  );
  const clash = (one: number, other: number): boolean => {
    const [first, second] = [real[one], real[other]];
    const same = (name: 'profile' | 'display'): boolean =>
      !!tasks[one]?.[name] && tasks[one][name] === tasks[other]?.[name];
    return (!!first && !!second && overlap(first, second)) || same('profile') || same('display');
  };
  return tasks.map((_, index) => [...Array(index).keys()].filter((earlier) => clash(earlier, index)));
}
