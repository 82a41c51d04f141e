import { basename } from 'node:path';
import { findRun } from '../journal/layout.ts';
import { outlineOf } from '../journal/lines.ts';
import { type Undone, type UndoOptions, undoRun } from '../journal/undo.ts';
import { claimWorkspace } from './claim.ts';

/** Undoes a run while no desktop can write in its workspace, also from a folder around it or inside it. */
export async function undoAlone(run: string, options: UndoOptions): Promise<Undone> {
  const folder = findRun(run);
  const { workspace } = outlineOf(folder).start;
  const release = options.dryRun ? undefined : await claimWorkspace(workspace);
  try {
    return await undoRun(basename(folder), options);
  } finally {
    release?.();
  }
}
