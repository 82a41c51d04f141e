import { posix } from 'node:path';
import type { Rect } from '../../actions/geometry.ts';
import type { Observation } from '../../actions/observation.ts';
import { inState, those, withRole, type Accessible } from './accessible.ts';
import { contentOf } from './fields.ts';
import { present, wholePiece, type Passage } from './passages.ts';
import type { Scene } from './scene.ts';
import { BUTTONS } from './vocabulary.ts';

type Finding = Pick<Observation, 'field' | 'path'>;

/** What Thunar calls `/`. */
const ROOT_NAME = 'File System';

const MOST_FOLDERS = 64;

/** Reads where GTK's file dialogs and Thunar are, and what they would act on. */
export class FileViews {
  /** A dialog's row of folder buttons. It leaves the tree while the location field shows, but stays right. */
  readonly #pathBars = new Map<number, Accessible>();
  /** The folders that a window of Thunar's has been in, the latest last. Its location field tells only until it is typed in. */
  readonly #folders = new Map<number, string[]>();
  readonly #namesIn: (folder: string) => Promise<string[]>;

  constructor(namesIn: (folder: string) => Promise<string[]>) {
    this.#namesIn = namesIn;
  }

  /** `undefined` in any other window. `lineage[0]` is the control, and `focused` whether keys go to it. */
  async read(scene: Scene, lineage: readonly Accessible[], focused: boolean): Promise<Finding | undefined> {
    for (const memory of [this.#pathBars, this.#folders]) if (memory.size > 256) memory.clear();
    const [control] = lineage;
    if (!control || scene.toolkit === 'chromium') return undefined;
    if (isThunar(scene)) return this.#thunar(scene, control, lineage, focused);
    if (scene.window.type === 'normal' && (await scene.top.role()) !== 'file chooser') return undefined;
    const [chooser] = await withRole(await scene.showing(), ['file chooser']);
    return chooser && this.#dialog(scene, chooser, control, lineage, focused);
  }

  /** Thunar's icon and compact views publish no names. Any name in the folder may be anywhere in them. */
  async unlisted(scene: Scene): Promise<{ passages: Passage[]; unread: Rect[] }> {
    const all = isThunar(scene) ? await withRole(await scene.showing(), ['directory pane']) : [];
    const panes = await those(
      all,
      async (pane) => (await withRole(await pane.live.children(), ['table', 'tree table'])).length === 0,
    );
    const folder = panes.length > 0 ? (await this.#whereIs(scene)).folder : undefined;
    if (!folder?.startsWith('/')) {
      const rects = await Promise.all(panes.map((pane) => scene.bounds(pane)));
      return { passages: [], unread: rects.flatMap(present) };
    }
    // Of a split view, only the half in use tells its folder. The other is in one that it has told before.
    const folders = all.length > 1 ? (this.#folders.get(scene.window.id) ?? []) : [folder];
    const names = (await Promise.all(folders.map(this.#namesIn))).flat();
    return { passages: panes.map((pane) => [wholePiece(scene, pane, names.join(' / '))]), unread: [] };
  }

  async #dialog(
    scene: Scene,
    chooser: Accessible,
    control: Accessible,
    lineage: readonly Accessible[],
    focused: boolean,
  ): Promise<Finding> {
    const nodes = await scene.below(chooser, 'showing');
    const bar = (await pathBarAmong(nodes)) ?? this.#pathBars.get(scene.window.id);
    if (bar) this.#pathBars.set(scene.window.id, bar);
    const crumbs = bar ? (await withRole(await bar.live.children(), ['toggle button'])).reverse() : [];
    const folder = await folderUpTo(crumbs, (await inState(crumbs, 'checked'))[0]);

    if ((await control.role()) === 'text') return pathField(control, folder);
    if (crumbs.some((crumb) => crumb.is(control))) return withPath(await folderUpTo(crumbs, control));
    if ((await control.role()) === 'table cell' && !focused)
      return withPath(inFolder(folder, await rowName(lineage)));

    const inside = lineage.some((node) => node.is(chooser));
    const accepts = BUTTONS.has(await control.role()) && !inside && !(await cancels(control));
    if (!accepts && !(inside && focused)) return {};
    const [[entry], [table]] = await Promise.all([withRole(nodes, ['text']), withRole(nodes, ['table'])]);
    const [typed, selected] = await Promise.all([entry?.text(), selectedName(table)]);
    if (accepts) return withPath(inFolder(folder, typed || selected));
    return { ...startsLocation(folder), ...withPath(inFolder(folder, selected || typed)) };
  }

  /** Thunar's location field, and the folder that it shows. */
  async #whereIs(scene: Scene) {
    const [location] = await withRole(await scene.showing(), ['text']);
    const shown = location && (await location.text()).replace(/(?<=.)\/$/, '');
    const title = scene.window.title.replace(/ - Thunar$/, '');
    const titled = (path?: string) =>
      path !== undefined && (path === title || (posix.basename(path) || ROOT_NAME) === title);
    const known = this.#folders.get(scene.window.id) ?? [];
    const editing = await location?.live.has('focused');
    const folder = title.startsWith('/') ? title : editing ? [known.at(-1), shown].find(titled) : shown;
    if (folder)
      this.#folders.set(
        scene.window.id,
        [...known.filter((each) => each !== folder), folder].slice(-MOST_FOLDERS),
      );
    return { location, folder };
  }

  async #thunar(
    scene: Scene,
    control: Accessible,
    lineage: readonly Accessible[],
    focused: boolean,
  ): Promise<Finding> {
    const { location, folder } = await this.#whereIs(scene);
    if (control.is(location)) return pathField(control, folder);
    const [view] = await withRole(lineage, ['directory pane']);
    if (!view) return withPath((await rowName(lineage)) === ROOT_NAME ? '/' : undefined);
    const [table] = await withRole(lineage, ['table', 'tree table']);
    const name = focused ? await selectedName(table) : await rowName(lineage);
    return { ...(focused && startsLocation(folder)), ...withPath(inFolder(folder, name)) };
  }
}

function isThunar({ window }: Scene): boolean {
  return window.className.toLowerCase() === 'thunar' && window.type === 'normal';
}

async function pathField(entry: Accessible, folder: string | undefined): Promise<Finding> {
  const content = await contentOf(entry);
  return {
    field: { kind: 'path', ...content, ...(folder && { folder }) },
    ...withPath(inFolder(folder, content.value)),
  };
}

/** In a list of files, typing `/` or `~` opens the location field and goes on there. */
function startsLocation(folder: string | undefined): Finding {
  return { field: { kind: 'path', value: '', selection: [0, 0], ...(folder && { folder }) } };
}

function withPath(path: string | undefined): Finding {
  return path ? { path } : {};
}

/** Not normalised: what `..` means after a link is for whoever knows the disk. */
function inFolder(folder: string | undefined, name: string | undefined): string | undefined {
  if (!name) return folder;
  return !folder || /^([/~]|[a-z][\w+.-]*:\/)/i.test(name) ? name : `${folder.replace(/\/$/, '')}/${name}`;
}

/** The folder buttons' parent: it holds them and two arrows, and nothing else. */
async function pathBarAmong(nodes: readonly Accessible[]): Promise<Accessible | undefined> {
  const parents = await Promise.all(
    (await withRole(nodes, ['toggle button'])).map((node) => node.cached.parent()),
  );
  const bars = await those(
    parents.filter((parent) => parent !== undefined),
    async (parent) => {
      const roles = await Promise.all((await parent.children()).map((child) => child.role()));
      return /^(toggle button,)+push button,push button$/.test(roles.join());
    },
  );
  return bars[0];
}

/** The first button is the root, whatever it is called. */
async function folderUpTo(
  crumbs: readonly Accessible[],
  last: Accessible | undefined,
): Promise<string | undefined> {
  const depth = crumbs.findIndex((crumb) => crumb.is(last));
  if (depth < 0) return undefined;
  return `/${(await Promise.all(crumbs.slice(1, depth + 1).map((crumb) => crumb.name()))).join('/')}`;
}

/** Any other button of the dialog may act on the file. */
async function cancels(button: Accessible): Promise<boolean> {
  return /^(Cancel|Close|Help)$/.test(await button.live.name());
}

async function selectedName(table: Accessible | undefined): Promise<string | undefined> {
  const [row] = (await table?.call<number[]>('Table.GetSelectedRows')) ?? [];
  return table && row !== undefined ? nameInRow(table, row) : undefined;
}

async function rowName(lineage: readonly Accessible[]): Promise<string | undefined> {
  const [table] = await withRole(lineage, ['table', 'tree table']);
  const cell = table && lineage[lineage.indexOf(table) - 1];
  if (!cell || (await cell.role()) !== 'table cell') return undefined;
  const row = await table.call<number>('Table.GetRowAtIndex', 'i', (await cell.index()) ?? -1);
  return row !== undefined && row >= 0 ? nameInRow(table, row) : undefined;
}

/** The first cell holds an icon and the name. */
async function nameInRow(table: Accessible, row: number): Promise<string | undefined> {
  const cell = await table.live.follow('Table.GetAccessibleAt', 'ii', row, 0);
  const parts = cell ? [...(await cell.children()), cell] : [];
  return (await Promise.all(parts.map((part) => part.name()))).find(Boolean);
}
