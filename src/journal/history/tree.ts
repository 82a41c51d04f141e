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
}

export function stampOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino}:${size}:${mtimeMs}`;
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

/** Sorted, so a folder comes before what it holds. */
export function differences(before: Tree, after: Tree): Difference[] {
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((path) => !same(before.get(path), after.get(path)))
    .sort()
    .map((path) => ({ path, before: before.get(path), after: after.get(path) }));
}

/** Undefined where only a folder differs: folders are restored, but not listed. */
export function fileChange({ path, before, after }: Difference): FileChange | undefined {
  const [was, is] = [before, after].map((item) => item !== undefined && item.kind !== 'folder');
  if (!was && !is) return undefined;
  return { path: readable(path), change: was && is ? 'changed' : is ? 'added' : 'deleted' };
}

export function fileChanges(found: readonly Difference[]): FileChange[] {
  return found.flatMap((difference) => fileChange(difference) ?? []);
}
