import { createHash } from 'node:crypto';
import { closeSync, openSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError } from '../../errors.ts';
import { homeFolder } from '../../home.ts';
import {
  createIn,
  ifPresent,
  makePrivateFolder,
  namesIn,
  PRIVATE_FILE,
  replaceFile,
  sha256,
  syncPaths,
  temporaryName,
} from '../disk.ts';
import type { SnapshotNote } from '../entries.ts';
import { isHeld } from '../owner.ts';
import { requireCopyable } from './limit.ts';
import { PIECE_BYTES, pour } from './pour.ts';
import { scan } from './scan.ts';
import type { Item, Tree } from './tree.ts';

const SNAPSHOT_FORMAT = 1;
const SWEEP_WAIT_MS = 300_000;

export function historyFolder(): string {
  return join(homeFolder(), 'history');
}

interface Cover {
  format: number;
  pages: string[];
  /** The change time of the workspace's own folder, which no page lists. */
  changedAt: number;
}

export interface Snapshot {
  note: SnapshotNote;
  tree: Tree;
  /** Resolves once the snapshot would outlive the machine. */
  durable: Promise<void>;
}

/**
 * One workspace's history: objects named by their hash. An object is a file's bytes, a page of a snapshot's
 * listing, or a snapshot, which is a list of pages.
 */
export class Store {
  readonly folder: string;
  readonly objects: string;
  /** Holds an empty file for each run that uses the store. */
  readonly claims: string;
  /** Holds an owner file for each process that is removing objects. */
  readonly sweepers: string;
  /** Names the newest snapshot, whose stamps spare the next one from reading unchanged files. */
  readonly latest: string;

  constructor(folder: string) {
    this.folder = folder;
    this.objects = join(folder, 'objects');
    this.claims = join(folder, 'runs');
    this.sweepers = join(folder, 'sweepers');
    this.latest = join(folder, 'latest');
  }

  static of(workspace: string): Store {
    return new Store(join(historyFolder(), sha256(workspace).slice(0, 32)));
  }

  /** A run claims and then looks for sweepers; a sweeper does the reverse. So one always sees the other. */
  async claim(runId: string): Promise<void> {
    createIn(this.claims, () => writeFileSync(join(this.claims, runId), '', { mode: PRIVATE_FILE }));
    const deadline = Date.now() + SWEEP_WAIT_MS;
    while (namesIn(this.sweepers).some((name) => isHeld(join(this.sweepers, name)))) {
      if (Date.now() > deadline) throw new EnvironmentError(`A prune of ${this.folder} does not end.`);
      await sleep(20);
    }
    makePrivateFolder(this.objects);
  }

  path(hash: string): string {
    return join(this.objects, hash);
  }

  read(hash: string): Buffer {
    const bytes = /^[0-9a-f]{64}$/.test(hash) ? ifPresent(() => readFileSync(this.path(hash))) : undefined;
    if (!bytes || sha256(bytes) !== hash) throw this.damaged(hash);
    return bytes;
  }

  damaged(hash: string): EnvironmentError {
    return new EnvironmentError(
      `The workspace's history is incomplete: ${this.path(hash)} is missing or altered.`,
    );
  }

  coverOf(snapshot: string): Cover {
    const cover = JSON.parse(this.read(snapshot).toString()) as Cover;
    if (cover.format !== SNAPSHOT_FORMAT)
      throw new EnvironmentError(`Snapshot format ${cover.format} needs a newer deskhand.`);
    return cover;
  }

  itemsOf(page: string): [string, Item][] {
    return JSON.parse(this.read(page).toString()) as [string, Item][];
  }

  load(snapshot: string): Tree {
    return new Map(this.coverOf(snapshot).pages.flatMap((page) => this.itemsOf(page)));
  }

  /** `known` is an earlier snapshot of this store. With `whole`, it throws rather than leave out a copy. */
  async take(workspace: string, { known = this.newest(), whole = false } = {}): Promise<Snapshot> {
    const added: string[] = [];
    const tree = await scan(workspace, known, (file, size) => this.#keepFile(file, size, added));
    if (whole) requireCopyable(workspace, tree);
    const digest = createHash('sha256');
    const pages: string[] = [];
    let page: [string, Item][] = [];
    let files = 0;
    for (const [path, item] of tree) {
      digest.update(`${path}\0${item.kind}\0${item.mode}\0${item.content}\0`);
      if (item.kind !== 'folder') files++;
      page.push([path, item]);
      // The names decide where a page ends, so a new file alters one page and shifts no other.
      if (sha256(path).startsWith('00')) {
        pages.push(this.#keep(JSON.stringify(page), added));
        page = [];
      }
    }
    pages.push(this.#keep(JSON.stringify(page), added));
    const cover: Cover = { format: SNAPSHOT_FORMAT, pages, changedAt: statSync(workspace).ctimeMs };
    const id = this.#keep(JSON.stringify(cover), added);
    const durable = syncPaths(added.length > 0 ? [...added, this.objects] : []).then(() => {
      if (this.newestId() !== id) replaceFile(this.latest, id);
    });
    // The caller meets a failure when it awaits this, which may be much later.
    durable.catch(() => {});
    return { note: { id, digest: digest.digest('hex'), files }, tree, durable };
  }

  newestId(): string | undefined {
    return ifPresent(() => readFileSync(this.latest, 'utf8'));
  }

  newest(): Tree {
    try {
      const id = this.newestId();
      return id ? this.load(id) : new Map();
    } catch {
      // It only saves time. Without it every file is read.
      return new Map();
    }
  }

  /** The size shows up an object that a power cut left empty. */
  #has(hash: string, size: number): boolean {
    return statSync(this.path(hash), { throwIfNoEntry: false })?.size === size;
  }

  #keep(text: string, added: string[]): string {
    const hash = sha256(text);
    if (!this.#has(hash, Buffer.byteLength(text))) {
      replaceFile(this.path(hash), text);
      added.push(this.path(hash));
    }
    return hash;
  }

  async #keepFile(file: number, size: number, added: string[]): Promise<string> {
    // A small file is cheaper to read twice than to copy in vain.
    const first = size <= PIECE_BYTES ? await pour(file, size) : undefined;
    if (first && this.#has(first, size)) return first;
    const temporary = temporaryName(this.path('file'));
    const copy = openSync(temporary, 'wx', PRIVATE_FILE);
    try {
      const hash = await pour(file, size, copy);
      renameSync(temporary, this.path(hash));
      added.push(this.path(hash));
      return hash;
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    } finally {
      closeSync(copy);
    }
  }
}
