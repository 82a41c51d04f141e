import { closeSync, fstatSync, openSync, readFileSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { EnvironmentError } from '../errors.ts';
import { parseLine, splitLines } from './chain.ts';
import { ifPresent } from './disk.ts';
import { type Entry, type FirstEntry, JOURNAL_FORMAT, type LastEntry } from './entries.ts';
import { JOURNAL_FILE, OWNER_FILE, runFolder, stagingFolder } from './layout.ts';
import { isHeld, lastTouched } from './owner.ts';
import { isWellFormed } from './shape.ts';

/** What a journal's first and last lines say. */
export interface Outline {
  folder: string;
  start: FirstEntry;
  /** Absent in a run that is not sealed. */
  end: LastEntry | undefined;
  status: LastEntry['status'] | 'running';
}

function damaged(folder: string, what: string): EnvironmentError {
  const id = basename(folder);
  return new EnvironmentError(`The journal of ${id} is damaged: ${what}. See "deskhand runs verify ${id}".`);
}

function entryOf(line: Buffer, folder: string, where: string): Entry {
  const parsed = parseLine(line);
  if (parsed?.type === 'start' && parsed.format !== JOURNAL_FORMAT)
    throw new EnvironmentError(`The journal in ${folder} has a format that needs a newer deskhand.`);
  if (!parsed || !isWellFormed(parsed)) throw damaged(folder, `${where} is no entry`);
  const { prev: _prev, sig: _sig, stored: _stored, ...entry } = parsed;
  return entry;
}

/** The whole entries from `seq` on. */
export function entriesIn(folder: string, from = 0): Entry[] {
  const bytes = ifPresent(() => readFileSync(join(folder, JOURNAL_FILE)));
  if (!bytes) throw damaged(folder, `${JOURNAL_FILE} is missing`);
  return splitLines(bytes)
    .lines.slice(from)
    .map((line, index) => entryOf(line, folder, `line ${from + index + 1}`));
}

/** Costs the same however long the journal is. */
export function outlineOf(folder: string): Outline {
  // The owner is asked first. The other way round, a run that ends in between would look interrupted.
  const held = isHeld(join(folder, OWNER_FILE));
  const file = ifPresent(() => openSync(join(folder, JOURNAL_FILE), 'r'));
  if (file === undefined) throw damaged(folder, `${JOURNAL_FILE} is missing`);
  try {
    const { size } = fstatSync(file);
    const [first, last] = [edgeLine(file, size, 'first'), edgeLine(file, size, 'last')];
    const start = first && entryOf(first, folder, 'the first line');
    if (start?.type !== 'start' || !last) throw damaged(folder, 'its start is missing');
    const entry = entryOf(last, folder, 'the last line');
    const end = entry.type === 'end' ? entry : undefined;
    return { folder, start, end, status: end?.status ?? (held ? 'running' : 'interrupted') };
  } finally {
    closeSync(file);
  }
}

export function lastSignOfLife(folder: string): number {
  return Math.max(lastTouched(join(folder, OWNER_FILE)), lastTouched(join(folder, JOURNAL_FILE)));
}

/** True from before a run's first snapshot. The folders are tried in the order in which a run moves. */
export function isUnderWay(runId: string): boolean {
  return [join(stagingFolder(), runId), runFolder(runId)].some((folder) => isHeld(join(folder, OWNER_FILE)));
}

/** Undefined for a run that is damaged or has just been pruned. */
export function outlineIfSound(runId: string): Outline | undefined {
  try {
    return outlineOf(runFolder(runId));
  } catch (error) {
    if (error instanceof EnvironmentError) return undefined;
    throw error;
  }
}

function edgeLine(file: number, size: number, edge: 'first' | 'last'): Buffer | undefined {
  for (let reach = 2048; ; reach *= 8) {
    const length = Math.min(reach, size);
    const buffer = Buffer.allocUnsafe(length);
    const read = readSync(file, buffer, 0, length, edge === 'first' ? 0 : size - length);
    const { lines } = splitLines(buffer.subarray(0, read));
    // Read from the end, the first line found may be only the tail of one.
    if (length === size || lines.length > (edge === 'first' ? 0 : 1))
      return lines.at(edge === 'first' ? 0 : -1);
  }
}
