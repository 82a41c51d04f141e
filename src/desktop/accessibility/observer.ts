import type { Point } from '../../actions/geometry.ts';
import type { Observation } from '../../actions/observation.ts';
import type { Observer, WindowInfo, Windows } from '../ports.ts';
import { isLibreOffice } from '../windows.ts';
import { those, type Accessible } from './accessible.ts';
import { CodeFields } from './code-fields.ts';
import { controlsLike } from './controls.ts';
import { within } from './deadline.ts';
import type { Browser } from './dom/browser.ts';
import { FileViews } from './files.ts';
import { formValues } from './forms.ts';
import { Masker } from './masks.ts';
import { isModified } from './modified.ts';
import { describe, isTerminal } from './observe.ts';
import { PageText } from './page-text.ts';
import { Pages } from './page.ts';
import { Toplevels } from './registry.ts';
import type { Scene } from './scene.ts';
import { pageOf, Targets } from './targets.ts';

export interface ObserverOptions {
  /** The Unix sockets of the accessibility buses. */
  buses: string[];
  /** Without it, pages are read only through the accessibility tree. */
  browser?: Browser;
  windows: Windows;
  applicationOf(this: void, className: string): string;
  /** What a folder of the desktop's holds. */
  namesIn(this: void, folder: string): Promise<string[]>;
}

/** How much of a long page is read, in runs of text. */
const MOST_RUNS = 2000;

/** Returns at once, and connects in the background. */
export function createObserver({
  buses,
  browser,
  windows,
  applicationOf,
  namesIn,
}: ObserverOptions): Observer {
  const toplevels = new Toplevels(buses);
  const pages = new Pages();
  const targets = new Targets(windows, toplevels, pages);
  const files = new FileViews(namesIn);
  const masker = new Masker(windows, targets, new PageText(pages, browser), files);

  async function isUnsaved(window: WindowInfo, signal: AbortSignal): Promise<boolean> {
    // A page chooses the browser's title.
    if (window.type !== 'normal' || applicationOf(window.className) === 'browser') return false;
    if (window.title.startsWith('*')) return true;
    if (!isLibreOffice(window)) return false;
    const scene = await targets.scene(window, signal);
    return scene !== undefined && isModified(scene);
  }

  /** Reads the focused window, once its page's tree holds all that is painted. */
  async function inFront<T>(
    signal: AbortSignal,
    read: (scene: Scene, page: Accessible | undefined) => Promise<T[]>,
  ): Promise<T[]> {
    const window = await windows.focused();
    return within(
      signal,
      async (limit) => {
        const scene = window && (await targets.scene(window, limit.signal));
        if (!scene) return [];
        const page = await pageOf(scene);
        if (page) await (await pages.around(page))?.catchUp(page, limit.until, limit.signal);
        return read(scene, page);
      },
      () => [],
    );
  }

  return {
    async observe(target: Point | 'focus', signal) {
      const { window, popups } = await targets.windowsFor(target);
      if (!window) return {};
      const seen: Observation = { application: applicationOf(window.className), window: window.title };
      if (isTerminal(window.className)) return { ...seen, terminal: true };
      return within(
        signal,
        async (limit) => {
          const found = await targets.find(target, window, popups, limit);
          if (found)
            await describe(seen, found, target === 'focus', files, new CodeFields(browser, found.scene));
          return seen;
        },
        () => ({ ...seen, incomplete: true }),
      );
    },

    async form(target, signal) {
      const { window, popups } = await targets.windowsFor(target);
      return within(
        signal,
        async (limit) => {
          const found = window && (await targets.find(target, window, popups, limit));
          return found ? formValues(found, new CodeFields(browser, found.scene)) : [];
        },
        () => [],
      );
    },

    masks: (find, signal, frame) => masker.masks(find, signal, frame),

    controls: (like, signal) => inFront(signal, (scene) => controlsLike(scene, like)),

    pageText: (signal) =>
      inFront(signal, async (_scene, page) => {
        const runs = (await page?.search({ roles: ['static'], limit: MOST_RUNS })) ?? [];
        return Promise.all(runs.map((run) => run.live.name()));
      }),

    async unsaved(signal) {
      // A document that cannot be asked is not known to be saved.
      const unsaved = (window: WindowInfo) =>
        within(
          signal,
          (limit) => isUnsaved(window, limit.signal),
          () => true,
        );
      return (await those(await windows.all(), unsaved)).map(({ title }) => title);
    },

    close: () => toplevels.close(),
  };
}
