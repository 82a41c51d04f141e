import type { Changes } from './changes.ts';
import { type Difference, differences, isHidden, parentOf, readable, same, type Tree } from './tree.ts';

export interface Conflict {
  path: string;
  reason: string;
}

export interface Plan {
  /** From the workspace as it is to the workspace as it should be. */
  moves: Difference[];
  /** What is left as it is. */
  conflicts: Conflict[];
}

const CLOSED = 'it is a folder that cannot be read, or lies in one: allow that with "chmod u+rwx" first';

/** How to take `changes` back in a workspace that is `now`. With `force`, later changes give way. */
export function planUndo({ before, made, doubtful }: Changes, now: Tree, force: boolean): Plan {
  const conflicts: Conflict[] = [];
  const target = new Map(now);
  const inhabitants = new Map<string, number>();
  const moveIn = (path: string, by: number): unknown =>
    inhabitants.set(parentOf(path), (inhabitants.get(parentOf(path)) ?? 0) + by);
  for (const path of now.keys()) moveIn(path, 1);
  const inDoubt = new Set(doubtful);

  function objection(difference: Difference): string | undefined {
    const { path, before: wanted, after } = difference;
    const found = now.get(path);
    if (wanted?.kind === 'opaque') return 'no copy of it was kept: it was special, unreadable or too large';
    if (wanted && wanted.kind !== 'folder' && inhabitants.get(path))
      return 'it is a folder with newer files now';
    if (force) return undefined;
    if (inDoubt.has(difference)) return 'someone may have changed it after the run was cut off';
    if (!same(found, after)) return found ? 'it was changed after the run' : 'it was deleted after the run';
    return found?.kind === 'opaque' && found.size > 0
      ? 'no copy can be kept of what is there now'
      : undefined;
  }

  // Deepest first, so that a folder is judged once it is known what stays in it.
  const restore: Difference[] = [];
  for (const difference of [...made, ...doubtful].sort((a, b) => (a.path < b.path ? 1 : -1))) {
    const { path, before: wanted, hidden } = difference;
    // It may have been there all along. Its folder, of which no copy was kept, is the conflict.
    if (hidden === 'before') continue;
    if (now.get(path)?.closed || isHidden(now, path)) {
      conflicts.push({ path: readable(path), reason: CLOSED });
      continue;
    }
    // A folder that the run made stays for as long as someone keeps something in it.
    if (same(now.get(path), wanted) || (!wanted && inhabitants.get(path))) continue;
    const reason = objection(difference);
    if (reason) conflicts.push({ path: readable(path), reason });
    else if (wanted) restore.push(difference);
    else if (target.delete(path)) moveIn(path, -1);
  }

  /** False where the folder that held `path` is gone or is something else, such as a link. */
  function place(path: string): boolean {
    const [parent, item] = [parentOf(path), before.get(path)];
    const housed = parent === '' || target.get(parent)?.kind === 'folder' || (force && place(parent));
    if (housed && item) target.set(path, item);
    return housed;
  }

  for (const { path } of restore.reverse()) {
    if (!place(path))
      conflicts.push({ path: readable(path), reason: 'its folder was removed or replaced after the run' });
  }
  return { moves: differences(now, target), conflicts: conflicts.sort((a, b) => (a.path < b.path ? -1 : 1)) };
}
