import { intersection, type Rect } from '../../actions/geometry.ts';
import type { Frame } from '../ports.ts';
import type { Accessible } from './accessible.ts';
import { present } from './passages.ts';
import { hasInk } from './pixels.ts';
import { grown, without } from './rects.ts';
import { BOXES, BUTTONS, ENTRIES } from './vocabulary.ts';

const TILE = { width: 64, height: 32 };
/** In pixels. A tile that cuts off less of a letter seems to hold no text, so its neighbour's cover reaches over. */
const SLIVER = 8;
/** In pixels. A control's focus ring lies outside it. */
const BORDER = 4;
/** In pixels. A button that is wider than its words need has room for others. */
const LETTER = 9;
const PADDING = 48;

/**
 * The parts of `areas` that may hold text of which nothing is known: they are drawn on, differ from the frame in
 * which they were last read, and are not in one of the rectangles that the accessibility tree accounts for.
 */
export function unseenIn(
  areas: readonly Rect[],
  told: readonly Rect[],
  frame: Frame,
  read: Frame | undefined,
): Rect[] {
  return areas.flatMap((area) =>
    tilesOf(area)
      .filter((tile) => !read || !frame.matches(read, tile))
      .flatMap((tile) => without(tile, told))
      .filter((part) => Math.min(part.width, part.height) > BORDER && hasInk(frame, part))
      .flatMap((part) => present(intersection(grown(part, SLIVER), area)))
      .flatMap((part) => without(part, told)),
  );
}

/** Where objects of a page's tree are that show their own text and nothing else, with their borders. */
export async function toldBy(nodes: readonly Accessible[]): Promise<Rect[]> {
  const rects = nodes.map(async ({ live: node }) => {
    const role = await node.role();
    const control = ENTRIES.has(role) || BOXES.has(role) || BUTTONS.has(role);
    const leaf = (role === 'static' || control) && (await node.childCount()) === 0;
    const rect = leaf || role === 'combo box' ? await node.extents() : undefined;
    if (!rect || (BUTTONS.has(role) && rect.width > (await node.text()).length * LETTER + PADDING)) return [];
    // The tree gives the words of a box's label, and not their place.
    const label = BOXES.has(role) ? (await node.name()).length * LETTER + 2 * LETTER : 0;
    return [grown({ ...rect, width: rect.width + label }, role === 'static' ? 1 : BORDER)];
  });
  return (await Promise.all(rects)).flat();
}

function tilesOf(area: Rect): Rect[] {
  const tiles: Rect[] = [];
  for (let y = area.y; y < area.y + area.height; y += TILE.height)
    for (let x = area.x; x < area.x + area.width; x += TILE.width)
      tiles.push(...present(intersection({ x, y, ...TILE }, area)));
  return tiles;
}
