import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { pacer } from './disk.ts';
import type { RunSummary, StartEntry } from './entries.ts';
import { idPrefixAt, runFolder, runIds } from './layout.ts';
import { outlineIfSound } from './lines.ts';

/** What a journal's two ends say. The totals are null until a run is sealed, and all is for a damaged one. */
export interface RunRow {
  runId: string;
  status: RunSummary['status'] | 'damaged';
  surface: StartEntry['surface'] | null;
  task: string | null;
  workspace: string | null;
  parent: string | null;
  startedAt: string | null;
  endedAt: string | null;
  steps: number | null;
  costUsd: number | null;
  changedFiles: number | null;
}

export interface RunFilter {
  status?: RunRow['status'];
  surface?: StartEntry['surface'];
  workspace?: string;
  /** Runs that began at this time or later. */
  since?: Date;
  /** Text in the task, in any letter case. */
  search?: string;
  /** Runs older than the one with this id: the next page. */
  before?: string;
  limit?: number;
}

/** Newest first. It stops reading at `limit`. */
export async function listRuns(filter: RunFilter = {}): Promise<RunRow[]> {
  const { status, surface, before, limit = Infinity } = filter;
  const since = filter.since ? idPrefixAt(filter.since) : '';
  const workspace = filter.workspace && resolve(filter.workspace);
  const search = filter.search?.toLowerCase();
  const rows: RunRow[] = [];
  const pace = pacer();
  for (const runId of runIds().reverse()) {
    if (rows.length >= limit || runId < since) break;
    if (before && runId >= before) continue;
    const row = rowOf(runId);
    const matches =
      (!status || row.status === status) &&
      (!surface || row.surface === surface) &&
      (!workspace || row.workspace === workspace) &&
      (!search || row.task?.toLowerCase().includes(search));
    // A run that was pruned a moment ago is not damaged.
    if (matches && (row.status !== 'damaged' || existsSync(runFolder(runId)))) rows.push(row);
    await pace();
  }
  return rows;
}

function rowOf(runId: string): RunRow {
  const { start, end, status } = outlineIfSound(runId) ?? {};
  return {
    runId,
    status: status ?? 'damaged',
    surface: start?.surface ?? null,
    task: start?.task ?? null,
    workspace: start?.workspace ?? null,
    parent: start?.parent ?? null,
    startedAt: start?.time ?? null,
    endedAt: end?.time ?? null,
    steps: end?.totals?.steps ?? null,
    costUsd: end?.totals?.costUsd ?? null,
    changedFiles: end?.files?.length ?? null,
  };
}
