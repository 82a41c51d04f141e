import { setTimeout as pause } from 'node:timers/promises';
import { intersection, type Point, type Rect } from '../../actions/geometry.ts';
import { withRole, type Accessible } from './accessible.ts';
import { centre } from './rects.ts';

// Chromium sends a page's changes to its accessibility tree in batches, up to half a second after it
// paints them. A hit test makes the renderer send them at once, together with the test's result. But the
// call does not wait: it answers with the previous result if that covers the point, else with a guess.
//
// So the previous result is first made the page's root, which covers every point, by a test outside the
// page ("parking"). A test inside then answers "root" until the renderer has replied, and anything else
// is both the true hit and proof that the tree has caught up.

const OUTSIDE: Point = { x: -30_000, y: -30_000 };
/** An idle renderer replies within a frame. */
const REPLY_MS = 40;
/** How long a point is tested once the tree says that something is there. */
const HIT_MS = 400;
const WITNESSES = 4;
/** In pixels. Trackers' frames and text for screen readers are smaller, and show nothing. */
const SMALLEST = 4;

/** The tab's page and the frames in it. */
export class Page {
  readonly root: Accessible;
  /** For each frame, a point where a hit test last found something of it. */
  readonly #witnesses = new Map<string, Point>();
  /** The page keeps one result, so tests take turns. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(root: Accessible) {
    this.root = root.live;
  }

  /** What a click at the point would reach. `undefined` if the renderer does not answer by `until`. */
  async at(point: Point, until: number, signal: AbortSignal): Promise<Accessible | undefined> {
    const hit = await this.#test(point, REPLY_MS / 2, signal);
    if (hit) return hit;
    // Either nothing is there or the renderer is busy.
    if (!(await this.catchUp(this.root, until, signal))) return undefined;
    const guess = await this.#inTurn(async () => {
      const [answer] = await Promise.all([this.root.at(point), this.root.at(OUTSIDE)]);
      return answer;
    });
    const empty = !guess || guess.is(this.root);
    // On a starved machine the reply can be late. The tree has caught up, so its own answer is the next best.
    return (await this.#test(point, empty ? REPLY_MS : HIT_MS, signal)) ?? guess ?? this.root;
  }

  /** Waits until the tree of one frame holds all that it had painted. False if it has not by `until`. */
  async catchUp(frame: Accessible, until: number, signal: AbortSignal): Promise<boolean> {
    const known = this.#witnesses.get(frame.path);
    if (known && (await this.#ask(frame, known, REPLY_MS, signal)) === 'own') return true;
    for (let round = 0; ; round++) {
      const [own, view] = await Promise.all([frame.extents(), this.root.extents()]);
      const area = own && view && intersection(own, view);
      if (!area || Math.min(area.width, area.height) < SMALLEST) return true;
      const points = await witnessesIn(frame, area, round);
      const answers = [];
      for (const point of points.length > 0 ? points : [centre(area)]) {
        const answer = await this.#ask(frame, point, REPLY_MS * (round + 1), signal);
        if (answer === 'own') return true;
        answers.push(answer);
      }
      // Something else lies on top of all of it.
      if (round > 0 && answers.every((answer) => answer === 'other')) return true;
      // A blank frame has nothing to hit, and has now had a test's time to say otherwise.
      const blank = points.length === 0 && (await witnessesIn(frame, area, round)).length === 0;
      // A page that hangs while it loads can have painted more than its tree ever held.
      if (blank && !(frame.is(this.root) && (await frame.live.has('busy')))) return true;
      if (round > 0 && performance.now() >= until) return false;
    }
  }

  /** Whose renderer answers at a point. */
  async #ask(
    frame: Accessible,
    point: Point,
    patience: number,
    signal: AbortSignal,
  ): Promise<'own' | 'other' | undefined> {
    const hit = await this.#test(point, patience, signal);
    if (!hit) return undefined;
    if (!frame.is((await framesOf(hit))[0])) return 'other';
    if (this.#witnesses.size > 64) this.#witnesses.clear();
    this.#witnesses.set(frame.path, point);
    return 'own';
  }

  /** The renderer's own answer, if it comes in time and is not the root. */
  #test(point: Point, patience: number, signal: AbortSignal): Promise<Accessible | undefined> {
    return this.#inTurn(async () => {
      const until = performance.now() + patience;
      const answer = async () => {
        const hit = await this.root.at(point);
        return hit?.is(this.root) ? undefined : hit;
      };
      try {
        for (let wait = 1; await answer(); wait *= 2) {
          if (performance.now() >= until) return undefined;
          // Twice, since the reply of a frame in another process can land after the first.
          for (let again = 0; again < 2; again++) {
            await this.root.at(OUTSIDE);
            await pause(wait, undefined, { signal });
          }
        }
        for (let wait = 1; ; wait *= 1.3) {
          await pause(wait, undefined, { signal });
          const late = performance.now() >= until;
          const hit = await answer();
          if (hit || late) return hit;
        }
      } finally {
        await this.root.at(OUTSIDE);
      }
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }
}

/** The pages met lately, by their root. */
export class Pages {
  readonly #pages = new Map<string, Page>();

  /** The page that holds an object, if one does. */
  async around(node: Accessible): Promise<Page | undefined> {
    const root = (await framesOf(node)).at(-1);
    if (!root) return undefined;
    const key = root.application.address + root.path;
    const page = this.#pages.get(key) ?? new Page(root);
    this.#pages.delete(key);
    this.#pages.set(key, page);
    if (this.#pages.size > 32) this.#pages.delete(this.#pages.keys().next().value as string);
    return page;
  }
}

/** The documents around an object, innermost first. */
export async function framesOf(node: Accessible): Promise<Accessible[]> {
  return withRole(await node.cached.lineage(), ['document web']);
}

export async function addressOf(frame: Accessible): Promise<string> {
  return (await frame.call<string>('Document.GetAttributeValue', 's', 'URI')) ?? '';
}

/** Points spread over what a frame shows, others in each round. The last object comes first: it is on top. */
async function witnessesIn(frame: Accessible, area: Rect, round: number): Promise<Point[]> {
  // A search with a limit stops early, and the first few objects nearly always do.
  const limit = round === 0 ? WITNESSES * 4 : 0;
  const nodes = await frame.search({ state: 'showing', limit });
  const step = Math.ceil(nodes.length / WITNESSES);
  const chosen = nodes.reverse().filter((_, index) => index % step === round % step);
  const rects = await Promise.all(chosen.map((node) => node.extents()));
  return rects.flatMap((rect) => {
    const shown = rect && intersection(rect, area);
    return shown && Math.min(shown.width, shown.height) >= SMALLEST ? centre(shown) : [];
  });
}
