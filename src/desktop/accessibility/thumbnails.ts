import { intersection } from '../../actions/geometry.ts';
import { inState, those, withRole, type Accessible } from './accessible.ts';
import { present, wholePiece, type Passage } from './passages.ts';
import type { Scene } from './scene.ts';

// A thumbnail is a picture of a page that may itself be far out of view. It is given that page's text.

/** How many icons are asked on each side of where the scroll bar suggests that the view begins. */
const AROUND = 24;

/** Those of the browser's PDF viewer. `nodes` are the objects that show. */
export async function browserThumbnails(scene: Scene, nodes: readonly Accessible[]): Promise<Passage[]> {
  const tabs = await those(
    await withRole(nodes, ['page tab']),
    async (tab) => (await tab.cached.attributes()).get('tag') === 'viewer-thumbnail',
  );
  const viewers = new Map<string, Promise<Accessible[]>>();
  const passages = tabs.map(async (tab) => {
    const [viewer] = await withRole(await tab.cached.lineage(), ['document web']);
    if (!viewer) return [];
    const pages = viewers.get(viewer.path) ?? pagesIn(viewer.live);
    viewers.set(viewer.path, pages);
    const page = (await pages)[(await tab.index()) ?? -1];
    const runs = (await page?.search({ roles: ['static'] })) ?? [];
    const lines = await Promise.all(runs.map((run) => run.name()));
    return readings(lines).map((text) => [wholePiece(scene, tab, text)]);
  });
  return (await Promise.all(passages)).flat();
}

async function pagesIn(viewer: Accessible): Promise<Accessible[]> {
  const [document] = await viewer.search({ roles: ['document frame'], limit: 1 });
  // Ahead of the pages comes a nameless note on how far the file has loaded.
  return those((await document?.children()) ?? [], async (child) => (await child.cached.name()) !== '');
}

/** Those of Evince's side bar. */
export async function evinceThumbnails(scene: Scene): Promise<Passage[]> {
  if (!/evince$/i.test(scene.window.className)) return [];
  const nodes = await scene.showing();
  const [[bar], [document]] = await Promise.all([
    withRole(nodes, ['layered pane']),
    withRole(nodes, ['document frame']),
  ]);
  const area = await bar?.extents();
  if (!bar || !document || !area) return [];
  const [count, scroll] = await Promise.all([bar.live.childCount(), scrollOf(bar)]);
  // GTK places only the icons that show, and those as if the bar were not scrolled.
  const between = async (from: number, to: number) => {
    const icons = Array.from({ length: to - from }, async (_, n) => {
      const rect = await (await bar.live.child(from + n))?.extents();
      return rect ? [{ index: from + n, rect: { ...rect, y: rect.y - scroll.top } }] : [];
    });
    return (await Promise.all(icons)).flat();
  };
  const guess = Math.floor((count * scroll.top) / (scroll.most + area.height));
  const [from, to] = [Math.max(0, guess - AROUND), Math.min(count, guess + AROUND)];
  const near = await between(from, to);
  const cut = (from > 0 && near[0]?.index === from) || (to < count && near.at(-1)?.index === to - 1);
  const passages = (near.length === 0 || cut ? await between(0, count) : near).map(
    async ({ index, rect }) => {
      const locate = async () => present(intersection(rect, area));
      const text = (await (await document.live.child(index))?.text()) ?? '';
      return readings(text.split('\n')).map((each) => [{ text: each, locate }]);
    },
  );
  return (await Promise.all(passages)).flat();
}

/** In pixels: how far down a widget is scrolled, and can be. */
async function scrollOf(widget: Accessible): Promise<{ top: number; most: number }> {
  const siblings = (await (await widget.cached.parent())?.children()) ?? [];
  const [bar] = await inState(await withRole(siblings, ['scroll bar']), 'vertical');
  const [top = 0, most = 0] = await Promise.all(
    ['CurrentValue', 'MaximumValue'].map(async (name) => bar?.property<number>('Value', name)),
  );
  return { top: Math.round(top), most };
}

/** A PDF's lines end where the page does, not where the sentence or the word does. */
function readings(lines: readonly string[]): string[] {
  return ['\n', ' ', ''].map((between) => lines.join(between));
}
