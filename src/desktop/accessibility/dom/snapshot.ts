import { intersection, type Rect } from '../../../actions/geometry.ts';

/** The styles that a snapshot is asked for, in the order in which it lists them. */
export const STYLES = ['display', 'visibility', 'overflow-x', 'position'] as const;

/** The kinds of box that cut off what overflows them. */
const CLIPPING = /^((inline-)?(block|flex|grid)|flow-root|list-item|table-cell)$/;

type Bounds = [x: number, y: number, width: number, height: number];
/** A value that few nodes have. */
interface Rare {
  index: number[];
  value: number[];
}
type RareName = 'inputValue' | 'textValue' | 'contentDocumentIndex';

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
  readonly #rows = new Map<number, number>();

  constructor({ strings }: Snapshot, document: Snapshot['documents'][number]) {
    this.#strings = strings;
    this.#document = document;
    const { nodeIndex, bounds } = document.layout;
    for (let row = nodeIndex.length - 1; row >= 0; row--) this.#rows.set(nodeIndex[row] ?? 0, row);
    const [, , width = 0, height = 0] = bounds[0] ?? [];
    this.view = { x: 0, y: 0, width, height };
    this.frameId = this.#string(document.frameId);
  }

  /** The visible boxes that reach into `area`, in reading order. */
  boxesIn(area: Rect): Box[] {
    const { layout, textBoxes } = this.#document;
    const boxes = new Map<number, Box>();
    layout.nodeIndex.forEach((node, row) => {
      const rect = this.#rect(layout.bounds[row]);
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
    return this.#string(this.#document.layout.styles[this.#rows.get(node) ?? -1]?.[STYLES.indexOf(name)]);
  }

  /** What an `input` or a `textarea` holds. */
  value(node: number): string {
    return this.#string(this.#rare(node, 'inputValue') ?? this.#rare(node, 'textValue'));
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
        if (
          /hidden|auto|scroll/.test(this.style(at, 'overflow-x')) &&
          CLIPPING.test(this.style(at, 'display'))
        )
          left = intersection(left, this.#rect(this.#document.layout.bounds[this.#rows.get(at) ?? -1]));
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
    return { x: x - this.#document.scrollOffsetX, y: y - this.#document.scrollOffsetY, width, height };
  }

  #string(index = -1): string {
    return index < 0 ? '' : (this.#strings[index] ?? '');
  }
}
