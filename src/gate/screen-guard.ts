import type { Picture } from '../actions/action.ts';
import { fitInto, intersection, type Rect, union } from '../actions/geometry.ts';
import type { Mask, Span } from '../actions/observation.ts';
import type { Frame } from '../desktop/ports.ts';
import { findCardNumbers, findPersonalData, findTokens } from '../policy/sensitive-text.ts';
import type { GateParts } from './parts.ts';
import { Turns } from './waiting.ts';

/** How often to try for a frame whose masks hold still, before covering all the ground that they moved over. */
const ATTEMPTS = 3;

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

/** The only source of pictures. Each has its secrets and card numbers painted over. */
export class ScreenGuard {
  readonly #parts: GateParts;
  /** One function for the whole run, so that the observer can keep what it found in unchanged text. */
  readonly #find: (text: string) => Span[];
  #last: Guarded | undefined;
  readonly #turns = new Turns();

  constructor(parts: GateParts) {
    this.#parts = parts;
    const { secrets, policy } = parts;
    this.#find = (text) => [
      ...secrets.find(text),
      ...findCardNumbers(text),
      ...findTokens(text),
      ...(policy.screen === 'stop' ? findPersonalData(text) : []),
    ];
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
   * Masks are found after their frame is taken. They fit it if nothing was drawn meanwhile, or if the same
   * ones were found before it too.
   */
  async #guarded(encode: (guarded: Guarded) => Promise<Picture>, signal: AbortSignal): Promise<Guarded> {
    const { desktop, observer } = this.#parts;
    if (this.#last && this.#last.frame.version === (await desktop.version())) return this.#last;
    let before: Mask[] | undefined;
    for (let attempt = 1; ; attempt++) {
      const frame = await desktop.frame();
      // Masks seldom change, so the picture is encoded with the last ones while the search runs.
      encode({ frame, masks: before ?? this.#last?.masks ?? [] }).catch(() => {});
      const masks = await observer.masks(this.#find, signal);
      const still = frame.version === (await desktop.version());
      if (still || JSON.stringify(masks) === JSON.stringify(before)) {
        // A busy application can answer next time, with nothing drawn.
        this.#last = masks.some(({ unread }) => unread) ? undefined : { frame, masks };
        return { frame, masks };
      }
      if (attempt === ATTEMPTS) return { frame, masks: swept([...(before ?? []), ...masks]) };
      before = masks;
    }
  }
}

/** One mask for each kind, over every place where that kind was seen and all between. */
function swept(masks: readonly Mask[]): Mask[] {
  const kinds = new Map<string, Mask>();
  for (const mask of masks)
    kinds.set(mask.label, { ...mask, rect: union((kinds.get(mask.label) ?? mask).rect, mask.rect) });
  return [...kinds.values()];
}
