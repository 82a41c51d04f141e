import type { Rect } from '../../../actions/geometry.ts';
import type { Frame } from '../../ports.ts';
import { findingsIn, type Find } from '../passages.ts';
import { without } from '../rects.ts';
import type { Focus } from './focus.ts';
import type { Session } from './pipe.ts';
import { Layout, STYLES, type Snapshot } from './snapshot.ts';
import { passagesOf } from './text.ts';
import type { World } from './world.ts';

/** Each holds a whole page and a screen's pixels. */
const MOST_KEPT = 8;

/** How often a process has worked out styles and layout since its last navigation. A page cannot stop these counts. */
interface Counts {
  navigations: number;
  styles: number;
  layouts: number;
}

interface Kept {
  layouts: Layout[];
  counts: Counts;
  frame: Frame;
  /** Whether the text that can move without a new layout holds no finding. */
  harmless: WeakMap<Find, boolean>;
}

/** The picture that a process's documents are read for, and what they have just said of themselves. */
export interface Occasion {
  frame: Frame;
  find: Find;
  focus: Focus | undefined;
  /** Where the documents are on the screen. */
  whole(): Promise<Rect[]>;
  place(layout: Layout, rect: Rect): Promise<Rect[]>;
}

/**
 * A snapshot describes a whole page, however little of it shows. So the last one is used again while Chromium has
 * changed no style, which it does for any node that comes or goes and anything that is shown or hidden.
 */
export class Snapshots {
  readonly #kept = new Map<Session, Kept>();

  /** The documents of one process, its own first. `same`: they are those of an earlier call. */
  async of(world: World, occasion?: Occasion): Promise<{ layouts: Layout[]; same: boolean } | undefined> {
    const { session } = world;
    // Counted ahead of the snapshot, so that a change between the two is not taken for a part of it.
    const counts = occasion && (await countsOf(session));
    const kept = this.#kept.get(session);
    if (kept && counts && (await holds(kept, counts, world, occasion)))
      return { layouts: kept.layouts, same: true };

    const snapshot = await session.call<Snapshot>('DOMSnapshot.captureSnapshot', { computedStyles: STYLES });
    if (!snapshot) return undefined;
    const layouts = snapshot.documents.map((document) => new Layout(snapshot, document));
    if (counts) {
      this.#kept.delete(session);
      if (this.#kept.size >= MOST_KEPT) this.#kept.delete(this.#kept.keys().next().value as Session);
      this.#kept.set(session, { layouts, counts, frame: occasion.frame, harmless: new WeakMap() });
    }
    return { layouts, same: false };
  }
}

async function countsOf(session: Session): Promise<Counts | undefined> {
  const { navigations } = session;
  const answer = await session.call<{ metrics: { name: string; value: number }[] }>('Performance.getMetrics');
  const [styles, layouts] = ['RecalcStyleCount', 'LayoutCount'].map(
    (wanted) => answer?.metrics.find(({ name }) => name === wanted)?.value,
  );
  return styles === undefined || layouts === undefined ? undefined : { navigations, styles, layouts };
}

async function holds(kept: Kept, counts: Counts, world: World, occasion: Occasion): Promise<boolean> {
  const [layout] = kept.layouts;
  if (!layout || counts.navigations !== kept.counts.navigations || counts.styles !== kept.counts.styles)
    return false;
  const { frame, find, focus } = occasion;

  // Typing lays the page out anew, and so do other changes. The pixels tell whether it was only typing.
  const field = focus?.value === undefined ? undefined : layout.bareBox(focus.id);
  const typedIn = field ? await occasion.place(layout, field.rect) : [];
  const rest = (await occasion.whole()).flatMap((area) => without(area, typedIn));
  const still = rest.length > 0 && rest.every((area) => frame.matches(kept.frame, area));
  if (counts.layouts !== kept.counts.layouts) return still && field !== undefined;
  if (still) return true;

  // Without a layout, things can only have scrolled. The document tells how far it has, and its parts do not.
  if (focus?.complaint) return false;
  const harmless =
    kept.harmless.get(find) ??
    kept.layouts.every((each) => {
      const loose = each.looseBoxes(each !== layout);
      const passages = passagesOf(world, each, loose, async () => []);
      return (
        !loose.some((box) => each.isFrame(box)) &&
        !passages.some((passage) => findingsIn(passage, find).length > 0)
      );
    });
  kept.harmless.set(find, harmless);
  return harmless;
}
