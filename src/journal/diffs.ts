import { isUtf8 } from 'node:buffer';
import { closeSync, readSync } from 'node:fs';
import { structuredPatch } from 'diff';
import { codeOf, EnvironmentError } from '../errors.ts';
import { formatBytes } from './amounts.ts';
import { pacer, sha256 } from './disk.ts';
import type { FileChange } from './entries.ts';
import { type Changes, changesOf } from './history/changes.ts';
import { inFolderOf, openFile, within } from './history/folders.ts';
import { type Difference, fileChange, type Item, readable } from './history/tree.ts';
import { findRun } from './layout.ts';
import { outlineOf } from './lines.ts';

const MAX_TEXT_BYTES = 2_000_000;
/** Comparing costs the square of this. */
const MAX_CHANGED_LINES = 2000;

export interface FileDiff extends FileChange {
  /** The SHA-256 of the file's bytes. Null where there was no plain file. */
  before: string | null;
  after: string | null;
  /** The hunks of a unified diff. Null where there is no text to compare. */
  patch: string | null;
  /** What the patch cannot show: sizes, modes, links. */
  notes: string[];
}

/** One for each of the run's `files`. Where history is missing, the notes say so. */
export async function diffsOf(run: string): Promise<FileDiff[]> {
  const outline = outlineOf(findRun(run));
  let changes: Changes;
  try {
    changes = await changesOf(outline);
  } catch (error) {
    if (!(error instanceof EnvironmentError)) throw error;
    const unknown = { before: null, after: null, patch: null, notes: [error.message] };
    return (outline.end?.files ?? []).map((file) => ({ ...file, ...unknown }));
  }
  const diffs: FileDiff[] = [];
  const pace = pacer();
  for (const difference of changes.made) {
    const change = fileChange(difference);
    if (change) diffs.push({ ...change, ...(await compare(difference, changes, outline.start.workspace)) });
    await pace();
  }
  return diffs;
}

async function compare(
  { path, before, after }: Difference,
  { store, live }: Changes,
  workspace: string,
): Promise<Omit<FileDiff, keyof FileChange>> {
  const [old, now] = [before, after].map((item) => (item?.kind === 'file' ? item : undefined));
  const notes = [...describe('was', before), ...describe('is now', after)];
  if (old && now && old.mode !== now.mode)
    notes.push(`mode ${old.mode.toString(8)} → ${now.mode.toString(8)}`);
  const result = { before: old?.content ?? null, after: now?.content ?? null, patch: null, notes };
  if (old?.content === now?.content) return result;

  const sizes = [old, now].flatMap((item) => (item ? formatBytes(item.size) : [])).join(' → ');
  const without = (why: string): typeof result => ({ ...result, notes: [...notes, `${why}, ${sizes}`] });
  if (Math.max(old?.size ?? 0, now?.size ?? 0) > MAX_TEXT_BYTES) return without('too large to compare');
  try {
    const from = old ? store.read(old.content) : Buffer.alloc(0);
    const to = !now ? Buffer.alloc(0) : live ? await readLive(workspace, path, now) : store.read(now.content);
    if ([from, to].some((bytes) => !isUtf8(bytes) || bytes.includes(0))) return without('not UTF-8 text');
    const patch = patchOf(from.toString(), to.toString());
    if (patch === undefined) return without('too many changed lines to show');
    return patch ? { ...result, patch } : without('empty');
  } catch (error) {
    if (!(error instanceof EnvironmentError) && !codeOf(error)) throw error;
    return without('its bytes are no longer to be had');
  }
}

function describe(verb: string, item: Item | undefined): string[] {
  if (item?.kind === 'link') return [`${verb} a link to ${readable(item.content)}`];
  if (item?.kind === 'folder') return [`${verb} a folder`];
  return item?.kind === 'opaque'
    ? [`${verb} a special, unreadable or very large file, of which no copy is kept`]
    : [];
}

function readLive(workspace: string, path: string, item: Item): Promise<Buffer> {
  return inFolderOf(workspace, path, (folder, name) => {
    const bytes = Buffer.alloc(item.size);
    const file = openFile(within(folder, name));
    try {
      readSync(file, bytes);
    } finally {
      closeSync(file);
    }
    if (sha256(bytes) !== item.content) throw new EnvironmentError('The file is being written.');
    return bytes;
  });
}

function patchOf(from: string, to: string): string | undefined {
  return structuredPatch('', '', from, to, '', '', { context: 3, maxEditLength: MAX_CHANGED_LINES })
    ?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldLines ? oldStart : oldStart - 1},${oldLines} +${newLines ? newStart : newStart - 1},${newLines} @@`,
      ...lines,
    ])
    .join('\n');
}
