import { chownSync, mkdirSync, mkdtempSync, rmdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { EnvironmentError, messageOf } from '../errors.ts';
import { startJanitor } from './janitor.ts';

/** A socket's path holds 107 bytes, and the names in a scratch folder take up to this many. */
const MAX_BASE_LENGTH = 107 - 45;

/** A private folder for one sandbox's sockets and settings. It goes when deskhand does, even on SIGKILL. */
export class Scratch {
  readonly path: string;
  readonly remove: () => Promise<void>;
  readonly #owner: { uid: number; gid: number };

  constructor(owner: { uid: number; gid: number }) {
    this.#owner = owner;
    // Another user may have no way into root's own temporary folder.
    const usable = tmpdir().length <= MAX_BASE_LENGTH && owner.uid === process.geteuid?.();
    this.path = mkdtempSync(join(usable ? tmpdir() : '/tmp', 'deskhand-'));
    try {
      this.#give(this.path);
    } catch (cause) {
      rmdirSync(this.path);
      throw new EnvironmentError(
        `Under root, a desktop runs as the user ${owner.uid}, and this root may not act as that user ` +
          `(${messageOf(cause)}). Run deskhand as an ordinary user, or give the container a range of user ids.`,
        { cause },
      );
    }
    this.remove = startJanitor('rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }', [this.path]);
  }

  /** Makes a folder that the owner can write, and returns its path. */
  folder(name: string): string {
    const path = join(this.path, name);
    if (dirname(name) !== '.') this.folder(dirname(name));
    if (mkdirSync(path, { recursive: true })) this.#give(path);
    return path;
  }

  /** Writes `files` below the folder `name`, and returns that folder's path. */
  write(name: string, files: Record<string, string | Buffer>): string {
    for (const [file, content] of Object.entries(files)) {
      this.folder(dirname(join(name, file)));
      writeFileSync(join(this.path, name, file), content);
      this.#give(join(this.path, name, file));
    }
    return this.folder(name);
  }

  #give(path: string): void {
    if (this.#owner.uid !== process.geteuid?.()) chownSync(path, this.#owner.uid, this.#owner.gid);
  }
}
