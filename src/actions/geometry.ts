export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export interface Rect extends Point, Size {}

export interface ImageLimits {
  longEdge: number;
  tokens: number;
}

/**
 * The high tier allows 2,576 px, but only 2,000 px once a request holds more than 20 images.
 * The picture's size must not change in mid-conversation, so the lower figure holds from the start.
 */
export const IMAGE_LIMITS = {
  high: { longEdge: 2000, tokens: 4784 },
  standard: { longEdge: 1568, tokens: 1568 },
} as const satisfies Record<string, ImageLimits>;

/** The screen, and the size at which the model sees it. */
export interface View {
  screen: Size;
  picture: Size;
}

export function imageTokens({ width, height }: Size): number {
  return Math.ceil(width / 28) * Math.ceil(height / 28);
}

export function viewOf(screen: Size, limits: ImageLimits): View {
  const long = Math.max(screen.width, screen.height);
  for (let edge = Math.min(long, limits.longEdge); ; edge--) {
    const picture = scaled(screen, edge / long);
    if (imageTokens(picture) <= limits.tokens) return { screen, picture };
  }
}

/** The largest size of `size`'s shape that fits in `box`. */
export function fitInto(size: Size, box: Size): Size {
  return scaled(size, Math.min(box.width / size.width, box.height / size.height));
}

function scaled({ width, height }: Size, factor: number): Size {
  return { width: Math.max(1, Math.round(width * factor)), height: Math.max(1, Math.round(height * factor)) };
}

/** Maps the centre of a pixel, so that a point comes back from the larger grid unchanged. */
function rescale({ x, y }: Point, from: Size, to: Size): Point {
  return {
    x: Math.floor(((x + 0.5) * to.width) / from.width),
    y: Math.floor(((y + 0.5) * to.height) / from.height),
  };
}

export function toScreen(point: Point, view: View): Point {
  return rescale(point, view.picture, view.screen);
}

export function toPicture(point: Point, view: View): Point {
  return rescale(point, view.screen, view.picture);
}

/** All the screen's pixels that show in a rectangle of the picture. */
export function rectToScreen(rect: Rect, { screen, picture }: View): Rect {
  const x = Math.floor((rect.x * screen.width) / picture.width);
  const y = Math.floor((rect.y * screen.height) / picture.height);
  return {
    x,
    y,
    width: Math.ceil(((rect.x + rect.width) * screen.width) / picture.width) - x,
    height: Math.ceil(((rect.y + rect.height) * screen.height) / picture.height) - y,
  };
}

export function contains(rect: Rect, { x, y }: Point): boolean {
  return x >= rect.x && y >= rect.y && x < rect.x + rect.width && y < rect.y + rect.height;
}

export function intersection(a: Rect, b: Rect): Rect | undefined {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

export function union(a: Rect, b: Rect): Rect {
  const x = Math.min(a.x, b.x);
  const y = Math.min(a.y, b.y);
  return {
    x,
    y,
    width: Math.max(a.x + a.width, b.x + b.width) - x,
    height: Math.max(a.y + a.height, b.y + b.height) - y,
  };
}

export function wholePixels({ x, y, width, height }: Rect): Rect {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  return { x: left, y: top, width: Math.ceil(x + width) - left, height: Math.ceil(y + height) - top };
}
