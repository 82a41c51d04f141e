import { posix } from 'node:path';
import type { Entry, NetworkEntry } from '../journal/entries.ts';
import { changesOf } from '../journal/history/changes.ts';
import { fileChanges } from '../journal/history/tree.ts';
import { findRun } from '../journal/layout.ts';
import { entriesIn, outlineOf } from '../journal/lines.ts';
import type { End } from './schema.ts';
import { fill, matches, matchesAddress, templateOf, type Values } from './template.ts';

// What a row's journals say that it has done to the world.

/** What would make it unsafe to run a row again. It is plain data, which a ledger keeps. */
export interface Stakes {
  /** The patterns of the requests that do the job. */
  sent: string[];
  /** The patterns of the files that this row is to change. Rows at the same time change others. */
  files: string[];
}

/** The topics of the notes around a login, whose sends change nothing. */
export const LOGIN = { begins: 'login', ends: 'logged-in' } as const;

export function stakesOf({ sent = [], files = [] }: End, values: Values): Stakes {
  return {
    sent,
    files: files.map((file) =>
      templateOf(posix.normalize(fill(file, values)).replace(/^\/workspace\//, ''), {}),
    ),
  };
}

export function hasLeft(entry: Entry): entry is Entry & NetworkEntry {
  return entry.type === 'network' && (entry.verdict === 'allowed' || entry.verdict === 'approved');
}

/** The servers' answers to sends, and to pages that were errors. `route` is `METHOD address`. */
export function responsesIn(entries: readonly Entry[]): { status: number; route: string }[] {
  return entries.flatMap((entry) =>
    entry.type === 'note' && entry.topic === 'response'
      ? [{ status: Number(entry.text.slice(0, 3)), route: entry.text.slice(4) }]
      : [],
  );
}

/** How the last request like `pattern` stands. A form that is sent with GET has an answer on record only if that is an error. */
export function standingOf(
  pattern: string,
  entries: readonly Entry[],
): { state: 'unsent' | 'waiting' | 'accepted' } | { state: 'refused'; why: string } {
  const at = entries.findLastIndex(
    (entry) => hasLeft(entry) && matchesAddress(pattern, `${entry.method} ${entry.url}`),
  );
  const request = entries[at];
  if (request?.type !== 'network') return { state: 'unsent' };
  const later = entries.slice(at + 1);
  const broken = later.find(
    (entry) => entry.type === 'network' && entry.verdict === 'failed' && entry.url === request.url,
  );
  if (broken?.type === 'network') return { state: 'refused', why: broken.reason ?? '' };
  const answer = responsesIn(later).find(({ route }) => matchesAddress(pattern.replace(/\?.*/s, ''), route));
  if (!answer) return { state: request.sends ? 'waiting' : 'accepted' };
  return answer.status < 400
    ? { state: 'accepted' }
    : { state: 'refused', why: `The server answered ${answer.route} with ${answer.status}.` };
}

export function isHandedIn({ sent = [] }: End, entries: readonly Entry[]): boolean {
  return sent.some((pattern) => standingOf(pattern, entries).state !== 'unsent');
}

/** `rejected`: something was sent, and the server answered all of it with "your mistake", so it kept none. */
export function sendsIn(entries: readonly Entry[], { sent }: Stakes): 'none' | 'rejected' | 'some' {
  let loggingIn = false;
  const counted = entries.filter((entry) => {
    if (entry.type === 'start' || (entry.type === 'note' && entry.topic === LOGIN.ends)) loggingIn = false;
    if (entry.type === 'note' && entry.topic === LOGIN.begins) loggingIn = true;
    return !loggingIn;
  });
  const doesJob = ({ method, url }: NetworkEntry): boolean =>
    sent.some((pattern) => matchesAddress(pattern, `${method} ${url}`));
  const sends = counted.filter(hasLeft).filter((entry) => entry.sends || doesJob(entry));
  if (sends.length === 0) return 'none';
  const rejected = responsesIn(counted).filter(({ status }) => status >= 400 && status < 500);
  const isRejected = ({ method, url }: NetworkEntry): boolean => {
    const at = rejected.findIndex(({ route }) => route === `${method} ${url.replace(/[?#].*/s, '')}`);
    return at >= 0 && rejected.splice(at, 1).length > 0;
  };
  return sends.every(isRejected) ? 'rejected' : 'some';
}

/** The row's files that are as its runs found them. A run may be running, sealed or cut off. */
export async function unchangedFiles(runs: readonly string[], { files }: Stakes): Promise<string[]> {
  if (files.length === 0) return [];
  const changes = await Promise.all(runs.map((run) => changesOf(outlineOf(findRun(run)))));
  const changed = changes.flatMap(({ made, doubtful }) => fileChanges([...made, ...doubtful]));
  return files.filter((file) => !changed.some(({ path }) => matches(file, {}, path)));
}

/** Whether runs that did not finish their row may have done some of it. With no journal to tell, they may. */
export async function mayHaveActed(runs: readonly string[], stakes: Stakes): Promise<boolean> {
  try {
    const entries = runs.flatMap((run) => entriesIn(findRun(run)));
    if (sendsIn(entries, stakes) === 'some') return true;
    return (await unchangedFiles(runs, stakes)).length < stakes.files.length;
  } catch {
    return true;
  }
}

export function failedCommand(output: string): boolean {
  return /\[exit status \d+\]\s*$/.test(output);
}
