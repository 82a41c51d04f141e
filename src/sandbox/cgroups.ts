import { randomBytes } from 'node:crypto';
import { accessSync, constants, existsSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { startJanitor } from './janitor.ts';
import { unlessEnded } from './processes.ts';

export type Controller = 'memory' | 'pids';
const CONTROLLERS: Controller[] = ['memory', 'pids'];

/** Version 2 gives limits only to the children of a cgroup with no process in it, so deskhand moves in here. */
const OWN_LEAF = 'deskhand-itself';

/** A group cannot go until the last process in it has, which after a SIGKILL to deskhand takes a moment. */
const REMOVE = `for group; do
  tries=0
  until rmdir -- "$group" || [ ! -d "$group" ] || [ $((tries += 1)) -gt 200 ]; do
    while read -r pid; do kill -9 "$pid"; done <"$group/cgroup.procs"
    sleep 0.05
  done
done`;

/** A cgroup that deskhand is in, and may make groups below. */
export interface Parent {
  folder: string;
  version: 1 | 2;
  controllers: Controller[];
}

/** One sandbox's own groups. */
export interface Groups {
  /** Those that limit it, with their folders. */
  folders: Partial<Record<Controller, string>>;
  /** Open files, one for each group. A process joins by writing 0. The caller closes them. */
  doors: number[];
  remove: () => Promise<void>;
}

const words = (path: string): string[] => readFileSync(path, 'utf8').split(/\s+/).filter(Boolean);

function handedDown(folder: string): Controller[] {
  const offered = CONTROLLERS.filter((name) => words(join(folder, 'cgroup.controllers')).includes(name));
  const control = join(folder, 'cgroup.subtree_control');
  if (offered.every((name) => words(control).includes(name))) return offered;
  const members = words(join(folder, 'cgroup.procs'));
  const ours = [String(process.pid), ...words('/proc/thread-self/children')];
  // A cgroup that is shared, as with a terminal's shell, is not deskhand's to rearrange.
  if (!members.every((pid) => ours.includes(pid))) return [];
  mkdirSync(join(folder, OWN_LEAF), { recursive: true });
  for (const pid of members) writeFileSync(join(folder, OWN_LEAF, 'cgroup.procs'), pid);
  writeFileSync(control, offered.map((name) => `+${name}`).join(' '));
  return offered;
}

/** `membership` is as /proc/self/cgroup gives it, and `root` is where the hierarchies are mounted. */
export function findParents(membership = '/proc/self/cgroup', root = '/sys/fs/cgroup'): Parent[] {
  const lines = existsSync(membership) ? readFileSync(membership, 'utf8').split('\n') : [];
  return lines.flatMap((line): Parent[] => {
    const [, names, path = ''] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    const version = names === '' ? 2 : 1;
    const named = CONTROLLERS.filter((name) => names?.split(',').includes(name));
    if (version === 1 && named.length === 0) return [];
    const folder = join(root, names ?? '', basename(path) === OWN_LEAF ? dirname(path) : path);
    try {
      accessSync(join(folder, 'cgroup.procs'), constants.W_OK);
      const controllers = version === 1 ? named : handedDown(folder);
      return controllers.length > 0 ? [{ folder, version, controllers }] : [];
    } catch {
      // Read-only, another user's, or not mounted.
      return [];
    }
  });
}

function settings(controller: Controller, version: 1 | 2, most: number): [string, number][] {
  if (controller === 'pids') return [['pids.max', most]];
  // Without the second of each, a runaway would go on into swap. A kernel that counts no swap lacks the file.
  // prettier-ignore
  return version === 1
    ? [['memory.limit_in_bytes', most], ['memory.memsw.limit_in_bytes', most]]
    : [['memory.max', most], ['memory.swap.max', 0]];
}

/** How many processes the kernel has ended for a group's memory. Each version has its own file for that. */
export function killsIn(group: string): number {
  const file = ['memory.events', 'memory.oom_control'].map((name) => join(group, name)).find(existsSync);
  const counts = file && unlessEnded(() => readFileSync(file, 'utf8'));
  return Number(/^oom_kill (\d+)/m.exec(counts ?? '')?.[1] ?? 0);
}

/** Makes a group with these limits below each parent that lets us. They go when deskhand does. */
export function makeGroups(most: Record<Controller, number>, parents = findParents()): Groups {
  const name = `deskhand-${process.pid}-${randomBytes(4).toString('hex')}`;
  const paths = parents.map(({ folder }) => join(folder, name));
  const remove = paths.length > 0 ? startJanitor(REMOVE, paths) : async () => {};
  const groups: Groups = { folders: {}, doors: [], remove };
  for (const { folder, version, controllers } of parents) {
    const group = join(folder, name);
    try {
      mkdirSync(group);
      for (const controller of controllers) {
        for (const [index, [file, value]] of settings(controller, version, most[controller]).entries()) {
          if (index === 0 || existsSync(join(group, file))) writeFileSync(join(group, file), String(value));
        }
      }
      // A thread that moves itself takes no lock. Any other move waits 5 to 20 ms for every core to pause.
      groups.doors.push(openSync(join(group, version === 1 ? 'tasks' : 'cgroup.procs'), 'w'));
      for (const controller of controllers) groups.folders[controller] = group;
    } catch {
      // The kernel has refused, so the watch and resource limits stand in.
    }
  }
  return groups;
}
