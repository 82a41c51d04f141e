import { isDeepStrictEqual } from 'node:util';
import type { Rect } from '../../actions/geometry.ts';
import type { Frame } from '../ports.ts';
import { inState, those, withRole, type Accessible } from './accessible.ts';
import { chromiumPassages } from './chromium-text.ts';
import { addressOf } from './page.ts';
import type { Passage } from './passages.ts';
import { sighting, type Sighting } from './pixels.ts';
import { without } from './rects.ts';
import type { Scene } from './scene.ts';
import { pageOf } from './targets.ts';

const WORDLESS = new Set(['panel', 'tool bar', 'page tab list', 'separator']);

export interface BarsReading {
  passages: Passage[];
  /** The pages that show. Each has its address if there are several, as in a split view. */
  pages: { root: Accessible; area: Rect; url?: string }[];
}

interface Memory extends Sighting {
  reading: BarsReading;
  bounds: Rect;
}

/** Reads a window of Chromium's without walking into its page: the tabs, the address bar, bubbles and dialogs. */
export class Bars {
  readonly #memories = new Map<number, Memory>();

  async read(scene: Scene, frame: Frame | undefined): Promise<BarsReading> {
    const { id, bounds } = scene.window;
    // A bubble lies on the page, whose pixels say nothing of it.
    if (!frame || scene.layers.length > 1) return readBars(scene);
    const memory = this.#memories.get(id);
    const same = memory && (await isUnchanged(memory, bounds, frame));
    if (same && memory.steady) return memory.reading;

    const seen = sighting(frame, same ? memory : undefined);
    const reading = await readBars(scene);
    // Each memory holds a screen's pixels.
    if (this.#memories.size >= 4 && !memory) this.#memories.clear();
    this.#memories.set(id, { reading, bounds, ...seen });
    return reading;
  }
}

async function isUnchanged(memory: Memory, bounds: Rect, frame: Frame): Promise<boolean> {
  const [page, ...others] = memory.reading.pages;
  if (!page || others.length > 0 || !isDeepStrictEqual(bounds, memory.bounds)) return false;
  return (
    without(bounds, [page.area]).every((bar) => frame.matches(memory.frame, bar)) &&
    isDeepStrictEqual(await page.root.extents(), page.area)
  );
}

async function readBars(scene: Scene): Promise<BarsReading> {
  const page = await pageOf(scene);
  const lineage = (await page?.cached.lineage()) ?? [];
  const aside = (node: Accessible) => !lineage.some((each) => each.is(node));
  // Everything but the page hangs from one of its ancestors.
  const ancestors = lineage.slice(1, lineage.findIndex((node) => node.is(scene.layers[0])) + 1);
  const children = (await Promise.all(ancestors.map((node) => node.live.children()))).flat();
  const branches = [...(await inState(children.filter(aside), 'showing')), ...scene.layers.filter(aside)];
  const nodes = (
    await Promise.all(branches.map(async (node) => [node, ...(await node.search({ state: 'showing' }))]))
  ).flat();

  const roots = page ? [page, ...(await withRole(nodes, ['document web']))] : [];
  const pages = roots.map(async (root) => {
    const area = await root.extents();
    return area ? [{ root, area, ...(roots.length > 1 && { url: await addressOf(root) }) }] : [];
  });
  const worded = await those(nodes, async (node) => !WORDLESS.has(await node.role()));
  const [passages, placed] = await Promise.all([chromiumPassages(scene, worded), Promise.all(pages)]);
  return { passages, pages: placed.flat() };
}
