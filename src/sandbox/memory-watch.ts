import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { freemem } from 'node:os';
import { kill, unlessEnded } from './processes.ts';

// Where no cgroup limits a sandbox's memory, deskhand does what the kernel would: past the limit it ends the
// largest process.

/** How often the machine's free memory is read, which costs next to nothing. */
const TICK_MS = 250;
/** Adding up a sandbox costs more. While free memory holds steady, it is done only this many ticks apart. */
const MOST_TICKS = 20;
const TMPFS = 0x01021994;

export interface MemoryLimit {
  bytes: number;
  /** The sandbox's folders that live in memory, and the size of each. */
  folders: readonly string[];
  folderBytes: number;
}

interface Use {
  pid: number;
  own: number;
  shared: number;
}

const read = (path: string): string => unlessEnded(() => readFileSync(path, 'utf8')) ?? '';
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
const bytesIn = (text: string, ...names: string[]): number =>
  1024 * sum(names.map((name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text)?.[1] ?? 0)));

function descendants(first: number): number[] {
  const found = [first];
  for (const pid of found) {
    for (const thread of unlessEnded(() => readdirSync(`/proc/${pid}/task`)) ?? [])
      found.push(...read(`/proc/${pid}/task/${thread}/children`).split(' ').filter(Boolean).map(Number));
  }
  return found.slice(1);
}

/** Quick, but counts a page in full for each process that shares it. */
function roughUse(pid: number): Use {
  const status = read(`/proc/${pid}/status`);
  return { pid, own: bytesIn(status, 'RssAnon', 'VmSwap'), shared: bytesIn(status, 'RssShmem') };
}

/** The kernel walks all of the process's pages for this. */
function exactUse(rough: Use): Use {
  const shares = read(`/proc/${rough.pid}/smaps_rollup`);
  if (!shares.includes('Pss_Anon')) return roughUse(rough.pid);
  return { ...rough, own: bytesIn(shares, 'Pss_Anon', 'SwapPss'), shared: bytesIn(shares, 'Pss_Shmem') };
}

function fileBytes(first: number, { folders, folderBytes }: MemoryLimit): number {
  return sum(
    folders.map((folder) => {
      const found = unlessEnded(() => statfsSync(`/proc/${first}/root${folder}`));
      // Until the sandbox has its own root, the path leads to the host's folder.
      const own = found?.type === TMPFS && found.blocks * found.bsize === folderBytes;
      return own ? (found.blocks - found.bfree) * found.bsize : 0;
    }),
  );
}

/** Ends the largest processes until the rest fit. Returns how many that took, and the bytes still free. */
function enforce(first: number, limit: MemoryLimit): { ended: number; room: number } {
  const files = fileBytes(first, limit);
  // Shared memory is mostly those same files, mapped.
  const roomBeside = (uses: Use[]): number =>
    limit.bytes - sum(uses.map(({ own }) => own)) - Math.max(files, sum(uses.map(({ shared }) => shared)));
  let uses = descendants(first).map(roughUse);
  if (roomBeside(uses) < 0) uses = uses.map(exactUse).sort((a, b) => a.own + a.shared - b.own - b.shared);
  let ended = 0;
  for (; uses.length > 0 && roomBeside(uses) < 0; ended++) kill((uses.pop() as Use).pid);
  return { ended, room: roomBeside(uses) };
}

/** Watches the sandbox whose first process is `first`. Returns the way to stop. */
export function watchMemory(first: number, limit: MemoryLimit, onEnded: () => void): () => void {
  let mostFree = freemem();
  let room = limit.bytes;
  let ticks = 0;
  const timer = setInterval(() => {
    const free = freemem();
    mostFree = Math.max(mostFree, free);
    if (++ticks < MOST_TICKS && mostFree - free < room / 2) return;
    const result = enforce(first, limit);
    [mostFree, room, ticks] = [free, result.room, 0];
    if (result.ended > 0) onEnded();
  }, TICK_MS).unref();
  return () => clearInterval(timer);
}
