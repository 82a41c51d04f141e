import { createHash } from 'node:crypto';
import { readSync, writeFileSync } from 'node:fs';
import { pacer } from '../disk.ts';

export const PIECE_BYTES = 1 << 20;

/** Hashes the first `size` bytes of an open file, and copies those very bytes to `to` if it is given. */
export async function pour(from: number, size: number, to?: number): Promise<string> {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(Math.min(size, PIECE_BYTES));
  const pace = pacer();
  for (let done = 0; done < size;) {
    const length = readSync(from, buffer, 0, Math.min(buffer.length, size - done), done);
    if (length === 0) break;
    hash.update(buffer.subarray(0, length));
    if (to !== undefined) writeFileSync(to, buffer.subarray(0, length));
    done += length;
    await pace();
  }
  return hash.digest('hex');
}
