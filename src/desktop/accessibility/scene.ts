import { contains, type Point, type Rect } from '../../actions/geometry.ts';
import type { WindowInfo } from '../ports.ts';
import { Accessible, those, withRole, type Query } from './accessible.ts';
import { ROOT } from './application.ts';
import { atPlace, detachedIn, isHollow } from './detached.ts';
import { centre } from './rects.ts';

/** More children than this are read only around the part that shows. */
const MANY = 200;
const BATCH = 40;
/** Their descendants scroll in and out of view with no event. */
const SCROLLING = new Set(['viewport', 'document frame']);

/** Whatever they hold has no text and takes no click of its own. */
const LEAVES = new Set(['push button', 'label', 'icon', 'separator', 'scroll bar', 'ruler']);

/** One window for the length of one question. */
export class Scene {
  readonly window: WindowInfo;
  readonly top: Accessible;
  readonly signal: AbortSignal;
  /** Chromium draws its own widgets. Its file dialogs are GTK's. */
  readonly toolkit: 'chromium' | 'libreoffice' | 'other';
  /** Chromium's window, then the bars, bubbles and dialogs that lie on it. Empty for other toolkits. */
  readonly layers: readonly Accessible[];
  /** The places, among what has been walked, of widgets that could not be reached. */
  readonly unreached: Rect[] = [];
  #detached: ReturnType<typeof detachedIn> | undefined;
  #drift: Promise<Point> | undefined;
  #showing: Promise<Accessible[]> | undefined;

  static async of(window: WindowInfo, top: Accessible, signal: AbortSignal): Promise<Scene> {
    const root = new Accessible(top.application, ROOT, true);
    const [name, toolkit, attributes] = await Promise.all([
      root.name(),
      top.application.remember(ROOT, 'toolkit', () => root.property<string>('Application', 'ToolkitName')),
      top.cached.attributes(),
    ]);
    if (toolkit !== 'Chromium' || attributes.get('toolkit') === 'gtk') {
      return new Scene(window, top, signal, name === 'soffice' ? 'libreoffice' : 'other', []);
    }
    return new Scene(
      window,
      top,
      signal,
      'chromium',
      window.type === 'normal' ? await layersOf(top) : await top.children(),
    );
  }

  private constructor(
    window: WindowInfo,
    top: Accessible,
    signal: AbortSignal,
    toolkit: Scene['toolkit'],
    layers: Accessible[],
  ) {
    this.window = window;
    this.top = top;
    this.signal = signal;
    this.toolkit = toolkit;
    this.layers = layers;
  }

  /** A window of Chromium's that has had a dialog open since it was first seen shows only that. */
  get hidesPage(): boolean {
    return (
      this.toolkit === 'chromium' &&
      this.window.type === 'normal' &&
      !this.top.application.bodies.has(this.top.path)
    );
  }

  /** Searches all of Chromium's layers. */
  async search(query: Query): Promise<Accessible[]> {
    return (await Promise.all(this.layers.map((layer) => layer.search(query)))).flat();
  }

  async bounds(node: Accessible): Promise<Rect | undefined> {
    const own = await node.extents();
    if (own || this.toolkit === 'chromium') return this.onScreen(node, own);
    return (await paneFilledBy(node))?.extents();
  }

  /** Corrects a rectangle that `node` reported. */
  async onScreen(node: Accessible, rect: Rect | undefined): Promise<Rect | undefined> {
    if (!rect) return undefined;
    const { x, y } = await this.#driftOf(node);
    return { ...rect, x: rect.x + x, y: rect.y + y };
  }

  /** The objects that are showing, in the order of the tree. */
  showing(): Promise<Accessible[]> {
    // In a page, what is off the screen can hold what is on it, so no branch can be left out.
    this.#showing ??=
      this.toolkit === 'chromium'
        ? this.search({ state: 'showing' })
        : this.below(this.top.cached, 'showing');
    return this.#showing;
  }

  /** Walks down through the objects in a state. Not for pages. */
  async below(node: Accessible, state: 'showing' | 'visible'): Promise<Accessible[]> {
    const children = await this.#children(node, state);
    return (
      await Promise.all(children.map(async (child) => [child, ...(await this.below(child, state))]))
    ).flat();
  }

