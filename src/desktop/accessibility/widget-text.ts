import type { Accessible } from './accessible.ts';
import { textPiece, wholePiece, type Passage } from './passages.ts';
import type { Scene } from './scene.ts';
import { BUTTONS, CHOICES, ENTRIES, MENU_ITEMS } from './vocabulary.ts';

/** Objects that show their name. */
export const NAMED: ReadonlySet<string> = new Set([
  ...BUTTONS,
  ...CHOICES,
  ...MENU_ITEMS,
  'page tab',
  'list item',
  'tree item',
  'status bar',
  'tool tip',
  'table column header',
]);

/** A longer text is read only where it shows. */
const LONG = 8000;
/** Read on both sides of what shows, so that a finding cut by the edge is still whole. */
const MARGIN = 2000;

/** The text in a window of GTK or LibreOffice. */
export async function widgetPassages(
  scene: Scene,
  cellsOf: (grid: Accessible) => Promise<Passage[]>,
): Promise<Passage[]> {
  const passages = (await scene.showing()).map(async (node): Promise<Passage[]> => {
    const role = await node.role();
    if (await scene.isSheet(node)) return cellsOf(node);
    if (NAMED.has(role)) return [[wholePiece(scene, node, await node.name())]];
    if (role === 'password text' || !(await node.implements('Text'))) return [];
    const { text, offset } = await shownText(node);
    if (text === '') return [];
    // A PDF's lines end where the page does, not where the sentence does.
    if (role === 'page')
      return [text, text.replaceAll('\n', ' ')].map((each) => [
        textPiece(scene, node, each, undefined, offset),
      ]);
    const flows =
      role === 'text'
        ? await node.has('multiLine')
        : role !== 'label' && role !== 'table cell' && !ENTRIES.has(role);
    return [
      [flows ? textPiece(scene, node, text, await viewOf(node), offset) : wholePiece(scene, node, text)],
    ];
  });
  return (await Promise.all(passages)).flat();
}

async function shownText(node: Accessible): Promise<{ text: string; offset: number }> {
  if ((await node.role()) !== 'text') return { text: await node.text(), offset: 0 };
  const length = (await node.property<number>('Text', 'CharacterCount')) ?? 0;
  if (length === 0) return { text: '', offset: 0 };
  const area = length > LONG ? await node.extents() : undefined;
  if (!area) return { text: await node.text(), offset: 0 };
  const [first = -1, last = -1] = await Promise.all([
    node.offsetAt({ x: area.x + 1, y: area.y + 1 }),
    node.offsetAt({ x: area.x + area.width - 2, y: area.y + area.height - 2 }),
  ]);
  const offset = Math.max(0, first - MARGIN);
  return { text: await node.text(offset, last <= first ? length : Math.min(length, last + MARGIN)), offset };
}

/** What a text scrolls in: Writer's view of the document, or the widget itself. */
async function viewOf(node: Accessible): Promise<Accessible | undefined> {
  if ((await node.role()) === 'text') return node;
  const parent = await node.cached.parent();
  return (await parent?.role()) === 'document text' ? parent : undefined;
}
