import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { codeOf, EnvironmentError } from '../errors.ts';

/** The part of the limit on open files that all desktops together may take up with these. */
const SHARE_OF_LIMIT = 1 / 4;

/** Reads the files below /proc that describe a thread. Those of one that has ended read as empty. */
export class ProcFiles {
  readonly #open = new Map<string, number>();
  readonly #buffer = Buffer.alloc(128);
  #keptBelow: number | undefined;

  /** The start of a file that will be read again. It stays open, which is several times as quick, if there is room. */
  poll(path: string): string {
    const file = this.#open.get(path) ?? unlessEnded(() => openSync(path, 'r'));
    if (file === undefined) return '';
    const length = unlessEnded(() => readSync(file, this.#buffer, 0, this.#buffer.length, 0));
    // The kernel hands out the lowest free number, so a high one says that the process is running short.
    if (file < (this.#keptBelow ??= openFilesLimit() * SHARE_OF_LIMIT)) this.#open.set(path, file);
    else closeSync(file);
    return this.#buffer.toString('latin1', 0, length ?? 0);
  }

  release(path: string): void {
    const file = this.#open.get(path);
    if (file !== undefined) closeSync(file);
    this.#open.delete(path);
  }

  threadsOf(pid: number): string[] {
    const folder = `/proc/${pid}/task`;
    return (unlessEnded(() => readdirSync(folder)) ?? []).map((id) => `${folder}/${id}`);
  }

  childrenOf(thread: string): number[] {
    const listed = unlessEnded(() => readFileSync(`${thread}/children`, 'utf8')) ?? '';
    return listed.split(' ').filter(Boolean).map(Number);
  }
}

function openFilesLimit(): number {
  return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'utf8'))?.[1]);
}

/** A thread can end between any two reads. One that cannot be read for want of descriptors is not known to rest. */
function unlessEnded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (cause) {
    if (!['EMFILE', 'ENFILE'].includes(codeOf(cause) ?? '')) return undefined;
    throw new EnvironmentError('Too many files are open. Raise "ulimit -n", or run fewer desktops at once.', {
      cause,
    });
  }
}
