import type { KeyObject } from 'node:crypto';
import { crypto } from './crypto.ts';
import type { Entry } from './entries.ts';

// A line is one JSON object whose last member, `sig`, signs the bytes before it. `prev` is the hash of the
// whole line before, signature included, so the last signature of an unbroken chain vouches for every byte.

export type StoredEntry = Entry & {
  /** The pictures that were stored since the line before. */
  stored?: string[];
  prev: string | null;
  sig: string;
};

/** Says that the journal reached this line. Sealing removes it, which tells a crash from a cut. */
export interface Head {
  runId: string;
  head: number;
  hash: string;
}

const SIGNATURE = /^,"sig":"([0-9a-f]{128})"}$/;
const SIGNATURE_BYTES = ',"sig":""}'.length + 128;
const NEWLINE = 0x0a;

/** With its line break. */
export function signedLine(value: object, key: KeyObject): Buffer {
  const body = Buffer.from(JSON.stringify(value)).subarray(0, -1);
  return Buffer.concat([body, Buffer.from(`,"sig":"${crypto().sign(null, body, key).toString('hex')}"}\n`)]);
}

/** `line` is without its line break. */
export function isSigned(line: Buffer, key: KeyObject): boolean {
  const signature = SIGNATURE.exec(line.subarray(-SIGNATURE_BYTES).toString('latin1'))?.[1];
  return (
    !!signature &&
    crypto().verify(null, line.subarray(0, -SIGNATURE_BYTES), key, Buffer.from(signature, 'hex'))
  );
}

/** `rest` is what follows the last line break: a write that is under way, or that a crash cut short. */
export function splitLines(bytes: Buffer): { lines: Buffer[]; rest: Buffer } {
  const lines: Buffer[] = [];
  let start = 0;
  for (let end; (end = bytes.indexOf(NEWLINE, start)) !== -1; start = end + 1) {
    lines.push(bytes.subarray(start, end));
  }
  return { lines, rest: bytes.subarray(start) };
}

/** Undefined for a line that is no entry. */
export function parseLine(line: Buffer): StoredEntry | undefined {
  try {
    const value = JSON.parse(line.toString()) as StoredEntry;
    return typeof value.type === 'string' && typeof value.seq === 'number' ? value : undefined;
  } catch {
    return undefined;
  }
}
