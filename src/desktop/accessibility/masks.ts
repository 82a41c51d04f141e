import { intersection } from '../../actions/geometry.ts';
import type { Mask, Span } from '../../actions/observation.ts';
import type { Frame, WindowInfo, Windows } from '../ports.ts';
import { within, type Limit } from './deadline.ts';
import type { FileViews } from './files.ts';
import type { PageText } from './page-text.ts';
import { present, type Passage } from './passages.ts';
import { grown, without } from './rects.ts';
import { Sheets } from './sheet.ts';
import type { Targets } from './targets.ts';
import { widgetPassages } from './widget-text.ts';

type Find = (text: string) => Span[];

/** Glyphs and their smoothing reach a little past the box that an application reports. */
const MARGIN = 2;
const UNREAD = { label: 'a window that is busy and could not be checked', unread: true };

/** Finds where text that must not be shown is on the screen. */
export class Masker {
  readonly #windows: Windows;
  readonly #targets: Targets;
  readonly #pageText: PageText;
  readonly #files: FileViews;
  readonly #sheets = new Sheets();
  /** What was masked on each page when it was last read in full. It stays masked until the next time. */
  readonly #earlier = new WeakMap<Find, Map<string, Mask[]>>();

  constructor(windows: Windows, targets: Targets, pageText: PageText, files: FileViews) {
    this.#windows = windows;
    this.#targets = targets;
    this.#pageText = pageText;
    this.#files = files;
  }

  async masks(find: Find, signal: AbortSignal, picture?: Frame): Promise<Mask[]> {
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
        (limit) => this.#inside(window, find, limit, picture, popups.length > 0),
        () => [{ rect: window.bounds, ...UNREAD }],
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
    picture: Frame | undefined,
    menus: boolean,
  ): Promise<Mask[] | undefined> {
    const scene = await this.#targets.scene(window, limit.signal);
    if (!scene) return undefined;
    if (scene.toolkit !== 'chromium') {
      const read = await Promise.all([widgetPassages(scene, this.#sheets), this.#files.unlisted(scene)]);
      return findAmong(read.flat(), find);
    }

    const { passages, unread, page, lacking } = await this.#pageText.read(scene, limit, picture, menus);
    const found = await findAmong(passages, find);
    const earlier = this.#earlier.get(find) ?? new Map<string, Mask[]>();
    this.#earlier.set(find, earlier);
    const key = `${window.id} ${page}`;
    if (!lacking) {
      if (earlier.size > 64) earlier.clear();
      if (found.length > 0) earlier.set(key, found);
      else earlier.delete(key);
    }
    const behind = (lacking && earlier.get(key)) || [];
    return [
      ...found,
      ...behind.flatMap((mask) =>
        without(mask.rect, [...(lacking ?? []), ...found.map(({ rect }) => rect)]).map((rect) => ({
          ...mask,
          rect,
        })),
      ),
      ...unread.map((rect) => ({ rect, ...UNREAD })),
    ];
  }
}

async function findAmong(passages: readonly Passage[], find: Find): Promise<Mask[]> {
  return (await Promise.all(passages.flatMap((passage) => findIn(passage, find)))).flat();
}

/** Searches the passage whole, and each piece alone, since a neighbour's digits can hide a number's edge. */
function findIn(passage: Passage, find: Find): Promise<Mask[]>[] {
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
    return [...shared, ...further].map(async ({ start, end, label }) =>
      (await piece.locate(start, end)).map((rect) => ({ rect: grown(rect, MARGIN), label })),
    );
  });
}
