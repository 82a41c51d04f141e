import { mkdirSync, promises, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { codeOf } from '../errors.ts';
import { crypto } from './crypto.ts';

export const PRIVATE_FILE = 0o600;

export function sha256(data: string | Buffer): string {
  return crypto().hash('sha256', data);
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** What `read` returns, or undefined where its file does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Makes the folder and something in it. A prune may remove the empty folder in between, but only once. */
export function createIn<T>(folder: string, create: () => T): T {
  const attempt = (): { made: T } => {
    makePrivateFolder(folder);
    return { made: create() };
  };
  return (ifPresent(attempt) ?? attempt()).made;
}

export function namesIn(folder: string): string[] {
  return ifPresent(() => readdirSync(folder)) ?? [];
}

/** A name that no other process, on any machine, picks at the same time. */
export function temporaryName(path: string): string {
  return `${path}.${crypto().randomBytes(6).toString('hex')}.tmp`;
}

/** A reader sees the old content or the new, never a part. */
export function replaceFile(path: string, data: string | Buffer): void {
  const temporary = temporaryName(path);
  writeFileSync(temporary, data, { mode: PRIVATE_FILE });
  renameSync(temporary, path);
}

/** Resolves once the files and folders would outlive the machine. */
export async function syncPaths(paths: readonly string[]): Promise<void> {
  const queue = paths.values();
  const drain = async (): Promise<void> => {
    for (const path of queue) {
      const file = await promises.open(path, 'r');
      await file.sync().finally(() => file.close());
    }
  };
  // Three at once share the file system's commits, and leave one of Node's four threads to others.
  await Promise.all([drain(), drain(), drain()]);
}

/** Returns a function for a long loop to await. It lets the event loop turn every few milliseconds. */
export function pacer(): () => Promise<void> | undefined {
  let since = Date.now();
  return () => {
    if (Date.now() - since < 8) return undefined;
    return new Promise((resolve) =>
      setImmediate(() => {
        since = Date.now();
        resolve();
      }),
    );
  };
}
