import { readFileSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { killsIn, makeGroups, type Controller, type Groups } from './cgroups.ts';
import { watchMemory } from './memory-watch.ts';
import type { Sandbox } from './ports.ts';
import { unlessEnded } from './processes.ts';

const MIB = 2 ** 20;
const FOLDERS_IN_MEMORY = ['/tmp', '/run/user', '/dev/shm'];

/** What holds a runaway in one sandbox. */
export interface Limits extends Omit<Groups, 'folders'> {
  /** The size of each folder that lives in memory. */
  temporaryBytes: number;
  /** Goes before the command, for what no cgroup holds. */
  inside: string[];
  /** Watches the memory of a sandbox that has started, unless a cgroup does. */
  hold: (first: number, exited: Promise<unknown>) => void;
  describe: Sandbox['limits'];
  overrun: Sandbox['overrun'];
}

function setting(name: string, least: number, otherwise: number): number {
  const given = process.env[name]?.trim();
  if (!given) return otherwise;
  if (/^\d{1,7}$/.test(given) && Number(given) >= least) return Number(given);
  throw new UsageError(`${name} is "${oneLine(given)}". Give a whole number from ${least} to 9999999.`);
}

/** Memory and temporary disk are in MiB. Throws UsageError. */
export function limitSettings(): Record<'memory' | 'processes' | 'temporary', number> {
  // In a container, the machine's memory is not what there is to share.
  const total = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const memory = setting('DESKHAND_MEMORY_MB', 64, Math.min(4096, Math.floor(total / MIB / 2)));
  return {
    memory,
    processes: setting('DESKHAND_PROCESSES', 32, 2048),
    // Ending a process frees no file, so the three folders together must leave some memory.
    temporary: setting('DESKHAND_TMP_MB', 8, Math.min(1024, Math.floor(memory / 4))),
  };
}

/** Before Linux 5.14 the count was of all the user's processes, not of those in one sandbox. */
function countsEachSandbox(): boolean {
  return release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
}

/** `asRoot`: the sandbox's processes are root's on the host, whom the kernel spares the count of processes. */
export function limitsFor(asRoot: boolean): Limits {
  const { memory, processes, temporary } = limitSettings();
  const { folders, doors, remove } = makeGroups({ memory: memory * MIB, pids: processes });
  // This stops one process between two looks of the watch. It counts what is reserved, of which a browser uses a part.
  const reserved = Math.max(2 * memory, memory + 1024);
  const counted = !folders.pids && !asRoot && countsEachSandbox();
  const rlimits = [
    ...(folders.memory ? [] : [`--data=${reserved * MIB}`]),
    ...(counted ? [`--nproc=${processes}`] : []),
  ];
  const joined = (controller: Controller): boolean => {
    const group = folders[controller];
    return group !== undefined && !!unlessEnded(() => readFileSync(join(group, 'cgroup.procs')).length);
  };
  const kills = { watched: 0, told: 0 };

  return {
    doors,
    remove,
    temporaryBytes: temporary * MIB,
    inside: rlimits.length > 0 ? ['prlimit', ...rlimits, '--'] : [],
    hold(first, exited) {
      if (joined('memory')) return;
      const limit = { bytes: memory * MIB, folders: FOLDERS_IN_MEMORY, folderBytes: temporary * MIB };
      void exited.then(watchMemory(first, limit, () => kills.watched++));
    },
    overrun() {
      const count = kills.watched + (folders.memory ? killsIn(folders.memory) : 0);
      if (count <= kills.told) return undefined;
      kills.told = count;
      return `The sandbox ran out of its ${memory} MiB of memory (DESKHAND_MEMORY_MB), so its largest process was ended.`;
    },
    describe: () => ({
      memory: `${memory} MiB for each sandbox, by ${joined('memory') ? 'a cgroup' : 'watching its use, as no cgroup is writable'}`,
      processes:
        joined('pids') || counted
          ? `${processes} processes and threads for each sandbox, by a ${counted ? 'resource limit' : 'cgroup'}`
          : 'not limited: it takes a writable cgroup, or Linux 5.14 and a user other than root',
      temporary: `${temporary} MiB in each of /tmp, /run/user and /dev/shm, by the size of a tmpfs`,
    }),
  };
}
