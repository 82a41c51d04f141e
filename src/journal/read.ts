import { readFileSync } from 'node:fs';
import type { Picture } from '../actions/action.ts';
import { EnvironmentError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { ifPresent, sha256 } from './disk.ts';
import type { Entry, FileChange, RunSummary, SnapshotNote, StartEntry } from './entries.ts';
import { changesOf } from './history/changes.ts';
import { fileChanges } from './history/tree.ts';
import { findRun, NotFoundError } from './layout.ts';
import { entriesIn, type Outline, outlineOf } from './lines.ts';
import { pictureFile, type Step, stepsOf } from './steps.ts';
import { count, noTotals, summaryOf } from './summary.ts';

export { findRun, NotFoundError } from './layout.ts';
export type { Step } from './steps.ts';

// Throughout, `run` is what `findRun` takes: an id, a unique part of one, or `last`.

/** What `runs show --json` prints. */
export interface RunRecord extends RunSummary, Pick<StartEntry, 'surface' | 'policyVersion' | 'view'> {
  task: string | null;
  model: string | null;
  parent: string | null;
  undoes: string | null;
  startedAt: string;
  endedAt: string | null;
  filesAtStart: SnapshotNote | null;
  steps: Step[];
}

/** The entries whose `seq` is `from` or more. A line that is only half written is left out. */
export function readEntries(run: string, from = 0): Entry[] {
  return entriesIn(findRun(run), from);
}

/** Reads only the journal's two ends. */
export function runStatus(run: string): RunSummary['status'] {
  return outlineOf(findRun(run)).status;
}

export async function showRun(run: string): Promise<RunRecord> {
  const outline = outlineOf(findRun(run));
  return recordOf(outline, entriesIn(outline.folder));
}

export async function recordOf(outline: Outline, entries: readonly Entry[]): Promise<RunRecord> {
  const { folder, start, end, status } = outline;
  const ending = end ?? { status, stop: null, text: '' };
  return {
    ...summaryOf(start, ending, entries.reduce(count, noTotals()), await filesOf(outline)),
    surface: start.surface,
    task: start.task ?? null,
    model: start.model ?? null,
    parent: start.parent ?? null,
    undoes: start.undoes ?? null,
    policyVersion: start.policyVersion,
    view: start.view,
    startedAt: start.time,
    endedAt: end?.time ?? null,
    filesAtStart: start.snapshot ?? null,
    steps: stepsOf(entries, folder),
  };
}

async function filesOf(outline: Outline): Promise<FileChange[]> {
  if (outline.end?.snapshot) return outline.end.files;
  try {
    return fileChanges((await changesOf(outline)).made);
  } catch (error) {
    // A run that was copied here without its history still has steps to show.
    if (!(error instanceof EnvironmentError)) throw error;
    process.emitWarning(`The run's changes to files cannot be listed. ${error.message}`);
    return [];
  }
}

/** A picture by its path in the run's folder, as entries give it. Its bytes are checked against its name. */
export function readPicture(run: string, path: string): Pick<Picture, 'bytes' | 'mediaType'> {
  const file = pictureFile(findRun(run), path);
  const bytes = file && ifPresent(() => readFileSync(file));
  if (!bytes) throw new NotFoundError(`The run ${run} has no picture "${oneLine(path)}".`);
  if (!path.includes(sha256(bytes))) throw new EnvironmentError(`The picture ${file} was altered.`);
  return { bytes, mediaType: path.endsWith('.png') ? 'image/png' : 'image/jpeg' };
}
