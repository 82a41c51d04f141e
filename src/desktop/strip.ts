import { constants, crc32, createDeflate } from 'node:zlib';
import type { Rect } from '../actions/geometry.ts';

// A screen is held as strips of rows that never change. Each strip is compressed by itself, so a PNG is
// its strips joined: a picture costs only the strips that changed, and they compress in parallel.

/** What a mask is painted with, as 0xRRGGBB. */
const MASK_COLOUR = 0x1f2937;
/** Levels 1 to 3 take about the same time, and the next ones twice that for a tenth less. */
const LEVEL = 2;
const ADLER_BASE = 65521;

interface Packed {
  chunk: Buffer;
  adler: number;
  length: number;
}

function chunk(type: string, data: Buffer): Buffer {
  const bytes = Buffer.allocUnsafe(data.length + 12);
  bytes.writeUInt32BE(data.length);
  bytes.write(type, 4, 'latin1');
  data.copy(bytes, 8);
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), data.length + 8);
  return bytes;
}

export class Strip {
  readonly bounds: Rect;
  /** One word for each pixel, 0xXXRRGGBB, as the X server sends them. */
  readonly #pixels: Uint32Array;
  #packed: Promise<Packed> | undefined;

  constructor(bounds: Rect, pixels: Uint32Array) {
    this.bounds = bounds;
    this.#pixels = pixels;
  }

  /** This very strip if `bytes` is what it holds, so that its compressed form is kept. */
  updated(bytes: Buffer): Strip {
    if (bytes.equals(new Uint8Array(this.#pixels.buffer))) return this;
    const copy = Buffer.allocUnsafeSlow(bytes.length);
    bytes.copy(copy);
    return new Strip(this.bounds, new Uint32Array(copy.buffer));
  }

  /** Whether a strip in the same place has the same pixels in a rectangle, which lies within both. */
  matches(other: Strip, { x, y, width, height }: Rect): boolean {
    for (let row = y - this.bounds.y; row < y - this.bounds.y + height; row++) {
      const bytes = ({ buffer }: Uint32Array) =>
        Buffer.from(buffer, (row * this.bounds.width + x) * 4, width * 4);
      if (!bytes(this.#pixels).equals(bytes(other.#pixels))) return false;
    }
    return true;
  }

  /** A copy with these rectangles, which lie within it, painted over. */
  masked(rects: readonly Rect[]): Strip {
    if (rects.length === 0) return this;
    const pixels = this.#pixels.slice();
    for (const { x, y, width, height } of rects) {
      for (let row = y - this.bounds.y; row < y - this.bounds.y + height; row++) {
        const start = row * this.bounds.width + x;
        pixels.fill(MASK_COLOUR, start, start + width);
      }
    }
    return new Strip(this.bounds, pixels);
  }

  /** A part of the strip as RGB, with `lead` zero bytes before each row. */
  rgb({ x, y, width, height }: Rect, lead = 0): Buffer {
    const pixels = this.#pixels;
    const length = (width * 3 + lead) * height;
    // Each pixel is written as four bytes, the last of which the next one overwrites.
    const bytes = Buffer.allocUnsafeSlow(length + 1);
    const out = new DataView(bytes.buffer);
    for (let row = 0, to = 0; row < height; row++) {
      if (lead) bytes[to++] = 0;
      let from = (y - this.bounds.y + row) * this.bounds.width + x;
      for (const end = from + width; from < end; from++, to += 3)
        out.setInt32(to, (pixels[from] as number) << 8);
    }
    return bytes.subarray(0, length);
  }

  pack(): Promise<Packed> {
    return (this.#packed ??= new Promise((resolve, reject) => {
      // The leading zero is PNG's "no filter", which suits text best: glyphs repeat exactly.
      const rows = this.rgb(this.bounds, 1);
      const parts: Buffer[] = [];
      const deflate = createDeflate({ level: LEVEL, flush: constants.Z_SYNC_FLUSH, chunkSize: 1 << 17 });
      deflate.on('error', reject).on('data', (part: Buffer) => parts.push(part));
      deflate.on('end', () => {
        // A two-byte header, the flushed blocks, an empty last block of two bytes, and the checksum.
        const stream = Buffer.concat(parts);
        const adler = stream.readUInt32BE(stream.length - 4);
        resolve({ chunk: chunk('IDAT', stream.subarray(2, -6)), adler, length: rows.length });
      });
      deflate.write(rows, () => deflate.end());
    }));
  }
}

export async function joinAsPng(strips: readonly Strip[], width: number, height: number): Promise<Buffer> {
  const packed = await Promise.all(strips.map((strip) => strip.pack()));
  let [low, high] = [1, 0];
  for (const { adler, length } of packed) {
    high = (high + (adler >>> 16) + length * (low + ADLER_BASE - 1)) % ADLER_BASE;
    low = (low + (adler & 0xffff) + ADLER_BASE - 1) % ADLER_BASE;
  }
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0]);
  header.writeUInt32BE(width, 0);
  header.writeUInt32BE(height, 4);
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', header),
    chunk('IDAT', Buffer.from([0x78, 0x01])),
    ...packed.map((strip) => strip.chunk),
    chunk('IDAT', Buffer.from([0x03, 0x00, high >> 8, high & 0xff, low >> 8, low & 0xff])),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
