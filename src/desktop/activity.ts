import { closeSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';

// How hard the applications are working, from the kernel's own count for each thread. A quiet screen with a
// busy process behind it is not finished. These files live in memory, so reading them at once is quickest.

interface Thread {
  schedule: number;
  status: number;
  nanoseconds: number;
}

export class Activity {
  readonly #threads = new Map<string, Thread>();
  readonly #buffer = Buffer.alloc(128);
  #roots: number[] = [];
  #newestProcess = '';

  /** Whether there is any process to watch. */
  get known(): boolean {
    return this.#threads.size > 0;
  }

  /** Watches these processes and all their descendants. */
  watch(roots: number[]): void {
    if (roots.join() !== this.#roots.join()) this.#newestProcess = '';
    this.#roots = roots;
    this.#refresh();
  }

  /** The milliseconds that threads spent running, or waiting for a core, since the last call. */
  spent(): number {
    this.#refresh();
    let total = 0;
    for (const [path, thread] of this.#threads) {
      const [running, waiting] = this.#read(thread.schedule).split(' ');
      const nanoseconds = Number(running) + Number(waiting);
      if (Number.isNaN(nanoseconds)) this.#forget(path);
      else total += nanoseconds - thread.nanoseconds;
      thread.nanoseconds = nanoseconds;
    }
    return total / 1e6;
  }

  /** Whether a thread wants a core, or waits for the disk, right now. The count above lags for those. */
  working(): boolean {
    for (const { status } of this.#threads.values()) {
      const line = this.#read(status);
      if (/^\) [RD]/.test(line.slice(line.lastIndexOf(')')))) return true;
    }
    return false;
  }

  close(): void {
    this.#roots = [];
    for (const path of this.#threads.keys()) this.#forget(path);
  }

  #refresh(): void {
    // The last field is the newest process or thread on the machine. While it stands, no thread is new.
    const newest = readFileSync('/proc/loadavg', 'latin1').split(' ')[4] ?? '';
    if (newest === this.#newestProcess) return;
    this.#newestProcess = newest;
    const gone = new Set(this.#threads.keys());
    const processes = [...this.#roots];
    for (const pid of processes) {
      for (const id of unlessEnded(() => readdirSync(`/proc/${pid}/task`)) ?? []) {
        const path = `/proc/${pid}/task/${id}`;
        if (!gone.delete(path)) this.#follow(path);
        const children = unlessEnded(() => readFileSync(`${path}/children`, 'latin1'));
        if (children) processes.push(...children.trim().split(' ').map(Number));
      }
    }
    for (const path of gone) this.#forget(path);
  }

  #follow(path: string): void {
    const [schedule, status] = ['schedstat', 'stat'].map((file) =>
      unlessEnded(() => openSync(`${path}/${file}`, 'r')),
    );
    if (schedule !== undefined && status !== undefined)
      this.#threads.set(path, { schedule, status, nanoseconds: 0 });
    else for (const file of [schedule, status]) if (file !== undefined) closeSync(file);
  }

  #forget(path: string): void {
    const thread = this.#threads.get(path);
    if (thread) for (const file of [thread.schedule, thread.status]) closeSync(file);
    this.#threads.delete(path);
  }

  #read(file: number): string {
    const length = unlessEnded(() => readSync(file, this.#buffer, 0, this.#buffer.length, 0));
    return this.#buffer.toString('latin1', 0, length ?? 0);
  }
}

/** A thread can end between any two reads. */
function unlessEnded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
