import { existsSync } from 'node:fs';
import { EnvironmentError } from '../../errors.ts';
import { idPrefixAt, runFolder, runIds } from '../layout.ts';
import { lastSignOfLife, type Outline, outlineOf } from '../lines.ts';
import { HEARTBEAT_MS } from '../owner.ts';
import { scan } from './scan.ts';
import { Store } from './store.ts';
import { type Difference, differences, type Tree } from './tree.ts';

export interface Changes {
  store: Store;
  before: Tree;
  /** What the run did. */
  made: Difference[];
  /** In a run that was cut off: files changed after it died, and perhaps by the run before that. */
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
  const after = next ?? (existsSync(start.workspace) ? await scan(start.workspace, before) : before);
  const deadBy = status === 'running' ? Infinity : lastAlive + HEARTBEAT_MS * 1.25;
  // A folder's time moves with every name in it, so it says nothing of who made the folder.
  const isLate = ({ after: item }: Difference): boolean =>
    !!item && item.kind !== 'folder' && item.changedAt > deadBy;
  const found = differences(before, after);
  return {
    store,
    before,
    made: found.filter((difference) => !isLate(difference)),
    doubtful: found.filter((difference) => isLate(difference) && difference.before),
    live: !next,
  };
}

function snapshotAfter(store: Store, runId: string, time: number): Tree | undefined {
  const since = idPrefixAt(new Date(time));
  const next = runIds(store.claims).find((id) => id > runId && id >= since && existsSync(runFolder(id)));
  const snapshot = next && outlineOf(runFolder(next)).start.snapshot;
  return snapshot ? store.load(snapshot.id) : undefined;
}
