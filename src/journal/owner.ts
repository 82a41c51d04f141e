import {
  closeSync,
  ftruncateSync,
  futimesSync,
  openSync,
  readFileSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { ifPresent, PRIVATE_FILE } from './disk.ts';

// An owner file says which process holds something. A pid alone would not do: pids are reused, and mean
// nothing on another machine or in another container. There, the file's time stands in as a heartbeat.

export const HEARTBEAT_MS = 1000;
/** Long enough for a busy event loop, a network file system's attribute cache and some clock skew. */
const SILENCE_MS = 120_000;

/** Where a pid has its meaning: one boot of one kernel, and one pid namespace. */
function pidSpace(): string {
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return `${boot}/${readlinkSync('/proc/self/ns/pid')}`;
}

/** When the process began, in clock ticks since boot. Undefined once it has died. */
function startOf(pid: string): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? undefined : fields[19];
  } catch {
    return undefined;
  }
}

/** Creates the owner file, which must not exist. Returns the way to let go, which leaves it empty. */
export function hold(path: string): () => void {
  const pid = readlinkSync('/proc/self');
  const file = openSync(path, 'wx', PRIVATE_FILE);
  try {
    writeFileSync(file, `${pidSpace()} ${pid} ${startOf(pid)}`);
  } catch (error) {
    closeSync(file);
    throw error;
  }
  const attempt = (change: () => void): void => {
    try {
      change();
    } catch {
      // On a disk that refuses even this, the heartbeat stops, which says the same.
    }
  };
  const heartbeat = setInterval(() => attempt(() => futimesSync(file, new Date(), new Date())), HEARTBEAT_MS);
  heartbeat.unref();
  let held = true;
  return () => {
    if (!held) return;
    held = false;
    clearInterval(heartbeat);
    // Truncating works on a full disk, and keeps the time at which the holder was last alive.
    attempt(() => ftruncateSync(file));
    closeSync(file);
  };
}

export function isHeld(path: string): boolean {
  const [space, pid, start] = ifPresent(() => readFileSync(path, 'utf8'))?.split(' ') ?? [];
  if (!pid || !start) return false;
  if (space === pidSpace()) return startOf(pid) === start;
  return Date.now() - lastTouched(path) < SILENCE_MS;
}

/** Zero for a file that does not exist. */
export function lastTouched(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
