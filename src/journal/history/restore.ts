import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fdatasyncSync,
  fstatSync,
  futimesSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { codeOf, EnvironmentError, messageOf } from '../../errors.ts';
import { ifPresent, pacer, PRIVATE_FILE, temporaryName } from '../disk.ts';
import { inFolderOf, within } from './folders.ts';
import { pour } from './pour.ts';
import type { Store } from './store.ts';
import { bytesOf, type Difference, type Item, modifiedAt, readable, stampOf } from './tree.ts';

/** Opens a folder that may not be readable. Node has no name for it. */
const O_PATH = 0o10000000;
const SET_ID_BITS = 0o6000;

/** Throws unless the store holds every byte that `moves` need. */
export async function checkCopies(store: Store, moves: readonly Difference[]): Promise<void> {
  for (const { after } of moves) if (after?.kind === 'file') await copyOut(store, after);
}

/** Makes each path what its move says. */
export async function restore(workspace: string, store: Store, moves: readonly Difference[]): Promise<void> {
  const pace = pacer();
  async function at(
    path: string,
    change: (folder: number, name: string) => void | Promise<void>,
  ): Promise<void> {
    try {
      await inFolderOf(workspace, path, async (folder, name) => {
        // The run may have left the folder read-only.
        const { mode, uid } = fstatSync(folder);
        const locked = (mode & 0o200) === 0 && uid === process.getuid?.();
        if (locked) fchmodSync(folder, mode | 0o200);
        try {
          await change(folder, name);
        } finally {
          if (locked) fchmodSync(folder, mode);
        }
      });
    } catch (cause) {
      throw new EnvironmentError(`Cannot restore ${readable(path)}: ${messageOf(cause)}`, { cause });
    }
    await pace();
  }

  for (const { path, before, after } of moves.toReversed()) {
    if (before && !after) await at(path, (folder, name) => remove(within(folder, name), before));
  }
  for (const { path, before, after } of moves) {
    if (after?.kind === 'folder') await at(path, (folder, name) => makeFolder(folder, name, before, after));
    else if (after) await at(path, (folder, name) => replace(folder, name, before, after, store));
  }
  // Last, as a folder's own mode may forbid filling it.
  for (const { path, after } of moves.toReversed()) {
    if (after?.kind === 'folder') await at(path, (folder, name) => setFolderMode(folder, name, after.mode));
  }
}

function expectUnchanged(path: Buffer, expected: Item | undefined): void {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if ((stats && stampOf(stats)) !== expected?.stamp) throw new Error('it was changed while the undo ran');
}

function isFolder(path: Buffer): boolean {
  return lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function remove(path: Buffer, item: Item): void {
  if (!isFolder(path)) {
    expectUnchanged(path, item);
    unlinkSync(path);
    return;
  }
  try {
    rmdirSync(path);
  } catch (error) {
    // It holds something that history does not track, and so it stays.
    if (codeOf(error) !== 'ENOTEMPTY' || item.kind !== 'folder') throw error;
  }
}

function makeFolder(folder: number, name: string, found: Item | undefined, wanted: Item): void {
  const path = within(folder, name);
  if (isFolder(path)) return setFolderMode(folder, name, wanted.mode | 0o700);
  if (found) remove(path, found);
  mkdirSync(path, 0o700);
  ifPermitted(() => lchownSync(path, ...wanted.owner));
}

function setFolderMode(parent: number, name: string, mode: number): void {
  const folder = openSync(within(parent, name), O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    chmodSync(`/proc/self/fd/${folder}`, mode);
  } finally {
    closeSync(folder);
  }
}

/** By renaming a new file into place, which writes through no link, hard or symbolic. */
async function replace(
  folder: number,
  name: string,
  found: Item | undefined,
  wanted: Item,
  store: Store,
): Promise<void> {
  const [path, temporary] = [within(folder, name), within(folder, temporaryName('.deskhand-undo'))];
  try {
    if (wanted.kind === 'link') {
      symlinkSync(bytesOf(wanted.content), temporary);
      ifPermitted(() => lchownSync(temporary, ...wanted.owner));
    } else {
      await writeCopy(temporary, wanted, store);
    }
    if (found && isFolder(path)) remove(path, found);
    else expectUnchanged(path, found);
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

async function writeCopy(path: Buffer, item: Item, store: Store): Promise<void> {
  const file = openSync(path, 'wx', PRIVATE_FILE);
  try {
    await copyOut(store, item, file);
    // Under another owner, a set-id bit would grant rights that the original did not.
    const owned = ifPermitted(() => fchownSync(file, ...item.owner));
    ifPermitted(() => fchmodSync(file, owned ? item.mode : item.mode & ~SET_ID_BITS));
    ifPermitted(() => futimesSync(file, new Date(), modifiedAt(item) / 1000));
    fdatasyncSync(file);
  } finally {
    closeSync(file);
  }
}

async function copyOut(store: Store, { content }: Item, to?: number): Promise<void> {
  const copy = ifPresent(() => openSync(store.path(content), 'r'));
  if (copy === undefined) throw store.damaged(content);
  try {
    if ((await pour(copy, fstatSync(copy).size, to)) !== content) throw store.damaged(content);
  } finally {
    closeSync(copy);
  }
}

/** Only root can give a file away, and some file systems have neither owners nor modes. */
function ifPermitted(change: () => void): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (['EPERM', 'EINVAL', 'ENOTSUP'].includes(codeOf(error) ?? '')) return false;
    throw error;
  }
}
