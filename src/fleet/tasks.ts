import { existsSync, realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { RunSummary } from '../journal/entries.ts';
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

/** A folder, and then each one around it. */
function lineage(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...lineage(dirname(folder))];
}

/** For each task, the earlier ones that must end first: they write its workspace, or hold its profile or display. */
export function predecessors(tasks: readonly DesktopOptions[]): number[][] {
  const holder = new Map<string, number>();
  const inside = new Map<string, number[]>();
  return tasks.map(({ workspace, profile, display }, index) => {
    const [folder, ...around] = workspace && existsSync(workspace) ? lineage(realpathSync(workspace)) : [];
    const held = [folder, profile && `profile ${profile}`, display].flatMap((name) => name || []);
    const earlier = [...held, ...around].flatMap((name) => holder.get(name) ?? []);
    for (const name of held) holder.set(name, index);
    for (const name of around)
      inside
        .set(name, inside.get(name) ?? [])
        .get(name)
        ?.push(index);
    const within = (folder && inside.get(folder)?.splice(0)) || [];
    return [...earlier, ...within].sort((one, other) => one - other);
  });
}
