import { statSync } from 'node:fs';
import { EnvironmentError } from '../../errors.ts';
import type { Outline } from '../lines.ts';
import type { Store } from './store.ts';

type Level = 'snapshot' | 'page' | 'file';

/** Counts who needs each object of a store. What many snapshots share is read once. */
export class Ledger {
  /** The size of all that is needed. */
  bytes = 0;
  /** False once a listing could not be read: then nobody knows what else is needed. */
  complete = true;
  readonly #store: Store;
  readonly #users = new Map<string, number>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Counts a run in (1) or out (-1). */
  count({ start, end }: Outline, by: 1 | -1): void {
    for (const snapshot of [start.snapshot, end?.snapshot])
      if (snapshot) this.#count('snapshot', snapshot.id, by);
  }

  needs(hash: string, level?: Level): boolean {
    const levels = level ? [level] : ['snapshot', 'page', 'file'];
    return levels.some((each) => this.#users.get(each + hash));
  }

  // The level is part of the key because a workspace may hold a file with the very bytes of a listing.
  #count(level: Level, hash: string, by: 1 | -1): void {
    const before = this.#users.get(level + hash) ?? 0;
    this.#users.set(level + hash, before + by);
    if (before > 0 && before + by > 0) return;
    this.bytes += by * (statSync(this.#store.path(hash), { throwIfNoEntry: false })?.size ?? 0);
    try {
      if (level === 'snapshot')
        for (const page of this.#store.coverOf(hash).pages) this.#count('page', page, by);
      if (level === 'page') {
        for (const [, item] of this.#store.itemsOf(hash))
          if (item.kind === 'file') this.#count('file', item.content, by);
      }
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      this.complete = false;
    }
  }
}
