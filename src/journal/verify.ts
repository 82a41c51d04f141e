import type { KeyObject } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { oneLine } from '../text.ts';
import { counted } from './amounts.ts';
import { type Head, isSigned, parseLine, splitLines, type StoredEntry } from './chain.ts';
import { ifPresent, namesIn, pacer, sha256 } from './disk.ts';
import { fingerprint, publicKeyFile, readPublicKey } from './keys.ts';
import { findRun, HEAD_FILE, JOURNAL_FILE, OWNER_FILE, PICTURE_PATH, PICTURES, RUN_ID } from './layout.ts';
import { isHeld } from './owner.ts';
import { isWellFormed } from './shape.ts';

export interface Problem {
  /** `lost` is a picture that a power cut may have kept from the disk. No crash explains the others. */
  kind: 'edited' | 'removed' | 'reordered' | 'added' | 'cut' | 'picture' | 'lost' | 'file' | 'key';
  /** The line of journal.jsonl, counted from 1. Null where the damage is in no line. */
  line: number | null;
  /** The `seq` that belongs on that line. */
  seq: number | null;
  message: string;
}

export interface Verification {
  runId: string;
  ok: boolean;
  /** `interrupted` is a crash: the run was never sealed, and all that it wrote is there. */
  state: 'sealed' | 'running' | 'interrupted' | 'damaged';
  entries: number;
  pictures: number;
  /** The fingerprint of the key that it was checked against. */
  key: string;
  /** The hash of the last line. Noted elsewhere, it pins the record even against the key's holder. */
  lastHash: string | null;
  /** The first damage found. */
  problem: Problem | null;
}

export interface VerifyOptions {
  /** A public key's file. Default: this state folder's. */
  key?: string;
  /** Leaves out the pictures and the folder's other files. */
  entriesOnly?: boolean;
}

/** The wait before pictures are flushed, and time for a slow disk to do it. */
const UNFLUSHED_MS = 10_000;

interface Reading {
  folder: string;
  key: KeyObject;
  lines: Buffer[];
  entries: (StoredEntry | undefined)[];
  /** What follows the last line break. */
  rest: Buffer;
  head: Buffer | undefined;
}

export function verifyRun(run: string, options?: VerifyOptions): Promise<Verification> {
  return verifyFolder(findRun(run), options);
}

/** For a run's folder anywhere, such as a copy on another machine. */
export async function verifyFolder(folder: string, options: VerifyOptions = {}): Promise<Verification> {
  const key = readPublicKey(options.key ?? publicKeyFile());
  // In this order, a run that writes or seals itself meanwhile is never taken for a damaged one.
  const held = isHeld(join(folder, OWNER_FILE));
  const head = contentOf(join(folder, HEAD_FILE));
  const { lines, rest } = splitLines(contentOf(join(folder, JOURNAL_FILE)) ?? Buffer.alloc(0));
  const entries = lines.map(parseLine);
  const reading = { folder, key, lines, entries, rest, head };
  const sealed = entries.at(-1)?.type === 'end';

  const inChain = chainProblem(reading);
  const sound = entries.slice(0, inChain?.seq ?? undefined);
  const inPictures = options.entriesOnly ? undefined : await pictureProblem(folder, sound);
  const inLines = inChain ?? endProblem(reading, sealed);
  const problem =
    (inPictures && !inLines && !sealed && !held ? asLoss(inPictures, entries) : inPictures) ??
    inLines ??
    (options.entriesOnly || !sealed ? undefined : strayFile(reading));
  const [start, last] = [entries[0], lines.at(-1)];
  return {
    runId: start?.type === 'start' && isWellFormed(start) ? start.runId : basename(folder),
    ok: !problem,
    state: problem ? 'damaged' : sealed ? 'sealed' : held ? 'running' : 'interrupted',
    entries: lines.length,
    pictures: problem ? 0 : picturesOf(entries).length,
    key: fingerprint(key),
    lastHash: last ? sha256(last) : null,
    problem: problem ?? null,
  };
}

/** One sentence for a person. */
export function verdictOf({ state, entries, pictures, problem }: Verification): string {
  if (problem) return problem.message;
  const intact = `${entries} ${entries === 1 ? 'entry' : 'entries'} and ${counted(pictures, 'picture')}`;
  if (state === 'sealed') return `The run is sealed, and its ${intact} are as they were written.`;
  if (state === 'running') return `The run is still going. Its ${intact} so far are as they were written.`;
  return `The run crashed or was killed before it was sealed. Its ${intact} are as they were written.`;
}

function contentOf(path: string): Buffer | undefined {
  return ifPresent(() => (statSync(path).isFile() ? readFileSync(path) : undefined));
}

function at(seq: number, kind: Problem['kind'], what: string): Problem {
  return { kind, line: seq + 1, seq, message: `Line ${seq + 1} (entry ${seq}) ${what}.` };
}

function inFolder(kind: Problem['kind'], message: string): Problem {
  return { kind, line: null, seq: null, message };
}

