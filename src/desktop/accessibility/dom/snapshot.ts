import { intersection, type Point, type Rect } from '../../../actions/geometry.ts';

/** The styles that a snapshot is asked for, in the order in which it lists them. */
export const STYLES = ['display', 'visibility', 'overflow-x', 'position'] as const;

/** The kinds of box that cut off what overflows them. */
const CLIPPING = /^((inline-)?(block|flex|grid)|flow-root|list-item|table-cell)$/;

const SCROLLING = /hidden|auto|scroll/;
const FRAMES = new Set(['iframe', 'frame', 'fencedframe', 'embed', 'object']);
/** In pixels. Trackers' frames are smaller, and show nothing. */
const SMALLEST = 4;
const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };

type Bounds = [x: number, y: number, width: number, height: number];
/** A value that few nodes have. */
interface Rare {
  index: number[];
  value: number[];
}
type RareName = 'inputValue' | 'textValue' | 'contentDocumentIndex' | 'shadowRootType';

/** What `DOMSnapshot.captureSnapshot` returns: tables of columns, with texts as indices into `strings`. */
export interface Snapshot {
  strings: string[];
  documents: {
    frameId: number;
    scrollOffsetX: number;
    scrollOffsetY: number;
    nodes: Record<'parentIndex' | 'nodeName' | 'nodeValue' | 'backendNodeId', number[]> &
      Record<RareName, Rare> & { attributes: number[][]; optionSelected: { index: number[] } };
    layout: { nodeIndex: number[]; styles: number[][]; bounds: Bounds[]; text: number[] };
    textBoxes: { layoutIndex: number[]; bounds: Bounds[]; start: number[]; length: number[] };
  }[];
}

/** The part of a text that is on one line. */
export interface Line {
  rect: Rect;
  start: number;
  end: number;
}

/** Something that is laid out: an element, or a text with its lines. */
export interface Box {
  node: number;
  rect: Rect;
  text: string;
  lines: Line[];
}

/** One document of a snapshot. Nodes are numbered in the order of the tree, and rectangles are in its view. */
export class Layout {
  readonly view: Rect;
  readonly frameId: string;
  readonly #strings: string[];
  readonly #document: Snapshot['documents'][number];
  /** For each node that is laid out, its first row in the layout's table. */
  readonly #rows: Int32Array;
  #scroll: Point;
  #field: { id: number; value?: string } | undefined;

  constructor(
    { strings }: Pick<Snapshot, 'strings'>,
    document: Snapshot['documents'][number],
    rows = rowsOf(document),
  ) {
    this.#strings = strings;
    this.#document = document;
    this.#rows = rows;
    this.#scroll = { x: document.scrollOffsetX, y: document.scrollOffsetY };
    const { bounds } = document.layout;
    const [, , width = 0, height = 0] = bounds[0] ?? [];
    this.view = { x: 0, y: 0, width, height };
    this.frameId = this.#string(document.frameId);
  }

