import { closeSync, fstatSync, lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { codeOf } from '../../errors.ts';
import { pacer } from '../disk.ts';
import { openFile, openFolder, openWorkspace, within } from './folders.ts';
import { copyLimit } from './limit.ts';
import { pour } from './pour.ts';
import { type Item, stampOf, type Tree } from './tree.ts';

const MAX_DEPTH = 100;
/** LibreOffice keeps one beside each open document. It is no part of the user's work. */
const LOCK_FILE = /^\.~lock\..*#$/;
/** The name vanished or became something else while it was being read, or is not ours to read. */
const UNREADABLE = new Set(['ENOENT', 'ENOTDIR', 'ELOOP', 'ENXIO', 'EINVAL', 'EACCES', 'EPERM']);

/** Reads `size` bytes of an open file and returns their hash. */
export type Reader = (file: number, size: number) => Promise<string>;

/** The workspace as it is now. A file is read only if `known` does not vouch for it. */
export async function scan(workspace: string, known: Tree, read: Reader = pour): Promise<Tree> {
  const tree: Tree = new Map();
  const pace = pacer();
  // One command can make sparse files that would take days to copy, and fill the disk.
  const room = { bytes: copyLimit() };

  async function walk(folder: number, prefix: string, depth: number): Promise<void> {
    try {
      for (const name of readdirSync(within(folder), 'latin1').sort()) {
        const stats = unlessUnreadable(() => lstatSync(within(folder, name)));
        if (!stats || LOCK_FILE.test(name)) continue;
        const path = prefix + name;
        const child =
          stats.isDirectory() && depth < MAX_DEPTH
            ? unlessUnreadable(() => openFolder(folder, name))
            : undefined;
        if (child === undefined) {
          tree.set(path, await leaf(within(folder, name), stats, known.get(path), read, room));
        } else {
          tree.set(path, { kind: 'folder', content: '', ...factsOf(stats) });
          await walk(child, `${path}/`, depth + 1);
        }
        await pace();
      }
    } finally {
      closeSync(folder);
    }
  }

  await walk(openWorkspace(workspace), '', 0);
  return tree;
}

async function leaf(
  path: Buffer,
  stats: Stats,
  known: Item | undefined,
  read: Reader,
  room: { bytes: number },
): Promise<Item> {
  const facts = factsOf(stats);
  const target = stats.isSymbolicLink() && unlessUnreadable(() => readlinkSync(path, 'latin1'));
  if (target) return { kind: 'link', content: target, ...facts };

  const vouched = known?.kind === 'file' && !known.fresh;
  if (vouched && known.stamp === facts.stamp && known.changedAt === facts.changedAt)
    return { ...known, ...facts };
  const surplus = stats.isFile() && stats.size > room.bytes;
  const file = stats.isFile() && !surplus ? unlessUnreadable(() => openFile(path)) : undefined;
  if (file !== undefined) {
    try {
      // A second write within one tick of the file system's clock leaves the times as they were.
      const tickMs = stats.ctimeMs % 1000 === 0 ? 2000 : 20;
      const fresh = Date.now() - stats.ctimeMs <= tickMs;
      const opened = fstatSync(file);
      if (opened.isFile()) {
        const size = Math.min(opened.size, room.bytes);
        room.bytes -= size;
        const content = await read(file, size);
        return { kind: 'file', content, ...facts, ...(fresh && { fresh }) };
      }
    } finally {
      closeSync(file);
    }
  }
  const closed = stats.isDirectory();
  return {
    kind: 'opaque',
    content: `${stats.size}:${stats.mtimeMs}`,
    ...facts,
    ...(closed && { closed }),
    ...(surplus && { surplus }),
  };
}

function factsOf(stats: Stats): Omit<Item, 'kind' | 'content'> {
  const { mode, size, ctimeMs, uid, gid } = stats;
  return { mode: mode & 0o7777, size, changedAt: ctimeMs, owner: [uid, gid], stamp: stampOf(stats) };
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (UNREADABLE.has(codeOf(error) ?? '')) return undefined;
    throw error;
  }
}
