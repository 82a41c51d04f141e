import { existsSync } from 'node:fs';
import { EnvironmentError, messageOf, UsageError } from '../errors.ts';
import type { FileChange } from './entries.ts';
import { changesOf } from './history/changes.ts';
import { type Conflict, planUndo } from './history/plan.ts';
import { checkCopies, restore } from './history/restore.ts';
import { scan } from './history/scan.ts';
import { Store } from './history/store.ts';
import { fileChanges } from './history/tree.ts';
import { findRun, runIds } from './layout.ts';
import { isUnderWay, outlineOf } from './lines.ts';
import { verifyFolder } from './verify.ts';
import { startJournal } from './write.ts';

export interface UndoOptions {
  /** What to do where someone has changed a file since. Default: `refuse` the whole undo. */
  conflicts?: 'refuse' | 'skip' | 'overwrite';
  dryRun?: boolean;
}

export interface Undone {
  /** `planned` is a dry run that would go through; `unchanged` means that there was nothing to take back. */
  status: 'undone' | 'planned' | 'unchanged' | 'refused';
  undoes: string;
  /** The undo's own record. Undoing that one brings the changes back. */
  runId: string | null;
  workspace: string;
  /** What the undo does, or would do. */
  files: FileChange[];
  /** What it leaves as it is. */
  conflicts: Conflict[];
}

/** Takes back what a run did to its workspace, as a run of its own. */
export async function undoRun(run: string, options: UndoOptions = {}): Promise<Undone> {
  const folder = findRun(run);
  // A forged first line could aim the undo at any folder.
  const { problem } = await verifyFolder(folder, { entriesOnly: true });
  if (problem) throw new EnvironmentError(`A damaged journal cannot be undone. ${problem.message}`);
  const outline = outlineOf(folder);
  const { runId: undoes, workspace, view, policyVersion } = outline.start;
  if (!existsSync(workspace))
    throw new EnvironmentError(`The run's workspace, ${workspace}, no longer exists.`);
  const store = Store.of(workspace);
  const busy = runIds(store.claims).findLast(isUnderWay);
  if (busy) throw new UsageError(`The run ${busy} is still working in ${workspace}. Undo once it has ended.`);

  const { conflicts: onConflict = 'refuse', dryRun } = options;
  const changes = await changesOf(outline);
  const { moves, conflicts } = planUndo(
    changes,
    await scan(workspace, store.newest()),
    onConflict === 'overwrite',
  );
  const result = { undoes, runId: null, workspace, files: fileChanges(moves), conflicts };
  if (conflicts.length > 0 && onConflict === 'refuse') return { status: 'refused', ...result };
  if (moves.length === 0) return { status: 'unchanged', ...result };
  await checkCopies(store, moves);
  if (dryRun) return { status: 'planned', ...result };

  const task = `Undo ${undoes}`;
  const journal = await startJournal({
    surface: 'undo',
    task,
    undoes,
    workspace,
    view,
    policyVersion,
    options: { conflicts: onConflict },
  });
  // The commit also waits until the copies of all that will be overwritten are on disk.
  const left = conflicts.map(({ path, reason }) => `\nLeft ${path}: ${reason}.`).join('');
  await journal.commit({ type: 'note', topic: 'undo', text: `Taking back the changes of ${undoes}.${left}` });
  try {
    await restore(workspace, store, moves);
  } catch (cause) {
    await journal.end({
      status: 'failed',
      stop: { source: 'environment', reason: messageOf(cause) },
      text: '',
    });
    throw new EnvironmentError(
      `${messageOf(cause)}\nThe undo stopped part-way. Mend that and run it again, or take it back with "deskhand runs undo ${journal.runId}".`,
      { cause },
    );
  }
  await journal.end({ status: 'done', stop: null, text: '' });
  return { status: 'undone', ...result, runId: journal.runId };
}
