import type { Ending, Entry, Event, FileChange, RunSummary, StartEntry, Totals } from './entries.ts';

export function noTotals(): Totals {
  const usage = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };
  return { steps: 0, turns: 0, usage, costUsd: 0 };
}

/** Adds the entry to `totals`, and returns them. */
export function count(totals: Totals, entry: Entry | Event): Totals {
  if (entry.type === 'intent') totals.steps++;
  if (entry.type === 'turn') {
    totals.turns++;
    for (const kind of Object.keys(totals.usage) as (keyof Totals['usage'])[]) {
      totals.usage[kind] += entry.usage[kind];
    }
    totals.costUsd =
      totals.costUsd === null || entry.costUsd === null ? null : totals.costUsd + entry.costUsd;
  }
  return totals;
}

export function summaryOf(
  { runId, workspace }: StartEntry,
  { status, stop, text, check, unsaved }: Omit<Ending, 'status'> & Pick<RunSummary, 'status'>,
  { turns, usage, costUsd }: Totals,
  files: FileChange[],
): RunSummary {
  return {
    runId,
    status,
    stop,
    text,
    turns,
    usage,
    costUsd: costUsd === null ? null : Number(costUsd.toFixed(8)),
    workspace,
    files,
    ...(check && { check }),
    ...(unsaved && { unsaved }),
  };
}
