import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { constants, type Stats } from 'node:fs';
import { type FileHandle, lstat, mkdir, open, rename, rm } from 'node:fs/promises';
import { ActionError, codeOf } from '../errors.ts';

// The editor runs on the host, while processes in the sandbox can replace any part of a path with a link at
// any moment. So no path is ever used whole: each name is opened in a folder that is already open, and the
// kernel is told not to follow it.

const { O_CREAT, O_DIRECTORY, O_EXCL, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_WRONLY } = constants;
const [SETUID_OR_SETGID, EXECUTABLE] = [0o6000, 0o111];

/** Node has no openat(2). A descriptor's entry in /proc does the same. */
export function within(folder: FileHandle, name: string): string {
  return `/proc/self/fd/${folder.fd}/${name}`;
}

export function openFolder(parent: FileHandle, name: string): Promise<FileHandle> {
  return open(within(parent, name), O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
}

/** Without O_NONBLOCK, opening a FIFO would wait for ever. */
export function openEntry(parent: FileHandle, name: string): Promise<FileHandle> {
  return open(within(parent, name), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
}

export async function using<T>(
  opening: Promise<FileHandle>,
  work: (handle: FileHandle) => Promise<T>,
): Promise<T> {
  const handle = await opening;
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/** Opens the folder that `names` lead to from the workspace. With `make`, missing ones are made. */
export async function descend(
  workspace: string,
  names: readonly string[],
  make: boolean,
): Promise<FileHandle> {
  let opening = open(workspace, O_RDONLY | O_DIRECTORY);
  for (const name of names) {
    opening = using(opening, async (parent) => {
      const made = make && (await mkdir(within(parent, name)).then(() => true, unless('EEXIST')));
      const folder = await openFolder(parent, name);
      if (made) await own(folder, await parent.stat());
      return folder;
    });
  }
  return opening;
}

/** Readers see the old content or the new, never a part. The file keeps its owner and permissions. Tells whether it existed. */
export async function writeAtomically(folder: FileHandle, name: string, text: string): Promise<boolean> {
  const old = await lstat(within(folder, name)).catch(unless('ENOENT'));
  if (old) refuseUnlessFile(old);
  if (old && (old.mode & 0o222) === 0) throw new ActionError('it is read-only.');
  const draft = within(folder, `.deskhand-${randomBytes(6).toString('hex')}`);
  try {
    await using(open(draft, O_WRONLY | O_CREAT | O_EXCL, old ? 0o600 : 0o666), async (file) => {
      if (old) await using(openEntry(folder, name), (original) => copyAttributes(original, file));
      await file.writeFile(text);
      await own(file, old ?? (await folder.stat()));
      // As after any write, the setuid and setgid bits go.
      if (old) await file.chmod(old.mode & 0o777);
      await file.datasync();
    });
    await rename(draft, within(folder, name));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  return old !== undefined;
}

/**
 * Node has no call for access control lists or extended attributes. Without its list, a file's group would gain
 * the rights of the most favoured user in it.
 */
async function copyAttributes(from: FileHandle, to: FileHandle): Promise<void> {
  const stats = await from.stat();
  refuseUnlessFile(stats);
  // The sandbox can write to the draft, which must not be setuid or have a program's capabilities for a moment.
  if (stats.mode & SETUID_OR_SETGID) return;
  const kept = ['--preserve=all', `--no-preserve=timestamps${stats.mode & EXECUTABLE ? ',xattr' : ''}`];
  const copy = spawn('/bin/cp', ['--attributes-only', ...kept, '/proc/self/fd/3', '/proc/self/fd/4'], {
    env: {},
    stdio: ['ignore', 'ignore', 'ignore', from.fd, to.fd],
  });
  const [status] = (await once(copy, 'exit')) as [number | null];
  if (status !== 0) throw new ActionError('its permissions could not be kept.');
}

export function refuseUnlessFile(stats: Stats): void {
  if (!stats.isFile())
    throw new ActionError(stats.isDirectory() ? 'it is a folder.' : 'it is not a regular file.');
}

/** What root makes would otherwise be out of reach of the workspace's owner, and so of the desktop. */
async function own(made: FileHandle, { uid, gid }: Stats): Promise<void> {
  await made.chown(uid, gid).catch(unless('EPERM', 'EINVAL'));
}

function unless(...codes: string[]): (error: unknown) => undefined {
  return (error) => {
    if (!codes.includes(codeOf(error) ?? '')) throw error;
    return undefined;
  };
}
