import { contains, type Point } from '../../actions/geometry.ts';
import type { WindowInfo, Windows } from '../ports.ts';
import { Accessible, inState, those, withRole } from './accessible.ts';
import { Unanswered } from './bus.ts';
import { activatedBy, boxLabelledAt } from './controls.ts';
import type { Limit } from './deadline.ts';
import { framesOf, type Pages } from './page.ts';
import { centre } from './rects.ts';
import type { Toplevels } from './registry.ts';
import { Scene } from './scene.ts';
import { DOCUMENTS, MENU_ITEMS } from './vocabulary.ts';

const BEHIND_DIALOG_MS = 400;
/** LibreOffice often names only the widget that its document is drawn in. */
const HOSTS = new Set(['panel', 'root pane']);

export interface Target {
  scene: Scene;
  /** The control, then its ancestors. */
  lineage: Accessible[];
}

/** Finds the control that a click or a key would reach. */
export class Targets {
  readonly #windows: Windows;
  readonly #toplevels: Toplevels;
  readonly #pages: Pages;

  constructor(windows: Windows, toplevels: Toplevels, pages: Pages) {
    this.#windows = windows;
    this.#toplevels = toplevels;
    this.#pages = pages;
  }

  async scene(window: WindowInfo, signal: AbortSignal): Promise<Scene | undefined> {
    const top = await this.#toplevels.of(window, signal);
    return top && Scene.of(window, top, signal);
  }

  /** The window that the input goes to, and the popups that may take it first. A popup's owner has the focus. */
  async windowsFor(target: Point | 'focus'): Promise<{ window?: WindowInfo; popups: WindowInfo[] }> {
    const [visible, focused] = await Promise.all([this.#windows.visible(), this.#windows.focused()]);
    const reached = visible.filter(
      (window) => target === 'focus' || contains(window.frame ?? window.bounds, target),
    );
    const popups = reached.filter(({ type }) => type === 'popup');
    const under = reached.find(({ type }) => type !== 'popup');
    return { window: target === 'focus' ? focused : popups.length > 0 ? (focused ?? under) : under, popups };
  }

  async find(
    target: Point | 'focus',
    window: WindowInfo,
    popups: readonly WindowInfo[],
    limit: Limit,
  ): Promise<Target | undefined> {
    const scene = await this.scene(window, limit.signal);
    if (!scene) return undefined;
    const inPopup = await this.#inPopups(target, scene, popups);
    if (inPopup) return inPopup;
    const node = target === 'focus' ? await this.#focus(scene, limit) : await this.#hit(scene, target, limit);
    return node && { scene, lineage: await node.cached.lineage() };
  }

  async #hit(scene: Scene, point: Point, limit: Limit): Promise<Accessible | undefined> {
    let node = (await barePageAt(scene, point)) ?? (await scene.at(point));
    if (scene.hidesPage && scene.top.is(node)) throw new Unanswered('A dialog hides the page.');
    const page = node && (await this.#pages.around(node));
    if (page) {
      node = await page.at(point, await patienceFor(scene, limit), limit.signal);
      if (!node) throw new Unanswered('The page is busy.');
      node = (await boxLabelledAt(node, point)) ?? node;
    }
    return node && activatedBy(await node.cached.lineage());
  }

  async #focus(scene: Scene, limit: Limit): Promise<Accessible | undefined> {
    const caughtUp: Accessible[] = [];
    for (;;) {
      const node = await focusIn(scene);
      const [frame] = node && scene.toolkit === 'chromium' ? await framesOf(node) : [];
      if (!frame || caughtUp.some((each) => each.is(frame))) return node;
      // A script may just have moved the focus or changed the field.
      const page = await this.#pages.around(frame);
      if (!(await page?.catchUp(frame, limit.until, limit.signal))) throw new Unanswered('The page is busy.');
      caughtUp.push(frame);
    }
  }

  /** A menu is a window of its own, but its objects may hang from the menu bar or the `<select>` it came from. */
  async #inPopups(
    target: Point | 'focus',
    owner: Scene,
    popups: readonly WindowInfo[],
  ): Promise<Target | undefined> {
    for (const popup of popups) {
      const own = await this.scene(popup, owner.signal);
      // A `<select>` gives its option the focus, so the page need not be searched for it.
      const owners = target === 'focus' && owner.toolkit === 'chromium' ? [] : [owner];
      for (const scene of own ? [own, ...owners] : owners) {
        const item = await menuItem(scene, popup, target);
        if (item) return { scene, lineage: await item.cached.lineage() };
      }
      const hit = target === 'focus' ? undefined : await own?.at(target);
      // Chromium's list of suggestions has a transparent rim over the address bar.
      if (!own || !hit || ['panel', 'frame'].includes(await hit.role())) continue;
      const node = (await activatedBy(await hit.cached.lineage())) ?? hit;
      return { scene: own, lineage: await node.cached.lineage() };
    }
    return undefined;
  }
}

