import { intersection, wholePixels, type Rect } from '../../actions/geometry.ts';
import { StripFrame } from '../frame.ts';
import type { Frame } from '../ports.ts';

/** What an application tells can lag or lead its paint. Pixels that stay for this long are told of in full. */
const STEADY_MS = 200;
/** Fills and lines change colour no more often than this, from row to row or along a row. */
const EDGES = 2;

/** How something looked when it was read. Once it is steady, the reading holds for as long as it looks the same. */
export interface Sighting {
  frame: Frame;
  since: number;
  steady: boolean;
}

/** For a reading that starts now. `same` is the one before it, if that looked alike. */
export function sighting(frame: Frame, same: Sighting | undefined): Sighting {
  const now = performance.now();
  const since = same?.since ?? now;
  return { frame, since, steady: now - since >= STEADY_MS };
}

/** Whether more is drawn in an area than plain fills and lines, so that it may be text. */
export function hasInk(frame: Frame, area: Rect): boolean {
  if (!(frame instanceof StripFrame)) return true;
  let above: Buffer | undefined;
  let changes = 0;
  for (const strip of frame.strips) {
    const part = intersection(wholePixels(area), strip.bounds);
    if (!part) continue;
    for (const line of strip.rgb(part)) {
      if (above && !line.equals(above) && isBroken(line) && ++changes > EDGES) return true;
      above = line;
    }
    above &&= Buffer.from(above);
  }
  return false;
}

function isBroken(line: Buffer): boolean {
  let changes = 0;
  for (let at = 3; at < line.length && changes <= EDGES; at += 3)
    if (line.readUIntBE(at, 3) !== line.readUIntBE(at - 3, 3)) changes++;
  return changes > EDGES;
}
