import { readdir, readlink } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { ActionError } from '../errors.ts';
import { WORKSPACE } from '../sandbox/ports.ts';
import type { WorkspacePaths } from './ports.ts';

/** The kernel's own limit on links in one path. */
const MAX_LINKS = 40;

/** The host's path for a resolved path of the desktop's, if that is in the workspace. */
export function hostPath(workspace: string, path: string, root = WORKSPACE): string | undefined {
  return path === root || path.startsWith(`${root}/`) ? join(workspace, path.slice(root.length)) : undefined;
}

/**
 * Follows paths as the sandbox would, where a link's absolute target starts at the sandbox's root. `seenAt` is
 * where the applications of a display that already exists see the workspace.
 */
export function workspacePaths(workspace: string, seenAt = WORKSPACE): WorkspacePaths {
  return {
    async resolve(path) {
      const rest = path.split('/').reverse();
      let current = path.startsWith('/') ? '/' : WORKSPACE;
      let links = 0;
      for (let part = rest.pop(); part !== undefined; part = rest.pop()) {
        const next = posix.join(current, part);
        const host =
          next === WORKSPACE ? undefined : (hostPath(workspace, next, seenAt) ?? hostPath(workspace, next));
        const target = host && (await readlink(host).catch(() => undefined));
        if (!target) {
          current = next;
          continue;
        }
        if (++links > MAX_LINKS) throw new ActionError('That path leads through a loop of links.');
        rest.push(...target.split('/').reverse());
        if (target.startsWith('/')) current = '/';
      }
      return current;
    },
  };
}

/** The names in a folder of the desktop's. None outside the workspace, or where there is no such folder. */
export async function namesIn(workspace: string, folder: string): Promise<string[]> {
  try {
    const host = hostPath(workspace, await workspacePaths(workspace).resolve(folder));
    return host ? await readdir(host) : [];
  } catch {
    return [];
  }
}