/** The item in a popup that is at the point, or that the keys have selected. */
async function menuItem(
  scene: Scene,
  popup: WindowInfo,
  target: Point | 'focus',
): Promise<Accessible | undefined> {
  const items = await those(await withRole(await scene.showing(), MENU_ITEMS), async (item) => {
    const bounds = await scene.bounds(item);
    if (!bounds || !contains(popup.bounds, centre(bounds))) return false;
    return target === 'focus' ? item.live.has('selected') : contains(bounds, target);
  });
  return items.at(-1);
}

/** The tab's page, if it is at the point and the browser has no bubble open. Quicker than walking down to it. */
async function barePageAt(scene: Scene, point: Point): Promise<Accessible | undefined> {
  const page = await pageOf(scene);
  const area = scene.layers.length === 1 ? await page?.extents() : undefined;
  return area && contains(area, point) ? page : undefined;
}

/** The page of the tab in front. */
export async function pageOf(scene: Scene): Promise<Accessible | undefined> {
  return (await scene.layers[0]?.search({ state: 'showing', roles: ['document web'], limit: 1 }))?.[0];
}

/** Chromium's own dialogs that are open, such as `alert()`'s. */
export async function dialogsOver(scene: Scene): Promise<Accessible[]> {
  return inState(await withRole(scene.layers, ['dialog', 'alert']), 'showing');
}

/** When to give up on a page. `alert()` stops it until it is answered, so a long wait is no use then. */
export async function patienceFor(scene: Scene, { until }: Limit): Promise<number> {
  return (await dialogsOver(scene)).length > 0
    ? Math.min(until, performance.now() + BEHIND_DIALOG_MS)
    : until;
}

async function focusIn(scene: Scene): Promise<Accessible | undefined> {
  const { application } = scene.top;
  // Several objects can claim the focus. The one that announced it last has it.
  if (application.focus) {
    const last = new Accessible(application, application.focus);
    const [focused, lineage] = await Promise.all([last.has('focused'), last.cached.lineage()]);
    if (focused && !HOSTS.has(await last.role()) && (await belongs(scene, lineage))) return last;
  }
  const claimants =
    scene.toolkit === 'chromium'
      ? await scene.top.search({ state: 'focused' })
      : await inState(await scene.showing(), 'focused');
  // A document keeps the state while a bar's field or a dialog's button has the keys.
  const inDocument = async (node: Accessible) =>
    (await withRole(await node.cached.lineage(), ['document web', ...DOCUMENTS])).length > 0;
  const documents = await those(claimants, inDocument);
  const bars = await withRole(
    claimants.filter((node) => !documents.includes(node)),
    ['entry', 'text', 'password text', 'push button'],
  );
  const hosting =
    (await withRole(claimants, HOSTS)).length === claimants.length && scene.toolkit === 'libreoffice';
  const [hosted] = hosting ? await withRole(await scene.showing(), DOCUMENTS) : [];
  const found = bars[0] ?? documents.at(-1) ?? hosted ?? claimants.at(-1);
  application.focus ??= found?.path;
  return found;
}

/** LibreOffice's own widgets lead up to a stand-in for the window, with the same title. */
async function belongs(scene: Scene, lineage: readonly Accessible[]): Promise<boolean> {
  if (lineage.some((node) => node.is(scene.top))) return true;
  const [pane] = scene.toolkit === 'libreoffice' ? await withRole(lineage, ['root pane']) : [];
  return (await pane?.live.name()) === scene.window.title;
}
