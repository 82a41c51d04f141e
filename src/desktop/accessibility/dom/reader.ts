import { wholePixels, type Rect } from '../../../actions/geometry.ts';
import type { Frame } from '../../ports.ts';
import { bubbleAround } from '../complaint.ts';
import { present, type Find, type Passage } from '../passages.ts';
import { grown } from '../rects.ts';
import type { Tab } from './browser.ts';
import { focusIn, type Focus } from './focus.ts';
import type { Snapshots } from './kept.ts';
import { answer, FRAME_MS, promptly } from './patience.ts';
import type { Pipe, Session } from './pipe.ts';
import { insideOf, projected } from './places.ts';
import type { Box, Layout } from './snapshot.ts';
import { passagesOf } from './text.ts';
import { newsOf, watchAround, type Change, type News } from './watch.ts';
import { World } from './world.ts';

/** In pixels. Read on all sides of the view, so that a finding cut by the edge is still whole. */
const BEYOND = 200;

/** The picture that a reading is for. */
export interface Subject {
  frame: Frame;
  /** When it was taken, by `performance.now()`. */
  since: number;
  find: Find;
}

/** Where on the screen a page or a frame is. */
interface Site {
  whole(): Promise<Rect[]>;
  /** Takes a rectangle in its document's view to the screen. */
  place(layout: Layout, rect: Rect): Promise<Rect[]>;
}

/** What one process draws. */
interface Process {
  pipe: Pipe;
  layouts: Layout[];
  /** The layouts are from an earlier reading. */
  same: boolean;
}

/** What a document says of itself. */
interface State {
  world: World;
  news?: News;
  focus?: Focus;
}

/** One reading of a window's pages from their DOM, which has all that is painted, whatever screen readers are told. */
export class DomReader {
  readonly passages: Passage[] = [];
  /** Text that the picture may show though the page has it no more, with where its document is. */
  readonly lost: (Change & Pick<Site, 'whole'>)[] = [];
  /** Where a page or a frame did not answer. */
  readonly unread: Rect[] = [];
  /** Where one waits for its next document, and has no DOM to be read meanwhile. */
  readonly waiting: Rect[] = [];
  /** Something shows that only the accessibility tree tells of, such as a PDF. */
  partial = false;
  readonly #snapshots: Snapshots;
  readonly #until: number;
  readonly #subject: Subject | undefined;
  readonly #areas: Rect[] = [];

  constructor(snapshots: Snapshots, until: number, subject: Subject | undefined) {
    this.#snapshots = snapshots;
    this.#until = until;
    this.#subject = subject;
  }

  /** Reads a tab that shows in `area` of the screen. */
  read({ pipe, page }: Tab, area: Rect): Promise<void> {
    this.#areas.push(area);
    return this.#process(pipe, page, this.#until, {
      whole: async () => [area],
      place: async (_layout, rect) => [wholePixels({ ...rect, x: area.x + rect.x, y: area.y + rect.y })],
    });
  }

  async #process(pipe: Pipe, session: Session, until: number, site: Site): Promise<void> {
    const world = new World(session, session.targetId);
    const asked = (async () => {
      const state = await this.#stateOf(world);
      // A new tab can miss the event that tells of its arrival. An answer tells the same.
      if (session.away && state.news) session.away = false;
      const occasion = this.#subject && state.news && { ...this.#subject, ...site, focus: state.focus };
      const taken = await this.#snapshots.of(world, occasion);
      // A snapshot takes time, in which more text can go.
      return taken && { ...taken, state: taken.same ? state : await this.#stateOf(world, state) };
    })();
    const read = await answer(session, asked, until);
    const layout = read?.layouts[0];
    if (read && layout) await this.#document({ pipe, ...read }, layout, read.state, site);
    else (session.away ? this.waiting : this.unread).push(...(await site.whole()));
  }

  async #stateOf(world: World, known?: State): Promise<State> {
    const since = this.#subject?.since ?? performance.now();
    const [news, focus] = await Promise.all([newsOf(world, since), known ? known.focus : focusIn(world)]);
    return { world, news, focus };
  }

  async #document(process: Process, taken: Layout, { world, news, focus }: State, site: Site): Promise<void> {
    const layout = process.same && news ? taken.updated(news.scroll, focus) : taken;
    const boxes = layout.boxesIn(grown(layout.view, BEYOND));
    const shown = async (box: Box, rects: Rect[]) => {
      const left = rects.flatMap((rect) => present(layout.clip(box.node, rect)));
      return (await Promise.all(left.map((rect) => site.place(layout, rect)))).flat();
    };
    for (const passage of passagesOf(world, layout, boxes, shown)) this.passages.push(passage);
    for (const change of news?.lost ?? []) this.lost.push({ ...change, whole: () => site.whole() });
    if (!process.same) for (const node of layout.shadowTrees(boxes)) watchAround(world, node);

    // The bubble that says why a field is not valid is in no snapshot, and can reach out of a frame.
    if (!news || focus?.custom) this.partial = true;
    const field = focus?.complaint ? boxes.find(({ node }) => layout.id(node) === focus.id) : undefined;
    if (focus && field) {
      const locate = async () =>
        (await shown(field, [field.rect])).flatMap((rect) =>
          this.#areas.flatMap((area) => bubbleAround(rect, focus.complaint, area)),
        );
      this.passages.push([{ text: focus.complaint, locate }]);
    }

    const frames = boxes.filter((box) => {
      const rect = layout.isFrame(box) && layout.clip(box.node, box.rect);
      return rect && layout.isFrame({ ...box, rect });
    });
    await Promise.all(
      frames.map((box) => {
        let inside: Promise<Rect | undefined> | undefined;
        return this.#frame(process, world.session, layout, box, {
          whole: () => shown(box, [box.rect]),
          async place({ view }, rect) {
            const to = await (inside ??= promptly(world.session, insideOf(world.session, layout, box)));
            return shown(box, [to ? projected(rect, view, to) : box.rect]);
          },
        });
      }),
    );
  }

  async #frame(process: Process, session: Session, layout: Layout, box: Box, site: Site): Promise<void> {
    const until = Math.min(this.#until, performance.now() + FRAME_MS);
    const inner = process.layouts[layout.content(box.node) ?? -1];
    if (inner) {
      const world = new World(session, inner.frameId);
      return this.#document(
        process,
        inner,
        (await answer(session, this.#stateOf(world), until)) ?? { world },
        site,
      );
    }
    const asked = session.call<{ node: { frameId?: string } }>('DOM.describeNode', {
      backendNodeId: layout.id(box.node),
    });
    const described = await answer(session, asked, until);
    const other = process.pipe.session(described?.node.frameId ?? '');
    if (other) return this.#process(process.pipe, other, until, site);
    if (described) this.partial = true;
    else this.unread.push(...(await site.whole()));
  }
}
