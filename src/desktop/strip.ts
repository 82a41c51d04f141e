import type { Rect } from '../actions/geometry.ts';
import { pack, unpack, type Packed } from './png.ts';

const MASK_COLOUR = Buffer.from('1f2937', 'hex');

/** Each row is a zero and then RGB. The zero is PNG's "no filter", which suits text best: glyphs repeat exactly. */
const rowBytes = (width: number): number => 1 + 3 * width;

/** Fills `rows` from pixels as the X server sends them: a word of 0xXXRRGGBB for each. */
function convert(pixels: Buffer, rows: Buffer, width: number): void {
  const source = new DataView(pixels.buffer, pixels.byteOffset, pixels.length);
  const target = new DataView(rows.buffer, rows.byteOffset, rows.length);
  const { length } = pixels;
  for (let from = 0, to = 0; from < length;) {
    rows[to++] = 0;
    const end = from + 4 * width;
    // Four pixels make three words. This loop is most of the time that a picture takes in JavaScript.
    for (; from + 16 <= end; from += 16, to += 12) {
      const second = source.getInt32(from + 4, true);
      const third = source.getInt32(from + 8, true);
      target.setInt32(to, (source.getInt32(from, true) << 8) | ((second >> 16) & 0xff));
      target.setInt32(to + 4, (second << 16) | ((third >> 8) & 0xffff));
      target.setInt32(to + 8, (third << 24) | (source.getInt32(from + 12, true) & 0xffffff));
    }
    for (; from < end; from += 4, to += 3) rows.writeUIntBE(pixels.readUIntLE(from, 3), to, 3);
  }
}

/**
 * Some rows of the screen at one moment. What it shows never changes, so a picture costs only its new strips.
 *
 * New memory for each picture would have V8 collect its whole heap each time. So the strips of one place take
 * turns with two buffers, and an older one that is still asked for its pixels unpacks them.
 */
export class Strip {
  readonly bounds: Rect;
  #content: Buffer | Packed;
  #packing: Promise<Packed> | undefined;
  #packed: Packed | undefined;
  /** Where the next strip's memory comes from: the strip before this one, or a buffer that is free. */
  #spare: Strip | Buffer | undefined;

  /** Without `rows` it shows nothing, and is good only to be `updated`. */
  constructor(bounds: Rect, rows: Buffer = Buffer.alloc(0)) {
    this.bounds = bounds;
    this.#content = rows;
  }

  /** The strip that shows these pixels of the X server's. It is this very one if nothing has changed. */
  updated(pixels: Buffer): Strip {
    const { width, height } = this.bounds;
    const free = this.#spare instanceof Strip ? this.#spare.#giveUpRows() : this.#spare;
    const rows = free ?? Buffer.allocUnsafeSlow(rowBytes(width) * height);
    convert(pixels, rows, width);
    const same = rows.equals(this.#rows);
    this.#spare = same ? rows : undefined;
    if (same) return this;
    const next = new Strip(this.bounds, rows);
    next.#spare = this;
    return next;
  }

  /** Whether a strip in the same place has the same pixels in a rectangle, which lies within both. */
  matches(other: Strip, rect: Rect): boolean {
    const [ours, theirs] = [this.#rows, other.#rows];
    return this.#spans(rect).every(([start, end]) => ours.compare(theirs, start, end, start, end) === 0);
  }

  /** A copy with these rectangles, which lie within it, painted over. */
  masked(rects: readonly Rect[]): Strip {
    if (rects.length === 0) return this;
    const rows = Buffer.from(this.#rows);
    for (const [start, end] of rects.flatMap((rect) => this.#spans(rect))) rows.fill(MASK_COLOUR, start, end);
    return new Strip(this.bounds, rows);
  }

  /** The RGB of each row of a rectangle within it. Copy them at once: the memory is used again. */
  rgb(rect: Rect): Buffer[] {
    const rows = this.#rows;
    return this.#spans(rect).map(([start, end]) => rows.subarray(start, end));
  }

  pack(): Promise<Packed> {
    return (this.#packing ??= pack(this.#rows).then((packed) => (this.#packed = packed)));
  }

  get #rows(): Buffer {
    if (!Buffer.isBuffer(this.#content)) this.#content = unpack(this.#content);
    return this.#content;
  }

  /** Only a strip that has been packed can do without them. */
  #giveUpRows(): Buffer | undefined {
    if (!this.#packed) return undefined;
    const rows = this.#rows;
    this.#content = this.#packed;
    return rows;
  }

  /** Where each row of a rectangle starts and ends. */
  #spans({ x, y, width, height }: Rect): [start: number, end: number][] {
    return Array.from({ length: height }, (_, row) => {
      const start = (y - this.bounds.y + row) * rowBytes(this.bounds.width) + rowBytes(x);
      return [start, start + 3 * width];
    });
  }
}