function picturesOf(entries: Reading['entries']): string[] {
  return entries.flatMap((entry) => entry?.stored ?? []);
}

function chainProblem({ folder, key, lines, entries }: Reading): Problem | undefined {
  if (lines.length === 0) return inFolder('cut', `${JOURNAL_FILE} is missing or empty.`);
  const signed = (index: number): boolean => !!lines[index] && isSigned(lines[index], key);
  const broken = entries.findIndex((entry, index) => {
    const previous = lines[index - 1];
    return entry?.seq !== index || entry.prev !== (previous ? sha256(previous) : null);
  });
  // Up to the break, one good signature vouches for all before it. So the first bad one is found by halving.
  let [good, bad] = [0, broken === -1 ? lines.length : broken];
  if (signed(bad - 1)) good = bad;
  while (good < bad) {
    const middle = (good + bad) >> 1;
    if (signed(middle)) good = middle + 1;
    else bad = middle;
  }

  const [start, entry] = [entries[0], entries[bad]];
  if (bad === lines.length) {
    const name = basename(folder);
    const swapped = start?.type === 'start' && RUN_ID.test(name) && start.runId !== name;
    return swapped ? at(0, 'edited', `belongs to another run, ${start.runId}`) : undefined;
  }
  if (!signed(bad) || !entry) {
    if (bad === 0 && start?.type === 'start' && start.key !== fingerprint(key) && !signed(1)) {
      const named = oneLine(JSON.stringify(start.key) ?? 'none', 20);
      return at(
        0,
        'key',
        `names the key ${named}, not ${fingerprint(key)}: the run is forged, or needs another --key`,
      );
    }
    const inserted = entries[bad - 1]?.type === 'end' || (entries[bad + 1]?.seq === bad && signed(bad + 1));
    return inserted ? at(bad, 'added', 'was added') : at(bad, 'edited', 'was changed after it was signed');
  }
  if (entry.seq <= bad) return at(bad, 'added', 'is a copy of a line from elsewhere');
  return entries.some((later, index) => index > bad && later?.seq === bad)
    ? at(bad, 'reordered', `is out of order: entry ${entry.seq} stands in its place`)
    : at(bad, 'removed', `was removed: the journal goes on with entry ${entry.seq}`);
}

async function pictureProblem(folder: string, entries: Reading['entries']): Promise<Problem | undefined> {
  const pace = pacer();
  for (const [seq, entry] of entries.entries()) {
    for (const path of entry?.stored ?? []) {
      const hash = PICTURE_PATH.exec(path)?.[1];
      const bytes = hash && contentOf(join(folder, path));
      if (!bytes) return at(seq, 'picture', `has a picture that is missing: ${path}`);
      if (sha256(bytes) !== hash) return at(seq, 'picture', `has a picture that was changed: ${path}`);
      await pace();
    }
  }
  return undefined;
}

/** In a run that crashed, the last pictures had not been flushed yet. */
function asLoss(problem: Problem, entries: Reading['entries']): Problem {
  const timeOf = (seq: number): number => Date.parse(entries.at(seq)?.time ?? '');
  if (!(timeOf(-1) - timeOf(problem.seq ?? 0) <= UNFLUSHED_MS)) return problem;
  const why =
    "It is from the run's last seconds, so a power cut can explain that. Every entry is as it was written.";
  return { ...problem, kind: 'lost', message: `${problem.message} ${why}` };
}

function endProblem({ key, lines, rest, head }: Reading, sealed: boolean): Problem | undefined {
  if (sealed && rest.length > 0) return at(lines.length, 'added', 'was added after the seal');
  if (!head) {
    return sealed
      ? undefined
      : at(lines.length, 'cut', 'and all after it were cut off: a crash would have left a signed head');
  }
  // A crash in the middle of sealing leaves both the last entry and the head.
  const line = head.subarray(0, -1);
  if (!isSigned(line, key)) return inFolder('file', `The file "${HEAD_FILE}" is not signed with this key.`);
  const reached = JSON.parse(line.toString()) as Partial<Head>;
  if (reached.head !== undefined && reached.head >= lines.length) {
    return at(
      lines.length,
      'cut',
      `and all after it were cut off: the run had reached entry ${reached.head}`,
    );
  }
  const marked = lines[reached.head ?? -1];
  if (marked && sha256(marked) === reached.hash) return undefined;
  return inFolder('file', `The file "${HEAD_FILE}" does not belong to this journal.`);
}

/** Only for a sealed run. One that was cut off may have stored a picture that no line covers yet. */
function strayFile({ folder, entries, head }: Reading): Problem | undefined {
  const own = new Set([
    JOURNAL_FILE,
    PICTURES,
    ...(head ? [HEAD_FILE, OWNER_FILE] : []),
    ...picturesOf(entries),
  ]);
  const found = [...namesIn(folder), ...namesIn(join(folder, PICTURES)).map((name) => `${PICTURES}/${name}`)];
  const stray = found.find((path) => !own.has(path));
  return stray ? inFolder('file', `The file "${oneLine(stray)}" was added after the seal.`) : undefined;
}
