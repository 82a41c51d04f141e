import { intersection, type Rect } from '../../actions/geometry.ts';
import { withRole, type Accessible } from './accessible.ts';
import { LABEL_REACH } from './controls.ts';
import type { Limit } from './deadline.ts';
import { chosenIn } from './forms.ts';
import { framesOf, type Pages } from './page.ts';
import { present, textPiece, wholePiece, type Passage, type Piece } from './passages.ts';
import { grown, without } from './rects.ts';
import type { Scene } from './scene.ts';
import { dialogsOver, pageOf, patienceFor } from './targets.ts';
import { BOXES, ENTRIES } from './vocabulary.ts';
import { NAMED } from './widget-text.ts';

/** A frame inside a page holds up the picture no longer than this. */
const FRAME_MS = 1500;

/** In pixels. The PDF viewer's positions can be out by half a scroll bar. */
const PDF_ERROR = 10;

interface Memory {
  /** The frames that showed last time. Bringing them up to date first saves a second search. */
  frames: Accessible[];
  /** The objects whose cached names are good: they showed last time, and no load came between. */
  trusted: Set<string>;
  turns: number;
}

export interface PageReading {
  passages: Passage[];
  /** Where a page that does not answer may show more than its tree holds. */
  unread: Rect[];
  /** Tells one page from another. */
  page: string | undefined;
  /** The page's own dialogs. What lies behind a modal one leaves the tree, though it still shows. */
  dialogs: Rect[];
}

/** Reads the text in Chromium's windows. */
export class PageText {
  readonly #pages: Pages;
  readonly #memories = new Map<number, Memory>();

  constructor(pages: Pages) {
    this.#pages = pages;
  }

  async read(scene: Scene, limit: Limit): Promise<PageReading> {
    const memory = this.#memories.get(scene.window.id);
    const { nodes, frames, stuck } = await this.#survey(
      scene,
      memory?.frames ?? present(await pageOf(scene)),
      limit,
    );

    const { application } = scene.top;
    const { turns } = application;
    const loading = (await Promise.all(frames.map((frame) => frame.live.has('busy')))).includes(true);
    for (const { path } of nodes) {
      if (memory?.turns === turns && memory.trusted.has(path)) continue;
      application.forget(path, 'name');
      application.forget(path, 'count');
    }
    if (this.#memories.size > 64) this.#memories.clear();
    this.#memories.set(scene.window.id, {
      frames,
      turns,
      trusted: new Set(loading ? [] : nodes.map(({ path }) => path)),
    });

    const holes = (await Promise.all((await dialogsOver(scene)).map((dialog) => dialog.extents()))).flatMap(
      present,
    );
    const unknown = scene.hidesPage
      ? [scene.window.bounds]
      : await Promise.all(stuck.map((frame) => frame.extents()));
    const unread = unknown.flatMap((rect) => (rect ? without(rect, holes) : []));
    const dialogs = await Promise.all(
      (await withRole(nodes, ['dialog', 'alert'])).map((node) => node.extents()),
    );
    const passages = await passagesOf(
      scene,
      nodes.map((node) => node.cached),
    );
    return { passages, unread, page: frames[0]?.path, dialogs: dialogs.flatMap(present) };
  }

  /** What shows, once every frame among it has caught up with its paint or is known to be stuck. */
  async #survey(scene: Scene, expected: Accessible[], limit: Limit) {
    const patience = await patienceFor(scene, limit);
    const done = new Set<string>();
    const stuck: Accessible[] = [];
    for (let pending = expected; ;) {
      for (const frame of pending) {
        done.add(frame.path);
        const page = await this.#pages.around(frame);
        if (!page || stuck.some((each) => each.is(page.root))) continue;

        const until = frame.is(page.root) ? patience : Math.min(patience, performance.now() + FRAME_MS);
        if (!(await page.catchUp(frame, until, limit.signal))) stuck.push(frame);
      }
      const nodes = await scene.search({ state: 'showing' });
      const frames = await withRole(nodes, ['document web']);
      pending = frames.filter(({ path }) => !done.has(path));
      if (pending.length === 0)
        return {
          nodes,
          frames,
          stuck: stuck.filter((frame) => frames.some((each) => each.is(frame))),
        };
    }
  }
}

