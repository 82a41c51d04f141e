import type { Connection } from './connection.ts';
import { StripFrame } from './frame.ts';
import { Strip } from './strip.ts';
import type { Extensions, Segment } from './x11.ts';

const STRIP_ROWS = 64;
const BOUNDING_BOX = 2;
const ALL_PLANES = 0xffffffff;
/** A change no wider than this is a caret blinking, which is not work. */
const CARET_WIDTH = 3;

/**
 * The library gives a segment's memory back only when the server answers a request to detach, which a closed
 * connection never does. The server lets go of its side by itself.
 */
async function attach(x: Connection, shm: Extensions['shm']): Promise<Segment> {
  const { provider } = shm;
  const bytes = x.size.width * x.size.height * 4;
  const memory = provider.create(bytes);
  const detach = (): void => provider.destroy(memory);
  shm.provider = { ...provider, create: () => memory };
  try {
    return Object.assign(await x.ask<Segment>((reply) => shm.createSegment(bytes, reply)), { detach });
  } catch (error) {
    detach();
    throw error;
  }
}

/** Follows what is drawn, and fetches only those rows. */
export class Capture {
  /** When something other than a caret was last drawn, by `performance.now()`. */
  drawnAt = -Infinity;
  readonly #x: Connection;
  readonly #segment: Segment | undefined;
  #version = 1;
  #dirty: [top: number, bottom: number];
  #latest: Promise<StripFrame>;

  static async start(x: Connection): Promise<Capture> {
    const [damage, segment] = await Promise.all([
      x.extension('damage'),
      // A display on another machine has no memory to share, and sends its pixels down the socket.
      x
        .extension('shm')
        .then((shm) => attach(x, shm))
        .catch(() => undefined),
    ]);
    const capture = new Capture(x, segment);
    const id = x.client.AllocID();
    damage.Create(id, x.root, BOUNDING_BOX);
    x.listen(({ name, area }) => {
      if (name !== 'DamageNotify' || !area) return;
      damage.Subtract(id, 0, 0);
      capture.#version++;
      capture.#dirty = [Math.min(capture.#dirty[0], area.y), Math.max(capture.#dirty[1], area.y + area.h)];
      if (area.w > CARET_WIDTH) capture.drawnAt = performance.now();
    });
    return capture;
  }

  private constructor(x: Connection, segment: Segment | undefined) {
    const { width, height } = x.size;
    this.#x = x;
    this.#segment = segment;
    this.#dirty = [0, height];
    const blank = Array.from({ length: Math.ceil(height / STRIP_ROWS) }, (_, index) => {
      const y = index * STRIP_ROWS;
      return new Strip({ x: 0, y, width, height: Math.min(STRIP_ROWS, height - y) });
    });
    this.#latest = Promise.resolve(new StripFrame(0, x.size, blank));
  }

  async version(): Promise<number> {
    await this.#x.sync();
    return this.#version;
  }

  /** Calls queue, because they share one segment. */
  frame(): Promise<StripFrame> {
    return (this.#latest = this.#latest.then((previous) => this.#next(previous)));
  }

  close(): void {
    this.#segment?.detach();
  }

  async #next(previous: StripFrame): Promise<StripFrame> {
    await this.#x.sync();
    const version = this.#version;
    if (version === previous.version) return previous;
    const { size } = this.#x;
    const top = Math.floor(this.#dirty[0] / STRIP_ROWS) * STRIP_ROWS;
    const bottom = Math.min(size.height, Math.ceil(this.#dirty[1] / STRIP_ROWS) * STRIP_ROWS);
    this.#dirty = [size.height, 0];
    const bytes = await this.#rows(top, bottom - top);
    const strips = previous.strips.map((strip) => {
      const { y, width, height } = strip.bounds;
      const start = (y - top) * width * 4;
      return y < top || y >= bottom
        ? strip
        : strip.updated(bytes.subarray(start, start + height * width * 4));
    });
    return new StripFrame(version, size, strips, previous);
  }

  async #rows(top: number, count: number): Promise<Buffer> {
    const x = this.#x;
    const segment = this.#segment;
    const area = [x.root, 0, top, x.size.width, count, ALL_PLANES] as const;
    if (!segment)
      return (await x.ask<{ data: Buffer }>((reply) => x.client.GetImage(2, ...area, reply))).data;
    await x.ask((reply) => segment.getImage(...area, 2, 0, reply));
    return segment.buffer;
  }
}
