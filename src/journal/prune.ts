import { renameSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ifPresent, makePrivateFolder, namesIn, pacer } from './disk.ts';
import { Ledger } from './history/ledger.ts';
import { historyFolder, Store } from './history/store.ts';
import { sweep } from './history/sweep.ts';
import { JOURNAL_FILE, OWNER_FILE, PICTURES, runFolder, runIds, stagingFolder } from './layout.ts';
import { isUnderWay, lastSignOfLife, type Outline, outlineIfSound } from './lines.ts';
import { isHeld, lastTouched } from './owner.ts';
import type { Retention } from './retention.ts';

export interface PruneOptions extends Retention {
  dryRun?: boolean;
  /** A run to keep in any case. */
  spare?: string;
}

export interface Pruned {
  dryRun: boolean;
  /** `bytes` counts the run's folder and the workspace history that only it still needed. */
  removed: { runId: string; bytes: number }[];
  /** Runs that are past the limit but stay. */
  kept: { runId: string; reason: string }[];
  freedBytes: number;
  remainingBytes: number;
}

interface Candidate {
  runId: string;
  outline: Outline | undefined;
  ledger: Ledger | undefined;
  bytes: number;
  /** The remaining runs that go on from this one. */
  children: Set<string>;
}

/** A run that has just made its folder has not yet written its owner file. */
const STAGING_GRACE_MS = 60_000;

/** Removes runs, oldest first. Workspaces are never touched. */
export async function pruneRuns(options: PruneOptions): Promise<Pruned> {
  const pruned = choose(await survey(), options);
  if (pruned.dryRun) return pruned;
  makePrivateFolder(stagingFolder());
  // Children come before their parents here, so a prune that is cut short leaves no run without its parent.
  for (const { runId } of pruned.removed) {
    const staged = join(stagingFolder(), runId);
    ifPresent(() => renameSync(runFolder(runId), staged));
    await rm(staged, { recursive: true, force: true });
  }
  for (const runId of runIds(stagingFolder())) {
    const staged = join(stagingFolder(), runId);
    const abandoned =
      Date.now() - lastTouched(staged) > STAGING_GRACE_MS && !isHeld(join(staged, OWNER_FILE));
    if (abandoned) await rm(staged, { recursive: true, force: true });
  }
  for (const name of namesIn(historyFolder())) await sweep(new Store(join(historyFolder(), name)));
  return pruned;
}

async function survey(): Promise<{ runs: Map<string, Candidate>; total: number }> {
  const runs = new Map<string, Candidate>();
  const ledgers = new Map<string, Ledger>();
  const pace = pacer();
  let total = 0;
  for (const runId of runIds()) {
    const outline = outlineIfSound(runId);
    let ledger: Ledger | undefined;
    if (outline) {
      const { workspace } = outline.start;
      ledger = ledgers.get(workspace) ?? new Ledger(Store.of(workspace));
      ledgers.set(workspace, ledger);
      ledger.count(outline, 1);
    }
    const bytes = sizeOf(runFolder(runId));
    runs.set(runId, { runId, outline, ledger, bytes, children: new Set() });
    total += bytes;
    await pace();
  }
  for (const { runId, outline } of runs.values()) runs.get(outline?.start.parent ?? '')?.children.add(runId);
  for (const ledger of ledgers.values()) total += ledger.bytes;
  return { runs, total };
}

function choose(
  { runs, total }: { runs: Map<string, Candidate>; total: number },
  { olderThanMs = Infinity, maxBytes = Infinity, dryRun = false, spare }: PruneOptions,
): Pruned {
  const pruned: Pruned = { dryRun, removed: [], kept: [], freedBytes: 0, remainingBytes: total };
  const cutOff = Date.now() - olderThanMs;
  const waiting = new Set<Candidate>();
  const isDue = ({ runId, outline }: Candidate): boolean =>
    pruned.remainingBytes > maxBytes ||
    (outline?.end ? Date.parse(outline.end.time) : Math.floor(lastSignOfLife(runFolder(runId)))) <= cutOff;

  function remove(run: Candidate): Candidate | undefined {
    const { runId, outline, ledger } = run;
    const history = ledger?.bytes ?? 0;
    if (outline) ledger?.count(outline, -1);
    const bytes = run.bytes + history - (ledger?.bytes ?? 0);
    pruned.removed.push({ runId, bytes });
    pruned.freedBytes += bytes;
    pruned.remainingBytes -= bytes;
    const parent = runs.get(outline?.start.parent ?? '');
    parent?.children.delete(runId);
    return parent?.children.size === 0 && waiting.delete(parent) && isDue(parent) ? parent : undefined;
  }

  for (const run of runs.values()) {
    if (run.runId === spare || !isDue(run)) continue;
    if (isUnderWay(run.runId)) pruned.kept.push({ runId: run.runId, reason: 'it is running' });
    else if (run.children.size > 0) waiting.add(run);
    else for (let next: Candidate | undefined = run; next;) next = remove(next);
  }
  for (const { runId, children } of waiting) {
    pruned.kept.push({ runId, reason: `${[...children].at(-1)} goes on from it` });
  }
  return pruned;
}

function sizeOf(folder: string): number {
  return [JOURNAL_FILE, ...namesIn(join(folder, PICTURES)).map((name) => join(PICTURES, name))].reduce(
    (sum, path) => sum + (statSync(join(folder, path), { throwIfNoEntry: false })?.size ?? 0),
    0,
  );
}
