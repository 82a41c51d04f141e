import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { makePrivateFolder, syncPaths } from './disk.ts';
import { JOURNAL_FORMAT, type StartEntry } from './entries.ts';
import { requireCopyable } from './history/limit.ts';
import { scan } from './history/scan.ts';
import { Store } from './history/store.ts';
import { fingerprint, signingKey } from './keys.ts';
import { HEAD_FILE, newRunId, OWNER_FILE, PICTURES, runFolder, runsFolder, stagingFolder } from './layout.ts';
import { Log } from './log.ts';
import { cannotWrite, OpenJournal } from './open-journal.ts';
import { hold } from './owner.ts';
import type { Journal } from './ports.ts';
import { retentionSetting } from './retention.ts';

/** Takes a snapshot of the workspace, then opens a new run's journal with its first entry. */
export async function startJournal({
  runId = newRunId(new Date()),
  ...start
}: Omit<StartEntry, 'type' | 'format' | 'runId'> & { runId?: string }): Promise<Journal> {
  const retention = retentionSetting();
  const staged = join(stagingFolder(), runId);
  const folder = runFolder(runId);
  const store = Store.of(start.workspace);
  let release: (() => void) | undefined;
  let log: Log | undefined;
  try {
    // A first look that reads no file, so that a whole home folder is refused before any of it is copied.
    if (!store.newestId())
      requireCopyable(start.workspace, await scan(start.workspace, new Map(), async () => ''));
    makePrivateFolder(runsFolder());
    makePrivateFolder(join(staged, PICTURES));
    release = hold(join(staged, OWNER_FILE));
    const key = signingKey();
    await store.claim(runId);
    // An undo may be what removes a file that is too large.
    const before = await store.take(start.workspace, { whole: start.surface !== 'undo' });
    log = new Log(staged, runId, key);
    const first = log.write<StartEntry>({
      type: 'start',
      format: JOURNAL_FORMAT,
      runId,
      ...start,
      snapshot: before.note,
      key: fingerprint(key),
    });
    renameSync(staged, folder);
    // This goes on while the desktop starts. The first commit waits for it.
    const durable = Promise.all([before.durable, syncPaths([join(folder, HEAD_FILE), folder, runsFolder()])]);
    return new OpenJournal({
      start: first,
      folder,
      log,
      release,
      store,
      before: before.tree,
      durable,
      retention,
    });
  } catch (error) {
    await log?.close();
    if (release) {
      release();
      rmSync(staged, { recursive: true, force: true });
      // Half a copy of a large workspace may be what filled the disk. If this fails too, a prune does it.
      await import('./history/sweep.ts').then(({ sweep }) => sweep(store)).catch(() => {});
    }
    throw error instanceof UsageError ? error : cannotWrite(folder, error);
  }
}
