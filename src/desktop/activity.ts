import { ProcFiles } from './proc-files.ts';

// How hard the applications are working, from the kernel's own count for each thread. A quiet screen with a
// busy process behind it is not finished. These files live in memory, so reading them at once is quickest.

interface Thread {
  pid: number;
  schedule: string;
  status: string;
  nanoseconds: number;
}

const firstThread = (pid: number): string => `/proc/${pid}/task/${pid}`;

export class Activity {
  readonly #threads = new Map<string, Thread>();
  readonly #files = new ProcFiles();
  #roots: number[] = [];

  /** Whether there is any process to watch. */
  get known(): boolean {
    return this.#threads.size > 0;
  }

  /** Watches these processes and all their descendants. */
  watch(roots: number[]): void {
    if (roots.join() !== this.#roots.join()) this.close();
    this.#roots = roots;
    for (const pid of roots) this.#follow(pid);
  }

  /** The milliseconds that threads spent running, or waiting for a core, since the last call. */
  spent(): number {
    let total = 0;
    const inheriting = this.#roots.map(firstThread);
    const listed = new Set<number>();
    const ended = new Map<string, Thread>();
    // The loop also comes to the threads that it adds.
    for (const [path, thread] of this.#threads) {
      const [running, waiting] = this.#files.poll(thread.schedule).split(' ');
      const nanoseconds = Number(running) + Number(waiting);
      // Only a thread that has run can have started another. The first process also inherits orphans.
      if (nanoseconds === thread.nanoseconds && !inheriting.includes(path)) continue;
      if (!listed.has(thread.pid)) this.#follow(thread.pid);
      listed.add(thread.pid);
      if (Number.isNaN(nanoseconds)) {
        ended.set(path, thread);
        // Its children have gone to another thread of its process.
        for (const heir of this.#files.threadsOf(thread.pid)) this.#followChildren(heir);
      } else {
        total += nanoseconds - thread.nanoseconds;
        thread.nanoseconds = nanoseconds;
        this.#followChildren(path);
      }
    }
    for (const [path, thread] of ended) this.#forget(path, thread);
    return total / 1e6;
  }

  /** Whether a thread wants a core, or waits for the disk, right now. The count above lags for those. */
  working(): boolean {
    for (const { status } of this.#threads.values()) {
      const line = this.#files.poll(status);
      if (/^\) [RD]/.test(line.slice(line.lastIndexOf(')')))) return true;
    }
    return false;
  }

  close(): void {
    this.#roots = [];
    for (const [path, thread] of this.#threads) this.#forget(path, thread);
  }

  #followChildren(thread: string): void {
    for (const pid of this.#files.childrenOf(thread))
      if (!this.#threads.has(firstThread(pid))) this.#follow(pid);
  }

  #follow(pid: number): void {
    for (const path of this.#files.threadsOf(pid)) {
      if (!this.#threads.has(path))
        this.#threads.set(path, {
          pid,
          schedule: `${path}/schedstat`,
          status: `${path}/stat`,
          nanoseconds: 0,
        });
    }
  }

  #forget(path: string, { schedule, status }: Thread): void {
    for (const file of [schedule, status]) this.#files.release(file);
    this.#threads.delete(path);
  }
}
