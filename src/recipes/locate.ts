import { contains, intersection, type Point, type Rect } from '../actions/geometry.ts';
import type { Control } from '../actions/observation.ts';
import { describe, mismatch, misplaced, sameName, type Wanted } from './anchors.ts';
import { bitmapOf, findPatch } from './patch.ts';
import type { Anchor } from './schema.ts';
import type { Stage, Try } from './stage.ts';
import { fill, type Values } from './template.ts';

type Sought = Wanted & { anchor: Anchor };

/** How far one notch of the wheel moves a page. */
const NOTCH = 120;
const MOST_SCROLLS = 12;
/** The wheel would change these, and scroll nothing. */
const TURNED_BY_WHEEL = ['spin button', 'combo box', 'slider', 'list box', 'page tab'];

/** Waits for the one place where the anchor is, and scrolls to it if need be. Throws Mismatch. */
export function locate(stage: Stage, sought: Sought): Promise<Point> {
  return stage.until(() => look(stage, sought));
}

export function look(stage: Stage, sought: Sought): Promise<Try<Point>> {
  return sought.anchor.patch ? byPatch(stage, sought, sought.anchor.patch) : byName(stage, sought);
}

async function byPatch(stage: Stage, sought: Sought, name: string): Promise<Try<Point>> {
  const { view, pictures } = stage.parts;
  const image = (await stage.perform('screenshot', {})).content.find((block) => block.type === 'image');
  const [screen, patch] = await Promise.all([
    bitmapOf(Buffer.from(image?.source.data ?? '', 'base64'), view.screen),
    bitmapOf(pictures.get(name) as Buffer),
  ]);
  const [corner, second] = findPatch(screen, patch);
  if (!corner || second)
    return { missing: `The picture ${name} shows ${second ? 'more than once' : 'nowhere'}.` };
  const [x, y] = sought.anchor.offset ?? [patch.width >> 1, patch.height >> 1];
  return firstThatAgrees(stage, sought, [{ x: corner.x + x, y: corner.y + y }]);
}

async function byName(stage: Stage, sought: Sought): Promise<Try<Point>> {
  const { point, offset } = sought.anchor;
  if (point) return firstThatAgrees(stage, sought, [{ x: point[0], y: point[1] }]);
  let last: Rect | undefined;
  let idle = 0;
  for (let scrolls = 0; ; scrolls++) {
    const only = await boundsOf(stage, sought);
    if ('missing' in only) return only;
    const bounds = only.found;
    const result = await firstThatAgrees(stage, sought, pointsIn(stage, bounds, offset));
    if (last?.x === bounds.x && last.y === bounds.y) idle++;
    if ('found' in result || scrolls === MOST_SCROLLS) return result;
    if (!(await scrollTowards(stage, sought, bounds, idle))) return result;
    last = bounds;
  }
}

/** The controls of an anchor's role and name. A closed menu's items exist, but are nowhere. */
export async function controlsFor(stage: Stage, anchor: Anchor, values: Values): Promise<Control[]> {
  const { lookout, signal } = stage.parts;
  const name = anchor.name === undefined ? undefined : fill(anchor.name, values);
  const like = {
    role: anchor.role ?? '',
    name: (other: string) => name === undefined || sameName(other, name),
  };
  return (await lookout.controls(like, signal)).filter(({ bounds }) => bounds);
}

/** Where the control is, provided that there is no doubt which is meant. */
export async function boundsOf(stage: Stage, sought: Sought): Promise<Try<Rect>> {
  const { lookout, signal } = stage.parts;
  const { anchor, values } = sought;
  const all = await controlsFor(stage, anchor, values);
  const [nth, of] = anchor.nth ?? [1, 1];
  const found = all.length === of ? all[nth - 1]?.bounds : undefined;
  if (found) return { found };
  if (all.length > 0)
    return {
      missing: `The ${describe(anchor, values)} is there ${all.length} times, and the recipe expects ${of}.`,
    };
  const elsewhere = misplaced(await lookout.observe('focus', signal), sought);
  return { missing: `There is no ${describe(anchor, values)}. ${elsewhere ?? ''}`.trim() };
}

/** The recorded spot first. The middle of a link that wraps can be beside both of its lines. */
function pointsIn(stage: Stage, bounds: Rect, offset: Anchor['offset']): Point[] {
  const shown = intersection(bounds, { x: 0, y: 0, ...stage.parts.view.screen });
  if (!shown) return [];
  const { x, y, width, height } = shown;
  const inset = Math.min(6, width >> 1, height >> 1);
  return [
    ...(offset ? [{ x: bounds.x + offset[0], y: bounds.y + offset[1] }] : []),
    { x: x + (width >> 1), y: y + (height >> 1) },
    { x: x + width - 1 - inset, y: y + inset },
  ];
}

async function firstThatAgrees(stage: Stage, sought: Sought, points: Point[]): Promise<Try<Point>> {
  const { lookout, view, signal } = stage.parts;
  let missing: string | undefined;
  for (const point of points.filter((each) => contains({ x: 0, y: 0, ...view.screen }, each))) {
    const why = mismatch(await lookout.observe(point, signal), sought);
    if (!why) return { found: point };
    missing ??= why;
  }
  return { missing: missing ?? `The ${describe(sought.anchor, sought.values)} is out of view.` };
}

/**
 * Turns the wheel to bring the control to the middle of the screen. `idle` counts the turns that moved
 * nothing. After each, another spot is tried, since the control may be in a part that scrolls by itself.
 */
async function scrollTowards(
  stage: Stage,
  { place, values }: Sought,
  bounds: Rect,
  idle: number,
): Promise<boolean> {
  const { lookout, view, signal } = stage.parts;
  const { width, height } = view.screen;
  const middle = { x: bounds.x + (bounds.width >> 1), y: bounds.y + (bounds.height >> 1) };
  const beside = middle.x < 0 || middle.x >= width;
  const distance = beside ? middle.x - width / 2 : middle.y - height / 2;
  const direction = beside ? (distance < 0 ? 'left' : 'right') : distance < 0 ? 'up' : 'down';
  const amount = Math.min(100, Math.max(1, Math.round(Math.abs(distance) / NOTCH)));
  for (const share of [0.5, 0.3, 0.7].slice(idle)) {
    const point = { x: beside ? width >> 1 : middle.x, y: Math.round(height * share) };
    const seen = await lookout.observe(point, signal);
    if (misplaced(seen, { place, values }) || TURNED_BY_WHEEL.includes(seen.control?.role ?? '')) continue;
    const input = { coordinate: stage.coordinate(point), scroll_direction: direction, scroll_amount: amount };
    await stage.act('scroll', input, { place, values });
    await lookout.rested(signal);
    return true;
  }
  return false;
}
