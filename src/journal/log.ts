import type { KeyObject } from 'node:crypto';
import { closeSync, fdatasync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Head, signedLine } from './chain.ts';
import { PRIVATE_FILE, sha256 } from './disk.ts';
import type { Entry } from './entries.ts';
import { HEAD_FILE, JOURNAL_FILE } from './layout.ts';

const syncData = promisify(fdatasync);

/** A run's two open files: the chain of signed lines, and the head that says how far it came. */
export class Log {
  readonly #key: KeyObject;
  readonly #runId: string;
  readonly #lines: number;
  readonly #headFile: number;
  readonly #syncs = new Set<Promise<void>>();
  #last: Head | undefined;
  #marked = -1;
  #closed = false;

  constructor(folder: string, runId: string, key: KeyObject) {
    this.#key = key;
    this.#runId = runId;
    this.#headFile = openSync(join(folder, HEAD_FILE), 'wx', PRIVATE_FILE);
    try {
      this.#lines = openSync(join(folder, JOURNAL_FILE), 'ax', PRIVATE_FILE);
    } catch (error) {
      closeSync(this.#headFile);
      throw error;
    }
  }

  /** `stored` names the pictures that this line is the first to cover. */
  write<T extends Pick<Entry, 'type'>>(event: T, stored: string[] = []): T & Pick<Entry, 'seq' | 'time'> {
    const entry = { seq: (this.#last?.head ?? -1) + 1, time: new Date().toISOString(), ...event };
    const prev = this.#last?.hash ?? null;
    const line = signedLine({ ...entry, ...(stored.length > 0 && { stored }), prev }, this.#key);
    writeFileSync(this.#lines, line);
    this.#last = { runId: this.#runId, head: entry.seq, hash: sha256(line.subarray(0, -1)) };
    if (entry.seq === 0) this.#mark(this.#last);
    return entry;
  }

  /** The head moves only once the lines are durable, so after a power cut it is never ahead of them. */
  async sync(): Promise<void> {
    const reached = this.#last;
    const sync = syncData(this.#lines);
    this.#syncs.add(sync);
    await sync.finally(() => this.#syncs.delete(sync));
    if (reached && !this.#closed) this.#mark(reached);
  }

  /** In place, which needs no free space. A later head is never shorter, so nothing of the old one stays. */
  #mark(head: Head): void {
    if (head.head <= this.#marked) return;
    const line = signedLine(head, this.#key);
    writeSync(this.#headFile, line, 0, line.length, 0);
    this.#marked = head.head;
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    // A descriptor's number is given out again at once, so none is closed under a sync.
    await Promise.allSettled(this.#syncs);
    closeSync(this.#lines);
    closeSync(this.#headFile);
  }
}
