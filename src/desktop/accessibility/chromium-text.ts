import { intersection, type Rect } from '../../actions/geometry.ts';
import { withRole, type Accessible } from './accessible.ts';
import { bubbleAround } from './complaint.ts';
import { LABEL_REACH } from './controls.ts';
import { chosenIn } from './forms.ts';
import { framesOf } from './page.ts';
import { present, textPiece, wholePiece, type Passage, type Piece } from './passages.ts';
import { grown } from './rects.ts';
import type { Scene } from './scene.ts';
import { BOXES, ENTRIES } from './vocabulary.ts';
import { NAMED } from './widget-text.ts';

/** In pixels. The PDF viewer's positions can be out by half a scroll bar. */
const PDF_ERROR = 10;

/** The text of some objects of Chromium's accessibility tree, in its bars or in a page. */
export async function chromiumPassages(scene: Scene, nodes: readonly Accessible[]): Promise<Passage[]> {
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
  if (role === 'notification' && children === 0 && !(await node.attributes()).has('tag')) {
    const text = await node.live.name();
    return { piece: { text, locate: () => aroundComplaint(node, text) }, flows: false };
  }
  // A button with nothing but text in it has no children, and its name may not be that text.
  if (children === 0 && role !== 'panel' && role !== 'password text') {
    return { piece: wholePiece(scene, node, (await node.text()) || (await node.live.name())), flows: false };
  }
  return NAMED.has(role) ? { piece: wholePiece(scene, node, await node.name()), flows: false } : undefined;
}

/** The bubble that says why a field is not valid gives the field's place for its own. */
async function aroundComplaint(bubble: Accessible, words: string): Promise<Rect[]> {
  const page = (await framesOf(bubble)).at(-1);
  const [field, area] = await Promise.all([bubble.extents(), page?.extents()]);
  return field && area ? bubbleAround(field, words, area) : present(field ?? area);
}

/** Where the label of a check box or radio button can be. The tree gives its words and not its place. */
async function aroundBox(box: Accessible): Promise<Rect[]> {
  const [own, outer] = await Promise.all([box.extents(), box.parent().then((parent) => parent?.extents())]);
  if (!own || !outer) return present(outer);
  return present(
    intersection(outer, { ...outer, y: own.y - LABEL_REACH, height: own.height + 2 * LABEL_REACH }),
  );
}
