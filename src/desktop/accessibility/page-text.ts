import type { Rect } from '../../actions/geometry.ts';
import { withRole, type Accessible } from './accessible.ts';
import { Bars } from './bars.ts';
import { chromiumPassages } from './chromium-text.ts';
import type { Limit } from './deadline.ts';
import type { Browser } from './dom/browser.ts';
import { Snapshots } from './dom/kept.ts';
import { FRAME_MS } from './dom/patience.ts';
import { DomReader, type Subject } from './dom/reader.ts';
import type { Pages } from './page.ts';
import { present, type Passage } from './passages.ts';
import { without } from './rects.ts';
import type { Scene } from './scene.ts';
import { dialogsOver, pageOf, patienceFor } from './targets.ts';
import { browserThumbnails } from './thumbnails.ts';
import { toldBy } from './unseen.ts';

interface Memory {
  /** The frames that showed last time. Bringing them up to date first saves a second search. */
  frames: Accessible[];
  /** The objects whose cached names are good: they showed last time, and no load came between. */
  trusted: Set<string>;
  turns: number;
}

export interface PageReading {
  passages: Passage[];
  /** Where a page that does not answer may show more than its tree holds. */
  unread: Rect[];
  /** Tells one page from another. */
  page: string | undefined;
  /** Where text may show that the reading lacks. */
  lacking: Rect[];
  /** Where pages wait for their next document, and the parts of them that the tree tells of. */
  waiting?: { areas: Rect[]; told: Rect[] };
  lost: DomReader['lost'];
}

/** A backdrop can be as large as the page, and still be called the dialog. */
const BACKDROP = 0.95;

/** Reads the text in Chromium's windows: pages from their DOM, and from the accessibility tree what has none. */
export class PageText {
  readonly #pages: Pages;
  readonly #memories = new Map<number, Memory>();
  readonly #snapshots = new Snapshots();
  readonly #browser: Browser | undefined;
  readonly #bars = new Bars();

  constructor(pages: Pages, browser: Browser | undefined) {
    this.#pages = pages;
    this.#browser = browser;
  }

  /** `menus`: a popup is open. That of a `<select>` is only in the tree, among the page's objects. */
  async read(scene: Scene, limit: Limit, subject: Subject | undefined, menus: boolean): Promise<PageReading> {
    const reading = await this.#fromDom(scene, limit, subject, menus);
    if (reading.unread.length === 0) return reading;
    const dialogs = await Promise.all((await dialogsOver(scene)).map((dialog) => dialog.extents()));
    return { ...reading, unread: reading.unread.flatMap((rect) => without(rect, dialogs.flatMap(present))) };
  }

  async #fromDom(
    scene: Scene,
    limit: Limit,
    subject: Subject | undefined,
    menus: boolean,
  ): Promise<PageReading> {
    const { window, top } = scene;
    const browser = this.#browser;
    if (browser?.bus !== top.application.bus.socket || window.type !== 'normal' || scene.hidesPage)
      return this.#fromTree(scene, limit);

    const [bars, front, until] = await Promise.all([
      this.#bars.read(scene, subject?.frame),
      browser.tabs(window),
      patienceFor(scene, limit),
    ]);
    const dom = new DomReader(this.#snapshots, until, subject);
    const reached = await Promise.all(
      bars.pages.map(async ({ area, url }) => {
        const tabs = url === undefined ? front : await browser.tabs(window, url);
        await Promise.all(tabs.map((tab) => dom.read(tab, area)));
        return tabs.length > 0;
      }),
    );
    const page = bars.pages[0]?.root.path;
    const { passages, unread, lost, waiting } = dom;
    const complete = reached.length > 0 && !reached.includes(false) && !dom.partial && waiting.length === 0;
    if (complete && !menus)
      return { passages: [...bars.passages, ...passages], unread, page, lacking: [], lost };
    const tree = await this.#fromTree(scene, limit);
    const treeAlone = !complete && passages.length === 0 && waiting.length === 0;
    return {
      passages: [...tree.passages, ...passages],
      unread: [...tree.unread, ...unread],
      page,
      lacking: treeAlone ? without(window.bounds, tree.dialogs) : waiting,
      lost,
      ...(subject &&
        waiting.length > 0 && { waiting: { areas: waiting, told: await this.#told(scene, tree.nodes) } }),
    };
  }

  /** The browser's own bubbles lie on the page, and the tree has all of their text. */
  async #told(scene: Scene, nodes: readonly Accessible[]): Promise<Rect[]> {
    const bubbles = await Promise.all((await dialogsOver(scene)).map((dialog) => dialog.extents()));
    return [...bubbles.flatMap(present), ...(await toldBy(nodes))];
  }

  async #fromTree(
    scene: Scene,
    limit: Limit,
  ): Promise<PageReading & { nodes: Accessible[]; dialogs: Rect[] }> {
    const memory = this.#memories.get(scene.window.id);
    const { nodes, frames, stuck } = await this.#survey(
      scene,
      memory?.frames ?? present(await pageOf(scene)),
      limit,
    );

    const { application } = scene.top;
    const { turns } = application;
    const loading = (await Promise.all(frames.map((frame) => frame.live.has('busy')))).includes(true);
    for (const { path } of nodes) {
      if (memory?.turns === turns && memory.trusted.has(path)) continue;
      application.forget(path, 'name');
      application.forget(path, 'count');
    }
    if (this.#memories.size > 64) this.#memories.clear();
    this.#memories.set(scene.window.id, {
      frames,
      turns,
      trusted: new Set(loading ? [] : nodes.map(({ path }) => path)),
    });

    const unknown = scene.hidesPage
      ? [scene.window.bounds]
      : await Promise.all(stuck.map((frame) => frame.extents()));
    // What lies behind a modal dialog leaves the tree, though it still shows.
    const dialogs = await Promise.all(
      (await withRole(nodes, ['dialog', 'alert'])).map((node) => node.extents()),
    );
    const cached = nodes.map((node) => node.cached);
    const passages = await Promise.all([chromiumPassages(scene, cached), browserThumbnails(scene, nodes)]);
    const solid = dialogs
      .flatMap(present)
      .filter(({ width }) => width < scene.window.bounds.width * BACKDROP);
    return {
      passages: passages.flat(),
      unread: unknown.flatMap(present),
      page: frames[0]?.path,
      lacking: dialogs.length > 0 ? without(scene.window.bounds, solid) : [],
      lost: [],
      nodes,
      dialogs: solid,
    };
  }

  /** What shows, once every frame among it has caught up with its paint or is known to be stuck. */
  async #survey(scene: Scene, expected: Accessible[], limit: Limit) {
    const patience = await patienceFor(scene, limit);
    const done = new Set<string>();
    const stuck: Accessible[] = [];
    for (let pending = expected; ;) {
      for (const frame of pending) {
        done.add(frame.path);
        const page = await this.#pages.around(frame);
        if (!page || stuck.some((each) => each.is(page.root))) continue;

        const until = frame.is(page.root) ? patience : Math.min(patience, performance.now() + FRAME_MS);
        if (!(await page.catchUp(frame, until, limit.signal))) stuck.push(frame);
      }
      const nodes = await scene.search({ state: 'showing' });
      const frames = await withRole(nodes, ['document web']);
      pending = frames.filter(({ path }) => !done.has(path));
      if (pending.length === 0)
        return {
          nodes,
          frames,
          stuck: stuck.filter((frame) => frames.some((each) => each.is(frame))),
        };
    }
  }
}
