import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { JOURNAL_FILE } from '../journal/layout.ts';
import { findRun, readEntries, runStatus } from '../journal/read.ts';
import type { RunEvent } from '../tasks/options.ts';
import type { Board } from './board.ts';

/** Nothing announces that another process has died, so its run is looked at this often. */
const POLL_MS = 250;

/** A run's entries from `seq` on, each once and in order, until it is over. Yields what is ready together. */
export async function* follow(
  board: Board,
  runId: string,
  seq: number,
  signal: AbortSignal,
): AsyncGenerator<RunEvent[]> {
  const unsent = (events: RunEvent[]): RunEvent[] =>
    events.filter((event) => {
      if (event.type === 'delta') return true;
      if (event.seq < seq) return false;
      seq = event.seq + 1;
      return true;
    });

  // Listening and reading are one synchronous step, so that no entry falls between them.
  const live = board.events(runId, signal);
  if (live) {
    try {
      yield unsent(readEntries(runId, seq));
      for await (const events of live) yield unsent(events);
    } finally {
      await live.return?.();
    }
    return;
  }

  const file = join(findRun(runId), JOURNAL_FILE);
  for (let known = -1; ; await sleep(POLL_MS, undefined, { signal })) {
    const running = runStatus(runId) === 'running';
    const { size } = statSync(file);
    if (size !== known) yield unsent(readEntries(runId, seq));
    known = size;
    if (!running) return;
  }
}
