import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../errors.ts';
import { homeFolder } from '../../home.ts';
import { ifPresent, makePrivateFolder, namesIn, PRIVATE_FILE, replaceFile } from '../../journal/disk.ts';
import { hold, isHeld, lastTouched } from '../../journal/owner.ts';

// A job is a folder on the shared volume, through which the submitter and the workers say all that they have to
// say. Temporal decides who works on it and when, and sees only its ticket.

/** The number is the version of the stored format. */
const JOBS = 'jobs-1';
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const ABANDONED_MS = 30 * 86_400_000;
export const POLL_MS = 100;

export const LOST = 'Its worker was lost after it began to send or save, so it was not run again.';

/** An order may hold a password, so it is stored sealed. Neither the volume nor the history opens it alone. */
export interface Ticket {
  id: string;
  key: string;
}

/** `usage` tells a fault in the order from one in the worker's machine. */
export type Result<Value = unknown> = { value: Value } | { error: string; usage: boolean };

export class Job {
  readonly id: string;
  readonly #folder: string;

  constructor(id: string) {
    if (!/^[0-9a-f]{24}$/.test(id)) throw new TypeError('This is not the id of a job.');
    this.id = id;
    this.#folder = join(homeFolder(), JOBS, id);
  }

  /** `remove` ends the job's time on the volume. */
  static create(order: unknown): { job: Job; ticket: Ticket; remove: () => void } {
    const job = new Job(randomBytes(12).toString('hex'));
    const [key, nonce] = [randomBytes(32), randomBytes(NONCE_BYTES)];
    const cipher = createCipheriv(CIPHER, key, nonce);
    const sealed = Buffer.concat([cipher.update(JSON.stringify(order)), cipher.final()]);
    makePrivateFolder(job.#folder);
    const letGo = hold(job.path('submitter'));
    writeFileSync(job.path('order'), Buffer.concat([nonce, cipher.getAuthTag(), sealed]), {
      mode: PRIVATE_FILE,
      flush: true,
    });
    const remove = (): void => {
      letGo();
      job.#remove();
    };
    return { job, ticket: { id: job.id, key: key.toString('base64') }, remove };
  }

  /** Removes the jobs whose submitter has died, once they have ended. Their journals stay. */
  static sweep(): void {
    for (const id of namesIn(join(homeFolder(), JOBS)).filter((name) => /^[0-9a-f]{24}$/.test(name))) {
      const job = new Job(id);
      const over = job.read('result') || Date.now() - lastTouched(job.#folder) > ABANDONED_MS;
      if (over && !job.attended) job.#remove();
    }
  }

  get exists(): boolean {
    return existsSync(this.path('order'));
  }

  /** Whether the submitter is still there. */
  get attended(): boolean {
    return isHeld(this.path('submitter'));
  }

  /** A job that is no longer there is not wanted either. */
  get cancelled(): boolean {
    return !this.exists || existsSync(this.path('cancelled'));
  }

  cancel(): void {
    ifPresent(() => this.write('cancelled', true));
  }

  path(name: string): string {
    return join(this.#folder, name);
  }

  open(key: string): unknown {
    const bytes = readFileSync(this.path('order'));
    const decipher = createDecipheriv(CIPHER, Buffer.from(key, 'base64'), bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    const sealed = bytes.subarray(NONCE_BYTES + TAG_BYTES);
    return JSON.parse(Buffer.concat([decipher.update(sealed), decipher.final()]).toString());
  }

  read(name: string): unknown {
    return ifPresent(() => JSON.parse(readFileSync(this.path(name), 'utf8')) as unknown);
  }

  write(name: string, value: unknown): void {
    replaceFile(this.path(name), JSON.stringify(value));
  }

  names(): string[] {
    return namesIn(this.#folder);
  }

  /** The runs that were begun for it, oldest first. */
  runs(): string[] {
    return (ifPresent(() => readFileSync(this.path('runs'), 'utf8')) ?? '').match(/^.+(?=;$)/gm) ?? [];
  }

  /** On the disk when it returns. A run that is not listed has not acted. */
  addRun(runId: string): void {
    appendFileSync(this.path('runs'), `\n${runId};\n`, { mode: PRIVATE_FILE, flush: true });
  }

  /** Whether a live worker has it. */
  get inHand(): boolean {
    return isHeld(this.#owner(this.#owners()));
  }

  /** Takes the job, unless a live worker has it. `number` counts the workers that have had it, with this one. */
  take(): { number: number; superseded: () => boolean; release: () => void } | undefined {
    const number = this.#owners() + 1;
    if (isHeld(this.#owner(number - 1))) return undefined;
    try {
      const release = hold(this.#owner(number));
      return { number, superseded: () => existsSync(this.#owner(number + 1)), release };
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return undefined;
      throw error;
    }
  }

  /** Whether a live worker has a desktop open for it. */
  get hosted(): boolean {
    return this.names().some((name) => name.startsWith('desktop-') && isHeld(this.path(name)));
  }

  /** Says that this worker has one, until the result is called. */
  host(): () => void {
    return hold(this.path(`desktop-${randomBytes(6).toString('hex')}`));
  }

  #owner(number: number): string {
    return this.path(`worker-${number}`);
  }

  #owners(): number {
    let count = 0;
    while (existsSync(this.#owner(count + 1))) count++;
    return count;
  }

  #remove(): void {
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
