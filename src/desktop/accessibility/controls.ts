import type { Point } from '../../actions/geometry.ts';
import type { Control, Likeness } from '../../actions/observation.ts';
import { inState, those, withRole, type Accessible } from './accessible.ts';
import { centre } from './rects.ts';
import type { Scene } from './scene.ts';
import { BOXES, BUTTONS, CHOICES, ENTRIES, MENU_ITEMS, TOGGLES } from './vocabulary.ts';

const OPERABLE = new Set([...BUTTONS, ...CHOICES, ...ENTRIES, ...MENU_ITEMS, 'link', 'tree item']);
const NAME_LIMIT = 300;
const MAX_SIBLINGS = 500;
/** In pixels: how far above or below its box a label is expected, and the most that a letter takes. */
export const LABEL_REACH = 50;
const WIDEST_LETTER = 12;
/** Stands in a text for a child object. */
export const EMBEDDED = '\ufffc';

export async function controlOf(scene: Scene, node: Accessible): Promise<Control> {
  const [role, name, bounds] = await Promise.all([node.role(), nameOf(node), scene.bounds(node)]);
  const has = TOGGLES.has(role) && (await node.live.states());
  const state = has && !has('indeterminate') && { checked: has('checked') || has('pressed') };
  return { role, name, ...(bounds && { bounds }), ...state };
}

/** The accessible name, else the label's, else the words that the object shows. */
export async function nameOf(node: Accessible): Promise<string> {
  const name =
    (await node.live.name()) ||
    (await (await node.live.related('labelledBy'))[0]?.name()) ||
    (await wordsOf(node));
  return name.trim().slice(0, NAME_LIMIT);
}

async function wordsOf(node: Accessible): Promise<string> {
  // What a field holds is not its name.
  if (ENTRIES.has(await node.role()) || (await node.live.has('editable'))) return '';
  const length = (await node.property<number>('Text', 'CharacterCount')) ?? 0;
  return length > 0 && length <= NAME_LIMIT ? (await node.text()).replaceAll(EMBEDDED, '') : '';
}

/** The control that a click on the first of `lineage` activates: the button around an icon, a label's box. */
export async function activatedBy(lineage: readonly Accessible[]): Promise<Accessible | undefined> {
  let scripted: Accessible | undefined;
  for (const node of lineage) {
    const role = await node.role();
    if (role === 'document web') break;
    // In GTK, all that lies in a notebook's page descends from its tab.
    const tab = role === 'page tab' && lineage.indexOf(node) < 2;
    if (tab || OPERABLE.has(role)) return node;
    const [labelled] = role === 'label' ? await node.related('labelFor') : [];
    if (labelled) return labelled;
    if (!scripted && (await handlesClicks(node)) && (await node.live.name())) scripted = node;
  }
  return scripted ?? lineage[0];
}

/**
 * Chromium leaves the plain label of a check box or radio button out of the tree, so a click on it hits
 * the element around both. The nearest box is then taken for the target, one to the left first.
 */
export async function boxLabelledAt(hit: Accessible, { x, y }: Point): Promise<Accessible | undefined> {
  const count = await hit.live.childCount();
  const boxes = count > 0 && count <= MAX_SIBLINGS ? await withRole(await hit.live.children(), BOXES) : [];
  const placed = await Promise.all(
    boxes.map(async (box) => {
      const [rect, name] = await Promise.all([box.extents(), box.name()]);
      if (!rect || name === '') return [];
      const [right, down] = [x - rect.x, Math.abs(y - centre(rect).y)];
      const near = down <= LABEL_REACH && Math.abs(right) <= LABEL_REACH + name.length * WIDEST_LETTER;
      const rowsAway = Math.floor(down / Math.max(rect.height, WIDEST_LETTER));
      return near ? [{ box, distance: rowsAway * 1e6 + (right < 0 ? 1e4 - right : right) }] : [];
    }),
  );
  return placed.flat().sort((a, b) => a.distance - b.distance)[0]?.box;
}

async function handlesClicks(node: Accessible): Promise<boolean> {
  return (await node.implements('Action')) && (await node.call('Action.GetName', 'i', 0)) === 'click';
}

/** The nearest `<form>`. */
export async function formAround(lineage: readonly Accessible[]): Promise<Accessible | undefined> {
  for (const node of lineage) {
    if ((await node.role()) === 'document web') break;
    if ((await node.cached.attributes()).get('tag') === 'form') return node;
  }
  return undefined;
}

/** What Enter activates while `lineage[0]` has the focus, if not that object itself. */
export async function submitterOf(
  scene: Scene,
  lineage: readonly Accessible[],
  web: boolean,
): Promise<Accessible | undefined> {
  const role = (await lineage[0]?.role()) ?? '';
  if (BUTTONS.has(role) || MENU_ITEMS.has(role) || role === 'link') return undefined;
  if (scene.toolkit !== 'chromium') {
    if (scene.window.type === 'normal') return undefined;
    return (await inState(await withRole(await scene.showing(), BUTTONS), 'isDefault'))[0];
  }
  if (web && !ENTRIES.has(role) && !CHOICES.has(role)) return undefined;
  const owner = web ? await formAround(lineage) : (await withRole(lineage, ['dialog', 'alert']))[0];
  const [button] = (await owner?.search({ state: 'isDefault', limit: 1 })) ?? [];
  // A form with no button is sent by Enter all the same.
  return button ?? (web ? owner : undefined);
}

/** The controls with this role and name, in view or not. */
export async function controlsLike(scene: Scene, { role, name }: Likeness): Promise<Control[]> {
  const nodes =
    scene.toolkit === 'chromium'
      ? await scene.search({ roles: [role] })
      : await scene.below(scene.top.cached, 'visible');
  const fits = typeof name === 'string' ? (other: string) => other === name : name;
  const named = await those(await withRole(nodes, [role]), async (node) => fits(await nameOf(node)));
  return Promise.all(named.map((node) => controlOf(scene, node)));
}
