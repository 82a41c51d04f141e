import type { Accessible } from './accessible.ts';
import type { Browser, Tab } from './dom/browser.ts';
import { codeFieldsIn, focusIn } from './dom/focus.ts';
import { answer, FRAME_MS } from './dom/patience.ts';
import { World } from './dom/world.ts';
import { framesOf } from './page.ts';
import type { Scene } from './scene.ts';

interface FrameTree {
  frame: { id: string };
  childFrames?: FrameTree[];
}

/**
 * Tells, for the length of one question, which fields of a page have `autocomplete="one-time-code"`. The
 * accessibility tree does not say, and shares no key with the DOM, so it goes by the focus, or by id, name and value.
 */
export class CodeFields {
  readonly #browser: Browser | undefined;
  readonly #scene: Scene;
  #tabs: Promise<Tab[]> | undefined;
  readonly #listed = new Map<boolean, Promise<Awaited<ReturnType<typeof codeFieldsIn>>[]>>();

  constructor(browser: Browser | undefined, scene: Scene) {
    this.#browser = browser?.bus === scene.top.application.bus.socket ? browser : undefined;
    this.#scene = scene;
  }

  async has(field: Accessible): Promise<boolean> {
    const [frames, focused] = await Promise.all([framesOf(field), field.live.has('focused')]);
    const framed = frames.length > 1;
    if (focused) return (await this.#ask(framed, focusIn)).some((focus) => focus?.code);

    const listed = this.#listed.get(framed) ?? this.#ask(framed, codeFieldsIn);
    this.#listed.set(framed, listed);
    const [codes, attributes, value] = await Promise.all([listed, field.live.attributes(), field.text()]);
    const [id = '', name = ''] = [attributes.get('id'), attributes.get('html-input-name')];
    return (
      `${id}${name}${value}` !== '' &&
      codes.flat().some((code) => code?.id === id && code.name === name && code.value === value)
    );
  }

  /** Asks the page's own document, or with `framed` all of its documents. */
  async #ask<T>(framed: boolean, question: (world: World) => Promise<T>): Promise<(T | undefined)[]> {
    const tabs = (await (this.#tabs ??= this.#browser?.tabs(this.#scene.window))) ?? [];
    const until = performance.now() + FRAME_MS;
    const idsIn = ({ frame, childFrames = [] }: FrameTree): string[] => [
      frame.id,
      ...childFrames.flatMap(idsIn),
    ];
    const answers = tabs
      .flatMap(({ pipe, page }) => (framed ? pipe.sessionsFrom(page) : [page]))
      .map(async (session) => {
        const listing = () => session.call<{ frameTree: FrameTree }>('Page.getFrameTree');
        const tree = framed ? (await answer(session, listing(), until))?.frameTree : undefined;
        const ids = tree ? idsIn(tree) : [session.targetId];
        return Promise.all(ids.map((id) => answer(session, question(new World(session, id)), until)));
      });
    return (await Promise.all(answers)).flat();
  }
}
