import { intersection, union, type Rect } from '../../actions/geometry.ts';
import type { Span } from '../../actions/observation.ts';
import type { Accessible } from './accessible.ts';
import type { Scene } from './scene.ts';

/** Some text on the screen, and how to find a part of it there. Positions are asked only for a finding. */
export interface Piece {
  text: string;
  locate(start: number, end: number): Promise<Rect[]>;
}

/** Pieces that read on from one another, such as a sentence with a link in it. */
export type Passage = Piece[];

export type Find = (text: string) => Span[];

/** What is found in each piece. It searches the whole and each alone, since a neighbour's digits can hide a number's edge. */
export function findingsIn(passage: Passage, find: Find): (Span & { piece: Piece })[] {
  const text = passage.map((piece) => piece.text).join('');
  const spans = text === '' ? [] : find(text);
  let offset = 0;
  return passage.flatMap((piece) => {
    const base = offset;
    offset += piece.text.length;
    const shared = spans
      .filter(({ start, end }) => start < offset && end > base)
      .map(({ start, end, label }) => ({
        start: Math.max(start, base) - base,
        end: Math.min(end, offset) - base,
        label,
      }));
    const alone = passage.length > 1 ? find(piece.text) : [];
    const further = alone.filter(
      (span) => !shared.some(({ start, end }) => start <= span.start && end >= span.end),
    );
    return [...shared, ...further].map((span) => ({ ...span, piece }));
  });
}

/** Text whose exact place in its object is unknown, so that the whole object is covered. */
export function wholePiece(scene: Scene, node: Accessible, text: string): Piece {
  return { text, locate: async () => present(await scene.bounds(node)) };
}

/** An object's text from `offset` on. `clip` is the object that it scrolls in. */
export function textPiece(
  scene: Scene,
  node: Accessible,
  text: string,
  clip: Accessible | undefined,
  offset = 0,
): Piece {
  return {
    text,
    async locate(start, end) {
      // Offsets count characters. LibreOffice's own widgets, unlike GTK's in its dialogs, count as JavaScript does.
      const units = scene.toolkit === 'libreoffice' && !(await node.cached.attributes()).has('toolkit');
      const count = (index: number) => offset + (units ? index : Array.from(text.slice(0, index)).length);
      const [lines, own, window] = await Promise.all([
        linesOf(node, count(start), count(end)),
        scene.bounds(node),
        clip && scene.bounds(clip),
      ]);
      const rects =
        lines.length > 0 ? await Promise.all(lines.map((rect) => scene.onScreen(node, rect))) : [own];
      return rects.flatMap((rect) => present(rect && window ? intersection(rect, window) : rect));
    },
  };
}

/** One rectangle for each line that a range of text is on. */
async function linesOf(node: Accessible, start: number, end: number): Promise<Rect[]> {
  const [all, first, last] = await Promise.all([
    node.textExtents(start, end),
    node.textExtents(start, start + 1),
    node.textExtents(end - 1, end),
  ]);
  if (first && last && first.y === last.y) return [[first, last].reduce(union, all ?? first)];
  if (end - start < 2) return [];
  const middle = (start + end) >> 1;
  return (await Promise.all([linesOf(node, start, middle), linesOf(node, middle, end)])).flat();
}

export function present<T>(value: T | undefined): T[] {
  return value === undefined ? [] : [value];
}
