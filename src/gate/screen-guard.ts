import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Picture } from '../actions/action.ts';
import { fitInto, intersection, type Rect, type Size, union } from '../actions/geometry.ts';
import type { Mask, Span } from '../actions/observation.ts';
import type { Frame } from '../desktop/ports.ts';
import { findCardNumbers, findPersonalData, findTokens } from '../policy/sensitive-text.ts';
import type { GateParts } from './parts.ts';
import { Turns } from './waiting.ts';

/** How often to try for a frame whose masks hold still, before covering all the ground that they moved over. */
const ATTEMPTS = 3;
/** Chromium reports where moving text is up to this long after painting it, and nothing signals that it has. */
const REPORT_LAG_MS = 100;
/** How often, and how long, to wait for text that a page has just dropped to leave the screen too. */
const FLEETING_WAITS = 3;
const FLEETING_MS = 150;
/** Chromium goes on showing a page for up to half of this after the next one has taken its place. */
const PAINT_LAG_MS = 1000;

interface Guarded {
  frame: Frame;
  masks: Mask[];
}

export interface Shot {
  picture: Picture;
  /** What was painted over in it, each kind once. */
  hidden: string[];
  /** Part of it is covered only because an application did not answer. */
  unread: boolean;
}

/** Finds the text that may reach neither the model nor the disk. */
export function sensitiveIn({
  secrets,
  policy,
}: Pick<GateParts, 'secrets' | 'policy'>): (text: string) => Span[] {
  return (text) => [
    ...secrets.find(text),
    ...findCardNumbers(text),
    ...findTokens(text),
    ...(policy.screen === 'stop' ? findPersonalData(text) : []),
  ];
}

/** The only source of pictures. Each has its secrets and card numbers painted over. */
export class ScreenGuard {
  readonly #parts: GateParts;
  readonly #find: (text: string) => Span[];
  #last: Guarded | undefined;
  /** The findings of the last picture. Those that no search reports any more have a time at which they lapse. */
  #findings: { frame: Frame; mask: Mask; lapses?: number }[] = [];
  readonly #turns = new Turns();

  constructor(parts: GateParts) {
    this.#parts = parts;
    this.#find = sensitiveIn(parts);
  }

  /** The screen as it is now, or `region` of it at the size that fits a screenshot. */
  async shoot(signal: AbortSignal, region?: Rect): Promise<Shot> {
    const { picture: box } = this.#parts.view;
    const size = region ? fitInto(region, box) : box;
    const encode = ({ frame, masks }: Guarded): Promise<Picture> => frame.encode({ size, region, masks });
    // A search that is under way is likely to serve this picture too.
    const guarded = await this.#turns.take(() => this.#guarded(encode, signal));
    const shown = guarded.masks.filter(({ rect }) => !region || intersection(rect, region));
    const hidden = new Set(shown.flatMap(({ label, unread }) => (unread ? [] : [label])));
    return {
      picture: await encode(guarded),
      hidden: [...hidden],
      unread: shown.some(({ unread }) => unread),
    };
  }

  /**
   * Masks are found after their frame is taken, and an application can report a position a moment after it has
   * painted it. So masks count as fitting only when two searches agree, or when nothing was drawn and nothing new found.
   */
  async #guarded(encode: (guarded: Guarded) => Promise<Picture>, signal: AbortSignal): Promise<Guarded> {
    const { desktop, observer } = this.#parts;
    if (this.#last && this.#last.frame.version === (await desktop.version())) return this.#last;
    const known = this.#last?.masks ?? [];
    const searches: Mask[][] = [];
    for (let waits = 0; ;) {
      const before = searches.at(-1);
      const frame = await desktop.frame();
      // Masks seldom change, so the picture is encoded with the last ones once the search is on its way.
      setImmediate(() => void encode({ frame, masks: before ?? known }).catch(() => {}));
      const masks = await observer.masks(this.#find, signal, frame);
      if (masks.some(({ fleeting }) => fleeting) && waits++ < FLEETING_WAITS) {
        await sleep(FLEETING_MS, undefined, { signal });
        continue;
      }
      const found = masks.filter(({ unread }) => !unread);
      const fits =
        isDeepStrictEqual(masks, before) ||
        ((found.length === 0 || isDeepStrictEqual(masks, known)) &&
          frame.version === (await desktop.version()));
      if (fits) {
        const guarded = { frame, masks: [...masks, ...this.#stillPainted(frame, found)] };
        // With nothing drawn, a busy application can answer next time, and a finding can lapse.
        const lasting = found.length === guarded.masks.length && !found.some(({ fleeting }) => fleeting);
        this.#last = lasting ? guarded : undefined;
        return guarded;
      }
      if (searches.push(masks) === ATTEMPTS) {
        // What could not be read is covered where it is in this frame. It has no path.
        const moving = searches.flat().filter(({ unread }) => !unread);
        return { frame, masks: [...swept(moving, desktop.size), ...masks.filter(({ unread }) => unread)] };
      }
      if (found.length > 0 && !isDeepStrictEqual(masks, known))
        await sleep(REPORT_LAG_MS, undefined, { signal });
    }
  }

  /** An application can also drop a text before it paints over it. So a mask stays while its pixels do. */
  #stillPainted(frame: Frame, found: readonly Mask[]): Mask[] {
    const now = performance.now();
    const reported = new Set(found.map(({ rect }) => JSON.stringify(rect)));
    const kept = this.#findings
      .filter(({ mask }) => !reported.has(JSON.stringify(mask.rect)))
      .map(({ lapses = now + PAINT_LAG_MS, ...finding }) => ({ ...finding, lapses }))
      .filter((finding) => now < finding.lapses && frame.matches(finding.frame, finding.mask.rect));
    this.#findings = [...found.map((mask) => ({ frame, mask })), ...kept];
    return kept.map(({ mask }) => mask);
  }
}

/** One mask for each kind: every place where it was seen, all between, and as far again on every side. */
function swept(masks: readonly Mask[], screen: Size): Mask[] {
  const kinds = new Map<string, Mask>();
  for (const mask of masks) {
    kinds.set(mask.label, { ...mask, rect: union((kinds.get(mask.label) ?? mask).rect, mask.rect) });
  }
  return [...kinds.values()].flatMap(({ rect: { x, y, width, height }, ...mask }) => {
    const around = { x: x - width, y: y - height, width: 3 * width, height: 3 * height };
    const rect = intersection(around, { x: 0, y: 0, ...screen });
    return rect ? [{ ...mask, rect }] : [];
  });
}
