import type { Picture } from '../actions/action.ts';
import { intersection, wholePixels, type Rect, type Size } from '../actions/geometry.ts';
import { joinAsPng } from './png.ts';
import type { Frame } from './ports.ts';
import type { Strip } from './strip.ts';

/** Pages of text stay under this. A PNG above it shows photographs, which JPEG holds in far less. */
const MAX_PNG_BYTES_PER_PIXEL = 0.6;
/** A screenshot and a few zooms. Past it the cache starts afresh. */
const CACHED_PICTURES = 4;

type Options = Parameters<Frame['encode']>[0];

/** The screen at one moment, as strips that it shares with the frames before and after it. */
export class StripFrame implements Frame {
  readonly version: number;
  readonly strips: readonly Strip[];
  readonly #screen: Rect;
  readonly #pictures: Map<string, Promise<Picture>>;

  /** A frame with the very strips of `previous` keeps its pictures. */
  constructor(version: number, size: Size, strips: readonly Strip[], previous?: StripFrame) {
    this.version = version;
    this.strips = strips;
    this.#screen = { x: 0, y: 0, ...size };
    const same = previous?.strips.every((strip, index) => strip === strips[index]);
    this.#pictures = previous && same ? previous.#pictures : new Map<string, Promise<Picture>>();
  }

  matches(other: Frame, area: Rect): boolean {
    return this.strips.every((strip, index) => {
      const part = intersection(wholePixels(area), strip.bounds);
      const twin = other instanceof StripFrame ? other.strips[index] : undefined;
      return !part || strip === twin || (twin !== undefined && strip.matches(twin, part));
    });
  }

  encode({ size, region = this.#screen, masks = [] }: Options): Promise<Picture> {
    const rects = masks.map(({ rect }) => wholePixels(rect));
    const key = JSON.stringify([size, region, rects]);
    let picture = this.#pictures.get(key);
    if (!picture) {
      if (this.#pictures.size >= CACHED_PICTURES) this.#pictures.clear();
      const strips = this.strips.map((strip) =>
        strip.masked(rects.flatMap((rect) => intersection(rect, strip.bounds) ?? [])),
      );
      this.#pictures.set(key, (picture = this.#render(strips, region, size)));
    }
    return picture;
  }

  async #render(strips: readonly Strip[], region: Rect, size: Size): Promise<Picture> {
    const { width, height } = size;
    const whole = [region, this.#screen].every((rect) => rect.width === width && rect.height === height);
    const png = whole
      ? joinAsPng(await Promise.all(strips.map((strip) => strip.pack())), size)
      : await (await resized(strips, region, size)).png({ compressionLevel: 2 }).toBuffer();
    if (png.length <= width * height * MAX_PNG_BYTES_PER_PIXEL) {
      return { bytes: png, mediaType: 'image/png', width, height };
    }
    const image = await resized(strips, region, size);
    // Halving the colour resolution, as JPEG does by default, smears coloured text.
    const bytes = await image
      .jpeg({ quality: 85, chromaSubsampling: '4:4:4', optimiseCoding: false })
      .toBuffer();
    return { bytes, mediaType: 'image/jpeg', width, height };
  }
}

/** sharp takes longer to load than a desktop to start, and a plain screenshot does without it. */
async function resized(strips: readonly Strip[], region: Rect, size: Size): Promise<import('sharp').Sharp> {
  const { default: sharp } = await import('sharp');
  const rows = strips.flatMap((strip) => {
    const part = intersection(region, strip.bounds);
    return part ? strip.rgb(part) : [];
  });
  const raw = { width: region.width, height: region.height, channels: 3 } as const;
  return sharp(Buffer.concat(rows), { raw }).resize({ ...size, fit: 'fill' });
}
