import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, copyFile, lchown, lstat, mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, EnvironmentError, UsageError } from '../errors.ts';
import { homeFolder } from '../home.ts';
import type { Scratch } from '../sandbox/scratch.ts';
import { oneLine } from '../text.ts';
import type { Cleanup } from './cleanup.ts';

/**
 * Where Chromium keeps logins. The rest of its folder stays behind: history and restored tabs hold what was
 * typed, and a cache or a service worker would bring one run's pages into a run that may not visit them.
 */
const LOGINS = ['Cookies', 'Cookies-journal', 'Cookies-wal', 'Local Storage', 'IndexedDB', 'WebStorage'];

/** The number is the version of the stored format. */
const STORE = 'logins-1';
const TAKEN = 75;

/**
 * Takes a profile for this run alone, and returns a browser folder that holds its logins. `cleanup` stores
 * them again, so the browser must be ended by a later step. It works on a copy: a run that crashes cannot
 * damage the profile, and no sandbox sees deskhand's state folder.
 */
export async function lendProfile(name: string, scratch: Scratch, cleanup: Cleanup): Promise<string> {
  if (!/^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,59}$/u.test(name)) {
    throw new UsageError(
      `"${oneLine(name)}" is not a profile's name. Use up to 60 letters, digits and ". _ @ -", such as "work".`,
    );
  }
  const root = join(homeFolder(), 'profiles', name);
  await mkdir(root, { recursive: true, mode: 0o700 });
  cleanup.add(await lock(join(root, 'lock'), name));
  const [current, next, previous] = [join(root, STORE), join(root, 'next'), join(root, 'previous')];
  // A crash between the two renames below leaves only the previous logins.
  if (!(await kindOf(current)) && (await kindOf(previous))) await rename(previous, current);

  const folder = scratch.folder('browser');
  const lent = join(folder, 'Default');
  await copyLogins(current, lent, await lstat(folder));
  cleanup.add(async () => {
    if ((await kindOf(lent)) !== 'folder') return;
    for (const path of [next, previous]) await rm(path, { recursive: true, force: true });
    await copyLogins(lent, next);
    if (await kindOf(current)) await rename(current, previous);
    await rename(next, current);
    await rm(previous, { recursive: true, force: true });
  });
  return folder;
}

/** `flock` locks the open file that it shares with us, so the kernel lets go when this process ends. */
async function lock(path: string, name: string): Promise<() => Promise<void>> {
  const file = await open(path, 'a', 0o600);
  try {
    const flock = spawn('/usr/bin/flock', ['--nonblock', '--conflict-exit-code', String(TAKEN), '3'], {
      env: {},
      stdio: ['ignore', 'ignore', 'ignore', file.fd],
    });
    const [status] = (await once(flock, 'exit')) as [number | null];
    if (status === 0) return () => file.close();
    throw new EnvironmentError(
      status === TAKEN
        ? `The profile "${name}" is in use by another run. Wait for that run to end, or use another profile.`
        : `The profile "${name}" cannot be locked: the file system of ${dirname(path)} has no locks.`,
    );
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** Undefined for a link too: what a sandbox wrote must not lead to the host's files. */
async function kindOf(path: string): Promise<'file' | 'folder' | undefined> {
  try {
    const found = await lstat(path);
    return found.isDirectory() ? 'folder' : found.isFile() ? 'file' : undefined;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

async function copyLogins(
  source: string,
  target: string,
  owner?: { uid: number; gid: number },
): Promise<void> {
  const give = async (path: string) => owner && lchown(path, owner.uid, owner.gid);
  async function copyFolder(from: string, to: string, names: string[]): Promise<void> {
    await mkdir(to, { mode: 0o700 });
    await give(to);
    for (const name of names) {
      const [original, copy] = [join(from, name), join(to, name)];
      const kind = await kindOf(original);
      if (kind === 'folder') await copyFolder(original, copy, await readdir(original));
      if (kind !== 'file') continue;
      await copyFile(original, copy);
      await chmod(copy, 0o600);
      await give(copy);
    }
  }
  await copyFolder(source, target, LOGINS);
}
