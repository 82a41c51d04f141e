import { closeSync, constants, lstatSync, openSync } from 'node:fs';
import { bytesOf } from './tree.ts';

// An application may still be running, and can put a link in a folder's place at any moment. So every name
// is looked up in a folder that is already open, and never through a link. Node has no `openat`;
// /proc/self/fd does the same.

export function within(folder: number, name = '.'): Buffer {
  return bytesOf(`/proc/self/fd/${folder}/${name}`);
}

export function openWorkspace(workspace: string): number {
  return openSync(workspace, constants.O_RDONLY | constants.O_DIRECTORY);
}

/** Throws also for a folder that may be listed but not entered. */
export function openFolder(parent: number, name: string): number {
  const flags = constants.O_RDONLY | constants.O_DIRECTORY | constants.O_NOFOLLOW;
  const folder = openSync(within(parent, name), flags);
  try {
    lstatSync(within(folder));
    return folder;
  } catch (error) {
    closeSync(folder);
    throw error;
  }
}

/** Without O_NONBLOCK, a pipe in the file's place would hang the process. */
export function openFile(path: Buffer): number {
  return openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
}

/** Calls `use` with the open folder that holds `path`, and the last part of `path`. */
export async function inFolderOf<T>(
  workspace: string,
  path: string,
  use: (folder: number, name: string) => T | Promise<T>,
): Promise<T> {
  const names = path.split('/');
  const last = names.pop() ?? '';
  let folder = openWorkspace(workspace);
  try {
    for (const name of names) {
      const parent = folder;
      folder = openFolder(parent, name);
      closeSync(parent);
    }
    return await use(folder, last);
  } finally {
    closeSync(folder);
  }
}
