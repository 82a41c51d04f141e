import { intersection, type Point, type Rect } from '../../actions/geometry.ts';

export function centre({ x, y, width, height }: Rect): Point {
  return { x: x + (width >> 1), y: y + (height >> 1) };
}

export function grown({ x, y, width, height }: Rect, margin: number): Rect {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

/** From 0, for rectangles that do not meet, to 1 for equal ones. */
export function likeness(a: Rect, b: Rect): number {
  const area = (rect?: Rect) => (rect ? rect.width * rect.height : 0);
  const shared = area(intersection(a, b));
  return shared / (area(a) + area(b) - shared);
}

/** The parts of `rect` that no hole covers. */
export function without(rect: Rect, holes: readonly Rect[]): Rect[] {
  return holes.reduce((parts, hole) => parts.flatMap((part) => around(part, hole)), [rect]);
}

function around(rect: Rect, hole: Rect): Rect[] {
  const cut = intersection(rect, hole);
  if (!cut) return [rect];
  const right = cut.x + cut.width;
  const bottom = cut.y + cut.height;
  return [
    { ...rect, height: cut.y - rect.y },
    { ...rect, y: bottom, height: rect.y + rect.height - bottom },
    { ...cut, x: rect.x, width: cut.x - rect.x },
    { ...cut, x: right, width: rect.x + rect.width - right },
  ].filter(({ width, height }) => width > 0 && height > 0);
}
