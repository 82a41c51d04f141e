import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../errors.ts';
import { homeFolder } from '../home.ts';
import { oneLine } from '../text.ts';
import { crypto } from './crypto.ts';
import { namesIn } from './disk.ts';

export const JOURNAL_FILE = 'journal.jsonl';
/** Only in a run that is not sealed: the signed position of its last durable entry. */
export const HEAD_FILE = 'head';
/** Only in a run that is not sealed: the process that writes it. */
export const OWNER_FILE = 'owner';
export const PICTURES = 'pictures';
export const PICTURE_PATH = /^pictures\/([0-9a-f]{64})\.(png|jpg)$/;
export const RUN_ID = /^\d{8}-\d{6}-[0-9a-f]{8}$/;

export function runsFolder(): string {
  return join(homeFolder(), 'runs');
}

/** Runs are put together and taken apart here, so that `runs/` never holds half of one. */
export function stagingFolder(): string {
  return join(homeFolder(), 'staging');
}

export function runFolder(runId: string): string {
  return join(runsFolder(), runId);
}

/** The part of an id that holds the time, to the millisecond. Ids sort as their runs began. */
export function idPrefixAt(time: Date): string {
  const second = time.toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-');
  return `${second}-${time.getUTCMilliseconds().toString(16).padStart(3, '0')}`;
}

export function newRunId(time: Date): string {
  return idPrefixAt(time) + crypto().randomBytes(3).toString('hex').slice(1);
}

/** Oldest first. */
export function runIds(folder = runsFolder()): string[] {
  return namesIn(folder)
    .filter((name) => RUN_ID.test(name))
    .sort();
}

/** A run or a picture that does not exist. */
export class NotFoundError extends UsageError {}

/** The folder of the run named by its id, a unique start or end of its id, or `last`. Never by a path. */
export function findRun(name: string): string {
  if (RUN_ID.test(name) && existsSync(runFolder(name))) return runFolder(name);
  const ids = name === '' ? [] : runIds();
  let matches = name === 'last' ? ids.slice(-1) : ids.filter((id) => id.startsWith(name));
  if (matches.length === 0) matches = ids.filter((id) => id.slice(-8).startsWith(name));
  const [match, second] = matches;
  if (!match) {
    throw new NotFoundError(`No run "${oneLine(name)}" in ${runsFolder()}. See "deskhand runs list".`);
  }
  if (second) {
    const some = matches.slice(-3).join(', ');
    throw new UsageError(`"${name}" matches ${matches.length} runs, such as ${some}. Give more of the id.`);
  }
  return runFolder(match);
}
