import { intersection, type Rect } from '../../../actions/geometry.ts';
import { present } from '../passages.ts';
import type { Session } from './pipe.ts';
import type { Box, Layout, Line } from './snapshot.ts';
import type { World } from './world.ts';

// A snapshot places whole lines and whole elements. These questions narrow a finding down. Their answers come in
// other units, so each is used only as a share of a rectangle that the snapshot has too.

const MEASURE = `function (length, ...ranges) {
  return this.length !== length ? [] : ranges.map(([start, end]) => {
    const range = new Range();
    range.setStart(this, start);
    range.setEnd(this, end);
    const { x, y, width, height } = range.getBoundingClientRect();
    return { x, y, width, height };
  });
}`;

interface Described {
  backendNodeId: number;
  nodeName: string;
  nodeValue: string;
  children?: Described[];
  shadowRoots?: Described[];
}

/** Where `rect` goes when `from` is laid on `to`. */
export function projected(rect: Rect, from: Rect, to: Rect): Rect {
  const [across, down] = [to.width / from.width, to.height / from.height];
  return {
    x: to.x + (rect.x - from.x) * across,
    y: to.y + (rect.y - from.y) * down,
    width: rect.width * across,
    height: rect.height * down,
  };
}

/** Where some characters of a line are. */
export async function partOfLine(
  world: World,
  layout: Layout,
  box: Box,
  line: Line,
  [start, end]: [number, number],
): Promise<Rect> {
  if (box.text.slice(line.start, line.end).trim().length <= end - start) return line.rect;
  const ranges = [
    [line.start, line.end],
    [start, end],
  ];
  const [whole, part] =
    (await world.value<Rect[]>(layout.id(box.node), MEASURE, box.text.length, ...ranges)) ?? [];
  return whole && part && intersection(whole, part) ? projected(part, whole, line.rect) : line.rect;
}

/** Where the paragraphs of a text area are that hold some of its characters. */
export async function partOfArea(
  session: Session,
  layout: Layout,
  box: Box,
  [start, end]: [number, number],
): Promise<Rect[]> {
  const backendNodeId = layout.id(box.node);
  const [described, outer] = await Promise.all([
    session.call<{ node: Described }>('DOM.describeNode', { backendNodeId, depth: -1, pierce: true }),
    edgesOf(session, backendNodeId),
  ]);
  const leaves = (node: Described): Described[] =>
    node.children?.length ? node.children.flatMap(leaves) : [node];
  const editor = described?.node.shadowRoots?.[0]?.children?.at(-1);
  let text = '';
  const holding = (editor ? leaves(editor) : []).filter(({ nodeName, nodeValue }) => {
    const from = text.length;
    text += nodeName === 'BR' ? '\n' : nodeValue;
    return nodeName === '#text' && from < end && text.length > start;
  });
  if (!outer || holding.length === 0 || text.trimEnd() !== layout.value(box.node).trimEnd())
    return [box.rect];
  const inner = await Promise.all(holding.map((node) => edgesOf(session, node.backendNodeId)));
  return inner.flatMap((edges) =>
    edges ? present(intersection(projected(edges.border, outer.border, box.rect), box.rect)) : box.rect,
  );
}

/** A frame's element without its border and padding. `undefined` if it is turned, or has gone. */
export async function insideOf(session: Session, layout: Layout, box: Box): Promise<Rect | undefined> {
  const edges = await edgesOf(session, layout.id(box.node));
  return edges && projected(edges.content, edges.border, box.rect);
}

async function edgesOf(session: Session, backendNodeId: number) {
  type Model = { model: Record<'border' | 'content', number[]> };
  const model = (await session.call<Model>('DOM.getBoxModel', { backendNodeId }))?.model;
  const [border, content] = [model?.border, model?.content].map((corners = []): Rect | undefined => {
    const [x = 0, y = 0, right = 0, rightY = 0, , , leftX = 0, bottom = 0] = corners;
    const upright = y === rightY && x === leftX && right > x && bottom > y;
    return upright ? { x, y, width: right - x, height: bottom - y } : undefined;
  });
  return border && content && { border, content };
}
