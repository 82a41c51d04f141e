import sharp from 'sharp';
import { intersection, type Point, type Size } from '../actions/geometry.ts';

export interface Bitmap extends Size {
  /** Red, green and blue for each pixel. */
  data: Buffer;
}

/** Tried in turn, until the patch occurs only once. */
const SIZES: readonly Size[] = [
  { width: 64, height: 40 },
  { width: 160, height: 48 },
  { width: 400, height: 80 },
  { width: 720, height: 120 },
];
/** A channel that differs by more is another colour, not smoothing or compression. */
const TOLERANCE = 48;
/** Room for a caret, and far less than a letter. */
const STRAY_PIXELS = 20;
/** With fewer edges than this a patch is a plain area, which says nothing of where it is. */
const LEAST_EDGES = 3 * STRAY_PIXELS;

/** Decodes a picture. A screenshot is brought back to the screen's `size`. */
export async function bitmapOf(bytes: Buffer, size?: Size): Promise<Bitmap> {
  const { data, info } = await sharp(bytes)
    .resize(size && { ...size, fit: 'fill' })
    .removeAlpha()
    .toColourspace('srgb')
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height };
}

function differs(a: Buffer, at: number, b: Buffer, other: number): boolean {
  for (let channel = 0; channel < 3; channel++)
    if (Math.abs(a[at + channel]! - b[other + channel]!) > TOLERANCE) return true;
  return false;
}

/** The patch's pixels, those on an edge first: they rule a wrong place out soonest. */
function pixelsOf({ data, width, height }: Bitmap): { order: number[]; edges: number } {
  const [edges, flat]: [number[], number[]] = [[], []];
  for (let pixel = 0; pixel < width * height; pixel++) {
    const neighbours = [pixel - 1, pixel + 1, pixel - width, pixel + width];
    const sharpEdge = neighbours.some(
      (other) => other >= 0 && other < width * height && differs(data, pixel * 3, data, other * 3),
    );
    (sharpEdge ? edges : flat).push(pixel);
  }
  return { order: [...edges, ...flat], edges: edges.length };
}

/** The top left corners of the places where the patch shows. It stops at the second. */
export function findPatch(screen: Bitmap, patch: Bitmap): Point[] {
  const { order } = pixelsOf(patch);
  const own = Int32Array.from(order, (pixel) => pixel * 3);
  const theirs = Int32Array.from(
    order,
    (pixel) => (Math.floor(pixel / patch.width) * screen.width + (pixel % patch.width)) * 3,
  );
  const found: Point[] = [];
  for (let y = 0; y + patch.height <= screen.height; y++) {
    for (let x = 0; x + patch.width <= screen.width; x++) {
      const corner = (y * screen.width + x) * 3;
      let strays = 0;
      for (let index = 0; index < own.length && strays <= STRAY_PIXELS; index++)
        if (differs(patch.data, own[index]!, screen.data, corner + theirs[index]!)) strays++;
      if (strays <= STRAY_PIXELS && found.push({ x, y }) === 2) return found;
    }
  }
  return found;
}

/** The smallest patch around a point that is like no other part of the screen, and the point's place in it. */
export async function cutPatch(
  screen: Bitmap,
  { x, y }: Point,
): Promise<{ png: Buffer; offset: [number, number] } | undefined> {
  const { data, ...size } = screen;
  for (const { width, height } of SIZES) {
    const area = intersection(
      { x: x - width / 2, y: y - height / 2, width, height },
      { x: 0, y: 0, ...size },
    );
    if (!area) return undefined;
    const png = await sharp(data, { raw: { ...size, channels: 3 } })
      .extract({ left: area.x, top: area.y, width: area.width, height: area.height })
      .png()
      .toBuffer();
    const patch = await bitmapOf(png);
    if (pixelsOf(patch).edges >= LEAST_EDGES && findPatch(screen, patch).length === 1)
      return { png, offset: [x - area.x, y - area.y] };
  }
  return undefined;
}
