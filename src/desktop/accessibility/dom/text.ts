import type { Rect } from '../../../actions/geometry.ts';
import type { Passage, Piece } from '../passages.ts';
import { promptly } from './patience.ts';
import { partOfArea, partOfLine } from './places.ts';
import type { Box, Layout } from './snapshot.ts';
import type { World } from './world.ts';

/** The kinds of `input` that do not draw their value. */
const VALUE_UNSEEN = /^(password|checkbox|radio|range|color|image)$/i;

/** The text of some boxes. `shown` takes rectangles of one of them to the screen. */
export function passagesOf(
  world: World,
  layout: Layout,
  boxes: readonly Box[],
  shown: (box: Box, rects: Rect[]) => Promise<Rect[]>,
): Passage[] {
  const { session } = world;
  const passages: Passage[] = [];
  let open: { block: number; passage: Passage } | undefined;
  /** Adds a piece to the text before it, unless something that starts a line of its own comes between. */
  const flow = ({ node }: Box, piece: Piece) => {
    let block = layout.name(node) === '#text' ? layout.parent(node) : node;
    while (block > 0 && /^(inline|$)/.test(layout.style(block, 'display'))) block = layout.parent(block);
    if (open?.block === block) open.passage.push(piece);
    else passages.push((open = { block, passage: [piece] }).passage);
  };
  /** White space that is not drawn, as at a line's end, still parts two words. */
  const space = () => {
    const last = open?.passage.at(-1);
    if (last && !/\s$/.test(last.text)) last.text += ' ';
  };

  for (const box of boxes) {
    const { node, text } = box;
    const whole = (words: string): Piece => ({ text: words, locate: () => shown(box, [box.rect]) });
    let read = 0;
    for (const line of box.lines.sort((a, b) => a.start - b.start)) {
      if (line.start > read) space();
      read = line.end;
      const drawn = text.slice(line.start, line.end);
      flow(box, {
        // A line break in the source is drawn as a space. A real one has no width.
        text: line.rect.width > 0 ? drawn.replace(/[\t\n\r]/g, ' ') : drawn,
        async locate(start, end) {
          const range: [number, number] = [line.start + start, Math.min(line.end, line.start + end)];
          if (range[0] >= range[1] || !layout.clip(node, line.rect)) return [];
          const part = await promptly(session, partOfLine(world, layout, box, line, range));
          return shown(box, [part ?? line.rect]);
        },
      });
    }
    if (read < text.length) space();
    if (text !== '') continue;

    // What the browser draws inside its own controls is not in a snapshot.
    const name = layout.name(node);
    if (name === 'input' || name === 'textarea') {
      const value = layout.value(node);
      if (value === '') passages.push([whole(layout.attribute(node, 'placeholder') ?? '')]);
      else if (name === 'textarea') {
        const locate = async (start: number, end: number) =>
          shown(box, (await promptly(session, partOfArea(session, layout, box, [start, end]))) ?? [box.rect]);
        passages.push([{ text: value, locate }]);
      } else if (!VALUE_UNSEEN.test(layout.attribute(node, 'type') ?? '')) flow(box, whole(value));
    } else if (name === 'select') {
      const list = ['multiple', 'size'].some((each) => layout.attribute(node, each) !== undefined);
      for (const option of layout.options(node, list)) passages.push([whole(option)]);
    } else if (name === 'img') passages.push([whole(layout.attribute(node, 'alt') ?? '')]);
  }
  return passages;
}
