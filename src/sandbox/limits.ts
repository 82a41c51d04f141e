import { readFileSync } from 'node:fs';
import { release, totalmem } from 'node:os';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { makeGroups, type Controller, type Groups } from './cgroups.ts';
import type { Sandbox } from './ports.ts';

const MIB = 2 ** 20;

/** What holds a runaway in one sandbox. */
export interface Limits extends Omit<Groups, 'folders'> {
  /** The size of each folder that lives in memory. */
  temporaryBytes: number;
  /** Goes before the command, for what no cgroup holds. */
  inside: string[];
  describe: Sandbox['limits'];
}

function setting(name: string, least: number, otherwise: number): number {
  const given = process.env[name]?.trim();
  if (!given) return otherwise;
  if (/^\d{1,7}$/.test(given) && Number(given) >= least) return Number(given);
  throw new UsageError(`${name} is "${oneLine(given)}". Give a whole number from ${least} to 9999999.`);
}

/** Memory and temporary disk are in MiB. Throws UsageError. */
export function limitSettings(): Record<'memory' | 'processes' | 'temporary', number> {
  return {
    memory: setting('DESKHAND_MEMORY_MB', 64, Math.min(4096, Math.floor(totalmem() / MIB / 2))),
    processes: setting('DESKHAND_PROCESSES', 32, 2048),
    temporary: setting('DESKHAND_TMP_MB', 8, 1024),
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
  // This counts what a process has reserved, of which a browser uses only a part.
  const reserved = Math.max(2 * memory, memory + 1024);
  const counted = !folders.pids && !asRoot && countsEachSandbox();
  const rlimits = [
    ...(folders.memory ? [] : [`--data=${reserved * MIB}`]),
    ...(counted ? [`--nproc=${processes}`] : []),
  ];
  const joined = (controller: Controller): boolean =>
    folders[controller] !== undefined && readFileSync(join(folders[controller], 'cgroup.procs')).length > 0;

  return {
    doors,
    remove,
    temporaryBytes: temporary * MIB,
    inside: rlimits.length > 0 ? ['prlimit', ...rlimits, '--'] : [],
    describe: () => ({
      memory: joined('memory')
        ? `${memory} MiB for each sandbox, by a cgroup`
        : folders.memory
          ? 'not limited: the kernel let no process into the cgroup'
          : `${reserved} MiB for each process, by a resource limit; no cgroup is writable to limit their sum`,
      processes:
        joined('pids') || counted
          ? `${processes} processes and threads for each sandbox, by a ${counted ? 'resource limit' : 'cgroup'}`
          : 'not limited: it takes a writable cgroup, or Linux 5.14 and a user other than root',
      temporary: `${temporary} MiB in each of /tmp, /run/user and /dev/shm, by the size of a tmpfs`,
    }),
  };
}