  /** The same document after it has scrolled, or one of its fields has been typed in. */
  updated(scroll: Point, field: { id: number; value?: string } | undefined): Layout {
    const layout = new Layout({ strings: this.#strings }, this.#document, this.#rows);
    layout.#scroll = scroll;
    layout.#field = field;
    return layout;
  }

  /** The visible boxes that reach into `area`, in reading order. */
  boxesIn(area: Rect): Box[] {
    const { layout, textBoxes } = this.#document;
    const boxes = new Map<number, Box>();
    const top = area.y + this.#scroll.y;
    layout.nodeIndex.forEach((node, row) => {
      const bounds = layout.bounds[row];
      if (!bounds || bounds[1] > top + area.height || bounds[1] + bounds[3] < top) return;
      const rect = this.#rect(bounds);
      // A space at a line's end and a line break have no width, and still part two words.
      if (!intersection({ ...rect, width: rect.width || 1 }, area)) return;
      if (this.style(node, 'visibility') === 'visible')
        boxes.set(row, { node, rect, text: this.#string(layout.text[row]), lines: [] });
    });
    textBoxes.layoutIndex.forEach((row, index) => {
      const box = boxes.get(row);
      if (!box) return;
      const rect = this.#rect(textBoxes.bounds[index]);
      const start = textBoxes.start[index] ?? 0;
      if (rect.y < area.y + area.height && rect.y + rect.height > area.y)
        box.lines.push({ rect, start, end: start + (textBoxes.length[index] ?? 0) });
    });
    // A snapshot lists `::after` ahead of the children that it follows.
    const order = ({ node }: Box) =>
      this.name(node) === '::after' ? this.#end(this.parent(node)) - 0.5 : node;
    return [...boxes.values()].sort((a, b) => order(a) - order(b));
  }

  /** The boxes that can move in their document with no new layout: they scroll in a part of it, or are pinned. */
  looseBoxes(all: boolean): Box[] {
    const loose = new Uint8Array(this.#rows.length);
    const scrolls = (node: number) => SCROLLING.test(this.style(node, 'overflow-x'));
    // The overflow of `html` is the view's, and if it has none, that of `body` is.
    const ofView = (node: number) =>
      this.name(node) === 'html' || (this.name(node) === 'body' && !scrolls(this.parent(node)));
    for (let node = 1; node < loose.length; node++) {
      const parent = this.parent(node);
      const pinned = /fixed|sticky|absolute/.test(this.style(node, 'position'));
      loose[node] = Number(
        loose[parent] === 1 || pinned || (parent > 0 && scrolls(parent) && !ofView(parent)),
      );
    }
    return this.boxesIn(EVERYWHERE).filter(({ node }) => all || loose[node] === 1);
  }

  /** The box of the element that the protocol knows by `id`, unless some text or another field lies on it. */
  bareBox(id: number): Box | undefined {
    const node = this.#document.nodes.backendNodeId.indexOf(id);
    const rect = this.#rect(this.#document.layout.bounds[this.#rows[node] ?? -1]);
    const here = this.boxesIn(rect);
    const worded = ({ node: other, text, lines }: Box) =>
      other !== node &&
      (/^(input|textarea|select)$/.test(this.name(other)) ||
        FRAMES.has(this.name(other)) ||
        (text !== '' && lines.some((line) => intersection(line.rect, rect))));
    return here.some(worded) ? undefined : here.find((box) => box.node === node);
  }

  /** Whether a box holds a document of its own that is large enough to show something. */
  isFrame({ node, rect }: Box): boolean {
    return FRAMES.has(this.name(node)) && Math.min(rect.width, rect.height) >= SMALLEST;
  }

  /** For each shadow tree that hangs from one of the boxes, what the protocol knows its first node by. */
  shadowTrees(boxes: readonly Box[]): number[] {
    const shadowed = new Set(this.#document.nodes.shadowRootType.index);
    // A snapshot leaves out the roots. Inside another shadow tree, only a custom element is taken for a host.
    const hosts = boxes.filter(
      ({ node }) =>
        shadowed.has(node + 1) &&
        this.parent(node + 1) === node &&
        (!shadowed.has(node) || this.name(node).includes('-')),
    );
    return hosts.map(({ node }) => this.id(node + 1));
  }

  /** -1 for the document. */
  parent(node: number): number {
    return this.#document.nodes.parentIndex[node] ?? -1;
  }

  name(node: number): string {
    return this.#string(this.#document.nodes.nodeName[node]).toLowerCase();
  }

  /** What the protocol knows the node by. */
  id(node: number): number {
    return this.#document.nodes.backendNodeId[node] ?? 0;
  }

  attribute(node: number, name: string): string | undefined {
    const pairs = this.#document.nodes.attributes[node] ?? [];
    const at = pairs.findIndex((each, index) => index % 2 === 0 && this.#string(each) === name);
    return at < 0 ? undefined : this.#string(pairs[at + 1]);
  }

  /** Empty for a node that has no box. */
  style(node: number, name: (typeof STYLES)[number]): string {
    return this.#string(this.#document.layout.styles[this.#rows[node] ?? -1]?.[STYLES.indexOf(name)]);
  }

  /** What an `input` or a `textarea` holds. */
  value(node: number): string {
    const typed = this.#field?.id === this.id(node) ? this.#field.value : undefined;
    return typed ?? this.#string(this.#rare(node, 'inputValue') ?? this.#rare(node, 'textValue'));
  }

  /** The words of a `select`: all its options, or only the chosen ones. */
  options(select: number, all: boolean): string[] {
    const { nodeValue, optionSelected } = this.#document.nodes;
    const options: string[] = [];
    for (let node = select + 1, end = this.#end(select); node < end; node++) {
      if (!/^opt(ion|group)$/.test(this.name(node)) || !(all || optionSelected.index.includes(node)))
        continue;
      const words = nodeValue.slice(node, this.#end(node)).map((each) => this.#string(each));
      options.push((this.attribute(node, 'label') ?? words.join('')).replace(/\s+/g, ' '));
    }
    return options;
  }

  /** The number of a frame's document, if it is in the same snapshot. */
  content(node: number): number | undefined {
    return this.#rare(node, 'contentDocumentIndex');
  }

  /** What is left of a node's rectangle by the view and the boxes that it scrolls in. In doubt, more. */
  clip(node: number, rect: Rect): Rect | undefined {
    let left = intersection(rect, this.view);
    // A text is given the styles of its element.
    let inner = this.name(node) === '#text' ? 'static' : this.style(node, 'position');
    for (let at = this.parent(node); left && at > 0 && inner !== 'fixed'; at = this.parent(at)) {
      const position = this.style(at, 'position');
      // The overflow of these two is the view's.
      if (/^(body|html)$/.test(this.name(at))) break;
      const escapes = position === '' || (inner === 'absolute' && position === 'static');
      if (!escapes) {
        if (SCROLLING.test(this.style(at, 'overflow-x')) && CLIPPING.test(this.style(at, 'display')))
          left = intersection(left, this.#rect(this.#document.layout.bounds[this.#rows[at] ?? -1]));
        inner = position;
      }
      // These are drawn above the whole page.
      if (this.name(at) === 'dialog' || this.attribute(at, 'popover') !== undefined) break;
    }
    return left;
  }

  /** The first node past all that `node` holds. */
  #end(node: number): number {
    let end = node + 1;
    while (this.parent(end) >= node) end++;
    return end;
  }

  #rare(node: number, name: RareName): number | undefined {
    const { index, value } = this.#document.nodes[name];
    return value[index.indexOf(node)];
  }

  #rect([x, y, width, height]: Bounds = [0, 0, 0, 0]): Rect {
    return { x: x - this.#scroll.x, y: y - this.#scroll.y, width, height };
  }

  #string(index = -1): string {
    return index < 0 ? '' : (this.#strings[index] ?? '');
  }
}

function rowsOf({ nodes, layout: { nodeIndex } }: Snapshot['documents'][number]): Int32Array {
  const rows = new Int32Array(nodes.parentIndex.length).fill(-1);
  for (let row = nodeIndex.length - 1; row >= 0; row--) rows[nodeIndex[row] ?? 0] = row;
  return rows;
}