  /** The innermost object at a point. It goes no further than a page, which needs `Page.at`. */
  async at(
    point: Point,
    node: Accessible = this.toolkit === 'chromium' ? this.top : this.top.cached,
  ): Promise<Accessible | undefined> {
    if ((await node.role()) === 'document web') return node;
    if (await node.implements('Table')) {
      const { x, y } = await this.#driftOf(node);
      const cell = await node.live.at({ x: point.x - x, y: point.y - y });
      if (cell) return cell;
    }
    const under = await those(await this.#children(node, 'showing'), async (child) => {
      const bounds = await this.bounds(child);
      return (bounds && contains(bounds, point)) || (await child.role()) === 'page tab';
    });
    // Later children lie on top. An empty panel among them is a transparent layer.
    let fallback: Accessible | undefined;
    for (const child of under.reverse()) {
      const hit = await this.at(point, child);
      if (hit && !['panel', 'filler'].includes(await hit.role())) return hit;
      fallback ??= hit;
    }
    if (fallback) return fallback;
    // A notebook's tab is the parent of its page, which lies outside it.
    const own = await this.bounds(node);
    return own && contains(own, point) ? node : undefined;
  }

  async isSheet(node: Accessible): Promise<boolean> {
    return (
      (await node.role()) === 'table' &&
      (await (await node.cached.parent())?.role()) === 'document spreadsheet'
    );
  }

  async #children(parent: Accessible, state: 'showing' | 'visible'): Promise<Accessible[]> {
    this.signal.throwIfAborted();
    if (this.toolkit === 'chromium' && parent.is(this.top))
      return those(this.layers, (layer) => layer.has(state));
    const [role, silent] = await Promise.all([parent.role(), parent.cached.has('managesDescendants')]);
    // LibreOffice does not announce the panes that freezing rows adds.
    const panes = this.toolkit === 'libreoffice' && role === 'scroll pane';
    const volatile = silent || panes || SCROLLING.has(role);
    // Menus announce themselves wherever they are, and have hundreds of items.
    const node = volatile ? parent.live : role === 'menu bar' ? parent.cached : parent;
    if (LEAVES.has(role)) return [];
    const count = await node.childCount();
    if (count === 0 && this.toolkit === 'libreoffice' && (await isHollow(node))) return this.#behind(node);
    if (count === 0 || (await this.isSheet(node))) return [];
    if (count > MANY) return this.#inView(node.live, count);
    return those(
      await node.children(),
      async (child) => (await child.has(state)) || this.#showsAnyway(role, child),
    );
  }

  async #behind(hollow: Accessible): Promise<Accessible[]> {
    const place = await this.bounds(hollow);
    if (!place) return [];
    const widgets = atPlace(await (this.#detached ??= detachedIn(this.top)), place);
    if (widgets.length === 0) this.unreached.push(place);
    return widgets;
  }

  /** Calc calls its formula bar and its frozen panes hidden whenever the cursor is elsewhere. */
  async #showsAnyway(parentRole: string, child: Accessible): Promise<boolean> {
    if (parentRole === 'scroll pane' && (await paneFilledBy(child))) return true;
    if (this.toolkit !== 'libreoffice') return false;
    const pair = `${parentRole} > ${await child.role()}`;
    if (pair === 'filler > panel') return !(await child.cached.attributes()).has('toolkit');
    return pair === 'panel > paragraph' || pair.includes('document spreadsheet');
  }

  /** The children of a long list or document that show, found outwards from one that does. */
  async #inView(node: Accessible, count: number): Promise<Accessible[]> {
    const extents = await node.extents();
    const middle = extents && (await node.at(centre(extents)));
    const page = async () => (await node.property<number>('Document', 'CurrentPageNumber')) ?? 0;
    const anchor = Math.max(0, (await middle?.index()) ?? (await page()));
    const stretch = async (from: number, step: number): Promise<Accessible[]> => {
      this.signal.throwIfAborted();
      const indices = Array.from({ length: BATCH }, (_, n) => from + n).filter((n) => n >= 0 && n < count);
      const children = await Promise.all(indices.map((n) => node.child(n)));
      const shown = await those(
        children.filter((child) => child !== undefined),
        (child) => child.has('showing'),
      );
      if (shown.length === 0) return [];
      const further = await stretch(from + step, step);
      return step > 0 ? [...shown, ...further] : [...further, ...shown];
    };
    return (await Promise.all([stretch(anchor - BATCH, -BATCH), stretch(anchor, BATCH)])).flat();
  }

  /**
   * LibreOffice's own widgets leave the menu bar's height out of their positions until the pointer has
   * crossed them. Its root pane ends where the window does, which gives the error at any moment.
   */
  async #driftOf(node: Accessible): Promise<Point> {
    const none = { x: 0, y: 0 };
    if (this.toolkit !== 'libreoffice') return none;
    const lineage = await node.cached.lineage();
    const [pane] = await withRole(lineage, ['root pane']);
    if (!pane) return none;
    const inside = lineage.slice(0, lineage.indexOf(pane));
    if ((await those(inside, async (each) => (await each.attributes()).has('toolkit'))).length > 0)
      return none;
    const { x, y, height } = this.window.bounds;
    this.#drift ??= pane
      .extents()
      .then((rect) => (rect ? { x: x - rect.x, y: y + height - rect.y - rect.height } : none));
    return this.#drift;
  }
}

/** GTK calls a scroll pane's content hidden, with no place, once the pane itself has been scrolled into view. */
async function paneFilledBy(node: Accessible): Promise<Accessible | undefined> {
  const pane = await node.cached.parent();
  if ((await pane?.role()) !== 'scroll pane' || (await node.role()) === 'scroll bar') return undefined;
  const [attributes, visible] = await Promise.all([node.cached.attributes(), node.has('visible')]);
  return attributes.get('toolkit') === 'gtk' && visible ? pane : undefined;
}

/** While the find bar or a dialog has the focus, Chromium lists it as the window's only child. */
async function layersOf(top: Accessible): Promise<Accessible[]> {
  const { application } = top;
  const children = await top.children();
  const [listed] = await those(
    children,
    async (child) => (await child.cached.attributes()).get('class') === 'NonClientView',
  );
  if (listed) {
    if (application.bodies.size > 256) application.bodies.clear();
    application.bodies.set(top.path, listed.path);
    return children;
  }
  const body = application.bodies.get(top.path);
  return body ? [new Accessible(application, body), ...children] : children;
}
