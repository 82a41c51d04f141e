import { constants, crc32, createDeflate, inflateRawSync } from 'node:zlib';
import type { Size } from '../actions/geometry.ts';

// A PNG from parts that are each compressed by themselves, so that they can be made in parallel and used again.

/** Levels 1 to 3 take about the same time, and the next ones twice that for a tenth less. */
const LEVEL = 2;
/** Holds a strip of text. zlib allocates this much for each part. */
const OUTPUT_BYTES = 1 << 15;
const ADLER_BASE = 65521;
const SIGNATURE = Buffer.from('\x89PNG\r\n\x1a\n', 'latin1');
const ZLIB_HEADER = [0x78, 0x01];
const EMPTY_LAST_BLOCK = [0x03, 0x00];
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];

/** Some rows of a picture, as one chunk of a PNG. */
export interface Packed {
  chunk: Buffer;
  /** The checksum and the length of the rows. */
  adler: number;
  length: number;
}

/** A length, a type, the data and a checksum. */
function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4, 'latin1');
  data.copy(bytes, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

export function pack(rows: Buffer): Promise<Packed> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    // The flush ends the blocks on a whole byte, where the next part's can follow.
    const deflate = createDeflate({ level: LEVEL, flush: constants.Z_SYNC_FLUSH, chunkSize: OUTPUT_BYTES });
    deflate.on('error', reject).on('data', (part: Buffer) => parts.push(part));
    deflate.on('end', () => {
      const stream = Buffer.concat(parts);
      const adlerAt = stream.length - 4;
      const blocks = stream.subarray(ZLIB_HEADER.length, adlerAt - EMPTY_LAST_BLOCK.length);
      resolve({ chunk: chunk('IDAT', blocks), adler: stream.readUInt32BE(adlerAt), length: rows.length });
    });
    deflate.write(rows, () => deflate.end());
  });
}

export function unpack({ chunk: bytes }: Packed): Buffer {
  return inflateRawSync(bytes.subarray(8, -4), { finishFlush: constants.Z_SYNC_FLUSH });
}

export function joinAsPng(parts: readonly Packed[], { width, height }: Size): Buffer {
  // The two sums of the whole's Adler-32 follow from those of its parts.
  let [low, high] = [1, 0];
  for (const { adler, length } of parts) {
    high = (high + (adler >>> 16) + length * (low + ADLER_BASE - 1)) % ADLER_BASE;
    low = (low + (adler & 0xffff) + ADLER_BASE - 1) % ADLER_BASE;
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, ...EIGHT_BIT_RGB]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    SIGNATURE,
    chunk('IHDR', header),
    chunk('IDAT', Buffer.from(ZLIB_HEADER)),
    ...parts.map((part) => part.chunk),
    chunk('IDAT', Buffer.from([...EMPTY_LAST_BLOCK, high >> 8, high & 0xff, low >> 8, low & 0xff])),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
