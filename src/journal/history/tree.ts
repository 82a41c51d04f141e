import type { Stats } from 'node:fs';
import type { FileChange } from '../entries.ts';

/** One thing in a workspace. */
export interface Item {
  /** `opaque` is what history cannot keep: a socket, a pipe, or something unreadable or too large. */
  kind: 'file' | 'link' | 'folder' | 'opaque';
  mode: number;
  /** A file's hash, a link's target, or for something opaque its size and time. */
  content: string;
  size: number;
  /** The inode's change time in milliseconds, which no program can set. */
  changedAt: number;
  owner: [uid: number, gid: number];
  /** While this and `changedAt` stay the same, so do the file's bytes. */
  stamp: string;
  /** The file was read so soon after a write that the clock is too coarse to promise that. */
  fresh?: true;
  /** An opaque folder. What it holds is unknown, which is not the same as absent. */
  closed?: true;
  /** A file that is opaque because the snapshot had reached its limit. */
  surplus?: true;
}

export function stampOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}`;
}

export function modifiedAt({ stamp }: Item): number {
  return Number(stamp.split(':')[2]);
}

export function inodeOf(item: Item | undefined): string | undefined {
  return item?.stamp.split(':')[0];
}

/**
 * Items by their path in the workspace, each folder before what it holds. A name on Linux is bytes that
 * need not be UTF-8, so paths and link targets hold one character for each byte.
 */
export type Tree = Map<string, Item>;

export interface Difference {
  path: string;
  before: Item | undefined;
  after: Item | undefined;
  /** It lay in a folder that could not be read on this side, so it may not differ at all. */
  hidden?: 'before' | 'after';
}

export function bytesOf(path: string): Buffer {
  return Buffer.from(path, 'latin1');
}

export function readable(path: string): string {
  return bytesOf(path).toString();
}

export function same(a: Item | undefined, b: Item | undefined): boolean {
  return a?.kind === b?.kind && a?.mode === b?.mode && a?.content === b?.content;
}

/** Empty for a name in the workspace itself. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folders that hold `path`, nearest first, without the workspace itself. */
export function foldersAbove(path: string): string[] {
  const parent = parentOf(path);
  return parent ? [parent, ...foldersAbove(parent)] : [];
}

export function isHidden(tree: Tree, path: string): boolean {
  return !tree.has(path) && foldersAbove(path).some((folder) => tree.get(folder)?.closed);
}

/** Sorted, so a folder comes before what it holds. */
export function differences(before: Tree, after: Tree): Difference[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !same(before.get(path), after.get(path)))
    .sort()
    .map((path) => ({
      path,
      before: before.get(path),
      after: after.get(path),
      hidden: isHidden(before, path) ? 'before' : isHidden(after, path) ? 'after' : undefined,
    }));
}

/** Undefined where only a folder differs: folders are restored, but not listed. */
export function fileChange({ path, before, after, hidden }: Difference): FileChange | undefined {
  const [was, is] = [before, after].map((item) => item !== undefined && item.kind !== 'folder');
  if (hidden || (!was && !is)) return undefined;
  return { path: readable(path), change: was && is ? 'changed' : is ? 'added' : 'deleted' };
}

export function fileChanges(found: readonly Difference[]): FileChange[] {
  return found.flatMap((difference) => fileChange(difference) ?? []);
}
