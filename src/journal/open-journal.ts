import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Picture } from '../actions/action.ts';
import { codeOf, EnvironmentError, messageOf } from '../errors.ts';
import { PRIVATE_FILE, sha256, syncPaths } from './disk.ts';
import type { EndEntry, Ending, Entry, Event, FirstEntry, RunSummary } from './entries.ts';
import type { Store } from './history/store.ts';
import { differences, fileChanges, type Tree } from './history/tree.ts';
import { HEAD_FILE, OWNER_FILE, PICTURES } from './layout.ts';
import type { Log } from './log.ts';
import type { Journal } from './ports.ts';
import { applyRetention, type Retention } from './retention.ts';
import { count, noTotals, summaryOf } from './summary.ts';

/** No step waits for its picture to reach the disk. Pictures follow in the background, this much later. */
const PICTURE_SYNC_MS = 2000;

interface Parts {
  start: FirstEntry;
  folder: string;
  log: Log;
  /** Lets go of the run's owner file. */
  release: () => void;
  store: Store;
  before: Tree;
  /** Resolves once the run's folder and first snapshot would outlive the machine. */
  durable: Promise<unknown>;
  retention: Retention | undefined;
}

export function cannotWrite(folder: string, cause: unknown): EnvironmentError {
  if (cause instanceof EnvironmentError) return cause;
  const why = ['ENOSPC', 'EDQUOT'].includes(codeOf(cause) ?? '')
    ? 'the disk is full. A run needs room for its pictures and a copy of its workspace. See "deskhand runs prune".'
    : messageOf(cause);
  return new EnvironmentError(`Cannot write the journal in ${folder}: ${why}`, { cause });
}

export class OpenJournal implements Journal {
  readonly runId: string;
  readonly folder: string;
  readonly start: FirstEntry;
  readonly #parts: Parts;
  readonly #totals = noTotals();
  readonly #listeners = new Set<(entry: Entry) => void>();
  readonly #pictures = new Set<string>();
  /** An unchanged screen comes back as the same buffer, which then is not even hashed. */
  readonly #pathOf = new WeakMap<Buffer, string>();
  readonly #unchained: string[] = [];
  readonly #unsynced: string[] = [];
  #pictureTimer: NodeJS.Timeout | undefined;
  #picturesSynced = Promise.resolve();
  /** Why nothing more can be written. */
  #refusal: EnvironmentError | undefined;
  #ended: Promise<RunSummary> | undefined;

  constructor(parts: Parts) {
    this.runId = parts.start.runId;
    this.folder = parts.folder;
    this.start = parts.start;
    this.#parts = parts;
    parts.durable.catch((error: unknown) => this.#fail(error));
  }

  append(event: Event): void {
    this.#announce(this.#write(event));
  }

  async commit(event: Event): Promise<void> {
    this.append(event);
    await this.#sync();
  }

  store({ bytes, mediaType }: Picture): string {
    if (this.#refusal) throw this.#refusal;
    const path =
      this.#pathOf.get(bytes) ?? `${PICTURES}/${sha256(bytes)}.${mediaType === 'image/png' ? 'png' : 'jpg'}`;
    this.#pathOf.set(bytes, path);
    if (this.#pictures.has(path)) return path;
    this.#attempt(() => writeFileSync(join(this.folder, path), bytes, { mode: PRIVATE_FILE }));
    this.#pictures.add(path);
    this.#unchained.push(path);
    this.#unsynced.push(join(this.folder, path));
    this.#pictureTimer ??= setTimeout(() => void this.#syncPictures(), PICTURE_SYNC_MS).unref();
    return path;
  }

  watch(listener: (entry: Entry) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  end(ending: Ending): Promise<RunSummary> {
    return (this.#ended ??= this.#seal(ending));
  }

  async #seal({ status, stop, text, check, unsaved }: Ending): Promise<RunSummary> {
    if (this.#refusal) throw this.#refusal;
    const [history] = await Promise.all([this.#lastSnapshot(), this.#syncPictures()]);
    const totals = this.#totals;
    const end: EndEntry = { type: 'end', status, stop, text, check, unsaved, ...history, totals };
    const entry = this.#write(end);
    this.#refusal = new EnvironmentError(`The run ${this.runId} has ended, and its journal is sealed.`);
    await this.#sync();
    this.#attempt(() => {
      for (const name of [OWNER_FILE, HEAD_FILE]) rmSync(join(this.folder, name), { force: true });
    });
    await this.#close();
    this.#announce(entry);
    if (this.#parts.retention) await applyRetention(this.#parts.retention, this.runId);
    return summaryOf(this.start, end, totals, end.files);
  }

  /** A workspace that cannot be read does not keep the record of the steps from being sealed. */
  async #lastSnapshot(): Promise<Pick<EndEntry, 'files' | 'snapshot'>> {
    const { store, before } = this.#parts;
    try {
      const after = await store.take(this.start.workspace, { known: before });
      await after.durable;
      return { files: fileChanges(differences(before, after.tree)), snapshot: after.note };
    } catch (error) {
      const text = `The workspace could not be recorded, so its changes are not listed: ${messageOf(error)}`;
      this.append({ type: 'note', topic: 'workspace', text });
      process.emitWarning(text);
      return { files: [] };
    }
  }

  #write(event: Event | EndEntry): Entry {
    if (this.#refusal) throw this.#refusal;
    const entry = this.#attempt(() => this.#parts.log.write(event, this.#unchained.splice(0)));
    count(this.#totals, entry);
    return entry;
  }

  #announce(entry: Entry): void {
    for (const listener of this.#listeners) {
      try {
        listener(entry);
      } catch (error) {
        // The entry is written. A broken view must not turn that into a failed step.
        process.emitWarning(`A watcher of the journal failed: ${messageOf(error)}`);
      }
    }
  }

  async #sync(): Promise<void> {
    try {
      await Promise.all([this.#parts.log.sync(), this.#parts.durable]);
    } catch (error) {
      throw this.#fail(error);
    }
  }

  #syncPictures(): Promise<void> {
    clearTimeout(this.#pictureTimer);
    this.#pictureTimer = undefined;
    const files = this.#unsynced.splice(0);
    if (files.length === 0) return this.#picturesSynced;
    return (this.#picturesSynced = this.#picturesSynced
      .then(() => syncPaths([...files, join(this.folder, PICTURES)]))
      .catch((error: unknown) => void this.#fail(error)));
  }

  #attempt<T>(write: () => T): T {
    try {
      return write();
    } catch (error) {
      throw this.#fail(error);
    }
  }

  /** Lets go of the run, so that it shows as interrupted although this process lives on. */
  #fail(error: unknown): EnvironmentError {
    const failure = cannotWrite(this.folder, error);
    this.#refusal ??= failure;
    // Closing can only report the same broken disk again.
    this.#close().catch(() => {});
    return failure;
  }

  async #close(): Promise<void> {
    clearTimeout(this.#pictureTimer);
    this.#parts.release();
    await this.#parts.log.close();
  }
}
