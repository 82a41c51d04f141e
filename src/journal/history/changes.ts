import { existsSync, statSync } from 'node:fs';
import { EnvironmentError } from '../../errors.ts';
import { idPrefixAt, runFolder, runIds } from '../layout.ts';
import { lastSignOfLife, type Outline, outlineOf } from '../lines.ts';
import { HEARTBEAT_MS } from '../owner.ts';
import { scan } from './scan.ts';
import { Store } from './store.ts';
import { type Difference, differences, foldersAbove, inodeOf, type Tree } from './tree.ts';

export interface Changes {
  store: Store;
  before: Tree;
  /** What the run did. */
  made: Difference[];
  /** In a run that was cut off: what may have been changed by it, or by someone after it died. */
  doubtful: Difference[];
  /** True where the later state is the workspace itself, whose bytes the store may not hold. */
  live: boolean;
}

export async function changesOf({ folder, start, end, status }: Outline): Promise<Changes> {
  const store = Store.of(start.workspace);
  if (!start.snapshot) throw new EnvironmentError(`The run ${start.runId} has no record of its workspace.`);
  const before = store.load(start.snapshot.id);
  if (end?.snapshot) {
    return {
      store,
      before,
      made: differences(before, store.load(end.snapshot.id)),
      doubtful: [],
      live: false,
    };
  }

  // No snapshot marks the end. The nearest thing is the next run's first one, or else the workspace now.
  const lastAlive = lastSignOfLife(folder);
  const next = status === 'running' ? undefined : snapshotAfter(store, start.runId, lastAlive);
  const later = next ?? (await present(start.workspace, before));
  const deadBy = status === 'running' ? Infinity : lastAlive + HEARTBEAT_MS * 1.25;
  const found = differences(before, later.tree);
  const by = (author: Author): Difference[] =>
    found.filter((difference) => authorOf(difference, before, later, deadBy) === author);
  return { store, before, made: by('run'), doubtful: by('either'), live: !next };
}

interface Later {
  tree: Tree;
  /** The change time of the workspace's own folder. */
  changedAt: number;
}

type Author = 'run' | 'other' | 'either';

function authorOf(
  { path, before: was, after: is }: Difference,
  before: Tree,
  later: Later,
  deadBy: number,
): Author {
  const above = foldersAbove(path).flatMap((name) => {
    const item = later.tree.get(name);
    return item ? [{ item, isNew: inodeOf(item) !== inodeOf(before.get(name)) }] : [];
  });
  // A folder's time moves with every name in it, so a late one may still be the run's.
  if (is && is.changedAt > deadBy) return was || is.kind === 'folder' ? 'either' : 'other';
  // What is deleted leaves only the time of the folder that held it.
  if (!is && (above[0]?.item ?? later).changedAt > deadBy) return 'either';
  // A folder that is renamed or moved in brings its files along with their old times.
  return above.some(({ item, isNew }) => isNew && item.changedAt > deadBy) ? 'either' : 'run';
}

async function present(workspace: string, before: Tree): Promise<Later> {
  if (!existsSync(workspace)) return { tree: before, changedAt: 0 };
  return { tree: await scan(workspace, before), changedAt: statSync(workspace).ctimeMs };
}

function snapshotAfter(store: Store, runId: string, time: number): Later | undefined {
  const since = idPrefixAt(new Date(time));
  const next = runIds(store.claims).find((id) => id > runId && id >= since && existsSync(runFolder(id)));
  const snapshot = next && outlineOf(runFolder(next)).start.snapshot;
  if (!snapshot) return undefined;
  return { tree: store.load(snapshot.id), changedAt: store.coverOf(snapshot.id).changedAt };
}