async function passagesOf(scene: Scene, nodes: readonly Accessible[]): Promise<Passage[]> {
  const blocks = new Map<string, Promise<string>>();
  /** The nearest ancestor that starts a line of its own. */
  const blockOf = async (node: Accessible): Promise<string> => {
    const parent = await node.parent();
    if (!parent) return '';
    const block =
      blocks.get(parent.path) ?? isInline(parent).then((inline) => (inline ? blockOf(parent) : parent.path));
    blocks.set(parent.path, block);
    return block;
  };
  const found = await Promise.all(
    nodes.map(async (node) => {
      const { piece, flows } = (await pieceOf(scene, node)) ?? {};
      return piece?.text ? [{ piece, block: flows ? await blockOf(node) : undefined }] : [];
    }),
  );
  const passages: Passage[] = [];
  let open: { block: string; passage: Passage } | undefined;
  for (const { piece, block } of found.flat()) {
    if (block === undefined) passages.push([piece]);
    else if (block === open?.block) open.passage.push(piece);
    else passages.push((open = { block, passage: [piece] }).passage);
  }
  return passages;
}

async function isInline(node: Accessible): Promise<boolean> {
  return /^(inline|contents)/.test((await node.attributes()).get('display') ?? '');
}

/** `flows`: it reads on from the text before it. */
async function pieceOf(
  scene: Scene,
  node: Accessible,
): Promise<{ piece: Piece; flows: boolean } | undefined> {
  const [role, children] = await Promise.all([node.role(), node.childCount()]);
  const scrolled = (text: string): Piece => ({
    text,
    locate: async (start, end) => {
      const clip = ENTRIES.has(role) ? node : (await framesOf(node))[0];
      const rects = await textPiece(scene, node, text, clip).locate(start, end);
      const inPdf = (await withRole(await node.lineage(), ['document frame'])).length > 0;
      return inPdf ? rects.map((rect) => grown(rect, PDF_ERROR)) : rects;
    },
  });
  if (role === 'static' && children === 0) return { piece: scrolled(await node.name()), flows: true };
  if (role === 'combo box' && children > 0)
    return { piece: wholePiece(scene, node, `${await node.text()} ${await chosenIn(node)}`), flows: false };
  if (ENTRIES.has(role) && children === 0) {
    const [text, lines] = await Promise.all([node.text(), node.has('multiLine')]);
    if (text === '')
      return {
        piece: wholePiece(scene, node, (await node.live.attributes()).get('placeholder') ?? ''),
        flows: false,
      };
    return { piece: lines ? scrolled(text) : wholePiece(scene, node, text), flows: !lines };
  }
  if (BOXES.has(role) && children === 0) {
    return { piece: { text: await node.live.name(), locate: () => aroundBox(node) }, flows: false };
  }
  // A button with nothing but text in it has no children, and its name may not be that text.
  if (children === 0 && role !== 'panel' && role !== 'password text') {
    return { piece: wholePiece(scene, node, (await node.text()) || (await node.live.name())), flows: false };
  }
  return NAMED.has(role) ? { piece: wholePiece(scene, node, await node.name()), flows: false } : undefined;
}

/** Where the label of a check box or radio button can be. The tree gives its words and not its place. */
async function aroundBox(box: Accessible): Promise<Rect[]> {
  const [own, outer] = await Promise.all([box.extents(), box.parent().then((parent) => parent?.extents())]);
  if (!own || !outer) return present(outer);
  return present(
    intersection(outer, { ...outer, y: own.y - LABEL_REACH, height: own.height + 2 * LABEL_REACH }),
  );
}
