import type { Rect } from '../../actions/geometry.ts';
import { Accessible, those } from './accessible.ts';
import { likeness } from './rects.ts';

// LibreOffice 25 lists an empty panel where a toolbar holds one of GTK's widgets, such as the formula bar. The widget
// is in no list of children. But it says when it is shown, and its parents lead up to the window.

const SAME_PLACE = 0.9;

/** Whether an object with no children stands in for such a widget. */
export async function isHollow(node: Accessible): Promise<boolean> {
  if ((await node.role()) !== 'panel') return false;
  const parent = await node.cached.parent();
  return (await parent?.role()) === 'filler' && !(await node.cached.attributes()).has('toolkit');
}

/** The outermost parts of the window's widgets that have been shown, with their places now. */
export async function detachedIn(top: Accessible): Promise<{ node: Accessible; rect: Rect }[]> {
  const { application } = top;
  const shown = [...application.shown].map((path) => new Accessible(application, path, true));
  const holders = await Promise.all(
    shown.map(async (node) => {
      const holder = await application.remember(node.path, 'holder', () => holderOf(node));
      // One object is enough to find a widget again.
      application.shown.delete(node.path);
      return holder ?? [];
    }),
  );
  const unique = [...new Map(holders.flat().map((holder) => [holder.path, holder])).values()];
  for (const { path } of unique) application.shown.add(path);
  const own = await those(unique, async (holder) => (await holder.lineage()).some((each) => each.is(top)));
  const placed = await Promise.all(own.map(async (node) => ({ node, rect: await node.extents() })));
  return placed.flatMap(({ node, rect }) => (rect ? [{ node, rect }] : []));
}

export function atPlace(widgets: Awaited<ReturnType<typeof detachedIn>>, place: Rect): Accessible[] {
  return widgets.filter(({ rect }) => likeness(rect, place) > SAME_PLACE).map(({ node }) => node);
}

/** LibreOffice puts each widget in a viewport, in a scroll pane, whose parent is the window's root pane. */
async function holderOf(node: Accessible): Promise<Accessible | undefined> {
  const lineage = await node.lineage();
  const roles = await Promise.all(lineage.map((each) => each.role()));
  const root = roles.indexOf('root pane');
  return roles[root - 1] === 'scroll pane' && roles[root - 2] === 'viewport' ? lineage[root - 3] : undefined;
}
