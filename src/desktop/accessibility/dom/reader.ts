import { intersection, wholePixels, type Rect } from '../../../actions/geometry.ts';
import { present, type Passage, type Piece } from '../passages.ts';
import { grown } from '../rects.ts';
import type { Tab } from './browser.ts';
import type { Pipe, Session } from './pipe.ts';
import { insideOf, mayComplain, partOfArea, partOfLine, projected } from './places.ts';
import { Layout, STYLES, type Box, type Snapshot } from './snapshot.ts';

/** A frame inside a page holds up the picture no longer than this. */
export const FRAME_MS = 1500;
/** How long to wait for a page that is between two documents, and for a finding's exact place. */
const AWAY_MS = 100;
const PLACE_MS = 500;
/** In pixels. Read on all sides of the view, so that a finding cut by the edge is still whole. */
const BEYOND = 200;
/** In pixels. Trackers' frames are smaller, and show nothing. */
const SMALLEST = 4;
/** In pixels. How far above or below a field the browser's complaint about it can reach. */
const BUBBLE = 160;
const FRAMES = new Set(['iframe', 'frame', 'fencedframe', 'embed', 'object']);
/** The kinds of `input` that do not draw their value. */
const VALUE_UNSEEN = /^(password|checkbox|radio|range|color|image)$/i;

/** Takes a rectangle in a document's view to the screen. */
type Place = (rect: Rect) => Promise<Rect[]>;

/** One reading of a window's pages from their DOM, which has all that is painted, whatever screen readers are told. */
export class DomReader {
  readonly passages: Passage[] = [];
  /** Where a page or a frame did not answer. */
  readonly unread: Rect[] = [];
  /** Something shows that has no DOM to be read just now: a PDF, or a page that waits for the next one. */
  partial = false;
  readonly #until: number;
  readonly #areas: Rect[] = [];

  constructor(until: number) {
    this.#until = until;
  }

  /** Reads a tab that shows in `area` of the screen. */
  read({ pipe, page }: Tab, area: Rect): Promise<void> {
    this.#areas.push(area);
    const place: Place = async (rect) => [wholePixels({ ...rect, x: area.x + rect.x, y: area.y + rect.y })];
    return this.#process(
      pipe,
      page,
      this.#until,
      async () => [area],
      () => place,
    );
  }

  /** Reads the documents that one process draws. */
  async #process(
    pipe: Pipe,
    session: Session,
    until: number,
    whole: () => Promise<Rect[]>,
    placeFor: (layout: Layout) => Place,
  ): Promise<void> {
    const asked = session.call<Snapshot>('DOMSnapshot.captureSnapshot', { computedStyles: STYLES });
    // A new tab can miss the event that tells of its arrival. An answer tells the same.
    if (session.away) void asked.then((answered) => answered && (session.away = false));
    const snapshot = await answer(session, asked, until);
    const document = snapshot?.documents[0];
    if (snapshot && document) {
      const layout = new Layout(snapshot, document);
      await this.#document(pipe, session, snapshot, layout, placeFor(layout));
    } else if (session.away) this.partial = true;
    else this.unread.push(...(await whole()));
  }

  async #document(
    pipe: Pipe,
    session: Session,
    snapshot: Snapshot,
    layout: Layout,
    place: Place,
  ): Promise<void> {
    const boxes = layout.boxesIn(grown(layout.view, BEYOND));
    const shown = async (box: Box, rects: Rect[]) =>
      (await Promise.all(rects.flatMap((rect) => present(layout.clip(box.node, rect))).map(place))).flat();
    for (const passage of passagesOf(session, layout, boxes, shown)) this.passages.push(passage);

    // The complaint about a bad e-mail address quotes it. It is in no snapshot, and can reach out of a frame.
    for (const box of boxes) {
      if (layout.name(box.node) !== 'input' || !/^email$/i.test(layout.attribute(box.node, 'type') ?? ''))
        continue;
      const locate = async () => {
        if ((await promptly(session, mayComplain(session, layout, box))) === false) return [];
        return (await shown(box, [box.rect])).flatMap((field) =>
          this.#areas.flatMap((area) =>
            present(intersection(area, { ...grown(field, BUBBLE), x: area.x, width: area.width })),
          ),
        );
      };
      this.passages.push([{ text: layout.value(box.node), locate }]);
    }

    const frames = boxes.filter(({ node, rect }) => {
      const left = FRAMES.has(layout.name(node)) && layout.clip(node, rect);
      return left && Math.min(left.width, left.height) >= SMALLEST;
    });
    const readFrame = async (box: Box): Promise<void> => {
      const placeFor = ({ view }: Layout): Place => {
        let inside: Promise<Rect | undefined> | undefined;
        return async (rect) => {
          const to = await (inside ??= promptly(session, insideOf(session, layout, box)));
          return shown(box, [to ? projected(rect, view, to) : box.rect]);
        };
      };
      const content = snapshot.documents[layout.content(box.node) ?? -1];
      if (content) {
        const inner = new Layout(snapshot, content);
        return this.#document(pipe, session, snapshot, inner, placeFor(inner));
      }
      const whole = () => shown(box, [box.rect]);
      const until = Math.min(this.#until, performance.now() + FRAME_MS);
      const asked = session.call<{ node: { frameId?: string } }>('DOM.describeNode', {
        backendNodeId: layout.id(box.node),
      });
      const described = await answer(session, asked, until);
      const other = pipe.session(described?.node.frameId ?? '');
      if (other) return this.#process(pipe, other, until, whole, placeFor);
      if (described) this.partial = true;
      else this.unread.push(...(await whole()));
    };
    await Promise.all(frames.map(readFrame));
  }
}

function passagesOf(
  session: Session,
  layout: Layout,
  boxes: readonly Box[],
  shown: (box: Box, rects: Rect[]) => Promise<Rect[]>,
): Passage[] {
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
          const part = await promptly(session, partOfLine(session, layout, box, line, range));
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

/** What the page answers, or `undefined` once `until` has passed or the page is away. */
function answer<T>(session: Session, asked: Promise<T | undefined>, until: number): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  return new Promise<T | undefined>((resolve, reject) => {
    timer = setInterval(
      () => (session.away || performance.now() >= until) && resolve(undefined),
      AWAY_MS,
    ).unref();
    asked.then(resolve, reject);
  }).finally(() => clearInterval(timer));
}

function promptly<T>(session: Session, asked: Promise<T | undefined>): Promise<T | undefined> {
  return answer(session, asked, performance.now() + PLACE_MS);
}
