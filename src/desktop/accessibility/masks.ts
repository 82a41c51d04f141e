import { intersection, type Rect } from '../../actions/geometry.ts';
import type { Mask } from '../../actions/observation.ts';
import type { Frame, WindowInfo, Windows } from '../ports.ts';
import { within, type Limit } from './deadline.ts';
import type { Subject } from './dom/reader.ts';
import type { FileViews } from './files.ts';
import type { PageReading, PageText } from './page-text.ts';
import { findingsIn, present, type Find, type Passage } from './passages.ts';
import { grown, without } from './rects.ts';
import { Sheets } from './sheet.ts';
import type { Targets } from './targets.ts';
import { evinceThumbnails } from './thumbnails.ts';
import { unseenIn } from './unseen.ts';
import { widgetPassages } from './widget-text.ts';

/** Glyphs and their smoothing reach a little past the box that an application reports. */
const MARGIN = 2;
/** So many pages are remembered, and the last few with a screen's pixels. */
const MOST_PAGES = 64;
const MOST_FRAMES = 4;

/** What was masked on a window's page when it was last read in full, and how it looked. */
interface Earlier {
  masks: Mask[];
  frame: Frame | undefined;
}

/** Finds where text that must not be shown is on the screen. */
export class Masker {
  readonly #windows: Windows;
  readonly #targets: Targets;
  readonly #pageText: PageText;
  readonly #files: FileViews;
  readonly #sheets = new Sheets();
  readonly #earlier = new WeakMap<Find, Map<string, Earlier>>();

  constructor(windows: Windows, targets: Targets, pageText: PageText, files: FileViews) {
    this.#windows = windows;
    this.#targets = targets;
    this.#pageText = pageText;
    this.#files = files;
  }

  async masks(find: Find, signal: AbortSignal, picture?: Frame): Promise<Mask[]> {
    const subject = picture && { frame: picture, since: performance.now(), find };
    const [visible, all] = await Promise.all([this.#windows.visible(), this.#windows.all()]);
    // The panel's buttons and their tooltips show the titles, and expose nothing.
    const [listed] = all.flatMap(({ title }) => find(title));
    // A popup can be transparent in parts, so it hides nothing.
    const popups = visible.filter(({ type }) => type === 'popup');

    const perWindow = visible.map(async (window, depth): Promise<Mask[]> => {
      const frame = window.frame ?? window.bounds;
      const above = visible
        .slice(0, depth)
        .filter(({ type }) => type !== 'popup')
        .map((each) => each.frame ?? each.bounds);
      if (without(frame, above).length === 0) return [];

      const read = await within(
        signal,
        (limit) => this.#inside(window, find, limit, subject, popups.length > 0),
        () => [unread(window.bounds)],
      );
      const opaque =
        listed && (window.type === 'dock' || window.type === 'popup')
          ? [{ rect: window.bounds, label: listed.label }]
          : [];
      const titleBar = { ...frame, height: window.bounds.y - frame.y };
      const titled = find(window.title)
        .slice(0, 1)
        .map(({ label }) => ({ rect: titleBar, label }));
      return [...(read ?? opaque), ...titled].flatMap((mask) => {
        // A window's menus are windows of their own, and can reach out of it.
        const own = present(intersection(mask.rect, frame)).flatMap((rect) => without(rect, above));
        const reaching = popups.flatMap(({ bounds }) => present(intersection(mask.rect, bounds)));
        const rects = [...own, ...reaching.flatMap((rect) => without(rect, own))];
        return rects.map((rect) => ({ ...mask, rect }));
      });
    });
    return (await Promise.all(perWindow)).flat();
  }

  /** `undefined` for a window that exposes nothing. */
  async #inside(
    window: WindowInfo,
    find: Find,
    limit: Limit,
    subject: Subject | undefined,
    menus: boolean,
  ): Promise<Mask[] | undefined> {
    const scene = await this.#targets.scene(window, limit.signal);
    if (!scene) return undefined;
    if (scene.toolkit !== 'chromium') {
      const [widgets, thumbnails, files] = await Promise.all([
        widgetPassages(scene, (grid) => this.#sheets.passages(scene, grid, subject?.frame)),
        evinceThumbnails(scene),
        this.#files.unlisted(scene),
      ]);
      const found = await findAmong([...widgets, ...thumbnails, ...files.passages], find);
      return [...found, ...[...files.unread, ...scene.unreached].map(unread)];
    }

    const reading = await this.#pageText.read(scene, limit, subject, menus);
    const found = await findAmong(reading.passages, find);
    return [
      ...found,
      ...this.#lacking(window, reading, found, find, subject?.frame),
      ...(subject ? await fleeting(reading, find) : []),
      ...reading.unread.map(unread),
    ];
  }

  /** Covers what a reading may lack: the findings of the last full one, and what has been drawn since. */
  #lacking(
    window: WindowInfo,
    reading: PageReading,
    found: Mask[],
    find: Find,
    frame: Frame | undefined,
  ): Mask[] {
    const { page, lacking, waiting } = reading;
    const pages = this.#earlier.get(find) ?? new Map<string, Earlier>();
    this.#earlier.set(find, pages);
    const key = `${window.id} ${page}`;
    if (lacking.length === 0) {
      pages.delete(key);
      pages.set(key, { masks: found, frame: reading.unread.length === 0 ? frame : undefined });
      const older = [...pages].reverse();
      for (const [, each] of older.slice(MOST_FRAMES)) each.frame = undefined;
      for (const [each] of older.slice(MOST_PAGES)) pages.delete(each);
      return [];
    }
    const earlier = pages.get(key);
    const covered = found.map(({ rect }) => rect);
    const kept = (earlier?.masks ?? []).flatMap((mask) =>
      lacking
        .flatMap((area) => present(intersection(mask.rect, area)))
        .flatMap((rect) => without(rect, covered))
        .map((rect) => ({ ...mask, rect })),
    );
    const unseen = frame && waiting ? unseenIn(waiting.areas, waiting.told, frame, earlier?.frame) : [];
    return [...kept, ...unseen.map(unread)];
  }
}

function unread(rect: Rect): Mask {
  return { rect, label: 'a window that is busy and could not be checked', unread: true };
}

async function findAmong(passages: readonly Passage[], find: Find): Promise<Mask[]> {
  const masks = passages
    .flatMap((passage) => findingsIn(passage, find))
    .map(async ({ piece, start, end, label }) =>
      (await piece.locate(start, end)).map((rect) => ({ rect: grown(rect, MARGIN), label })),
    );
  return distinct((await Promise.all(masks)).flat());
}

/** A finding that a page has just lost has no place any more, so its whole document is covered. */
async function fleeting({ lost }: PageReading, find: Find): Promise<Mask[]> {
  const masks = lost.map(async (change) => {
    const { was, now } = change;
    const gone = find(was).find(({ start, end }) => !now.includes(was.slice(start, end)));
    return gone ? (await change.whole()).map((rect) => ({ rect, label: gone.label, fleeting: true })) : [];
  });
  return distinct((await Promise.all(masks)).flat());
}

function distinct(masks: readonly Mask[]): Mask[] {
  return [...new Map(masks.map((mask) => [JSON.stringify(mask), mask])).values()];
}
