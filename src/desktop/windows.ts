import type { Connection } from './connection.ts';
import type { WindowInfo, Windows } from './ports.ts';
import { EVENT_MASK } from './x11.ts';

const VIEWABLE = 2;
const INPUT_OUTPUT = 1;
const CLIENT_PID = 2;
/** Asks as a pager does, whose requests the window manager never second-guesses. */
const FROM_PAGER = 2;
/**
 * The events that change no list. A message only asks for a change, or answers a ping. A window is not showing
 * when it is made or destroyed, and Openbox does both for each echo.
 */
const NO_CHANGE = /^(ClientMessage|(Damage|Mapping|Create|Destroy)Notify)$/;

interface Attributes {
  mapState: number;
  klass: number;
  overrideRedirect: number;
}

/** Its documents' windows have a class such as `libreoffice-calc`, and its dialogs have `soffice`. */
export function isLibreOffice({ className }: Pick<WindowInfo, 'className'>): boolean {
  return /^(libreoffice|soffice)/i.test(className);
}

/** The display's windows, as the window manager and the X server report them. */
export class WindowList implements Windows {
  readonly #x: Connection;
  /** Listing takes several round trips, so the lists are kept until an event says that a window has changed. */
  #lists: Partial<Record<'all' | 'visible', Promise<WindowInfo[]>>> = {};

  constructor(x: Connection) {
    this.#x = x;
    // Applications set this property on every click and key.
    let userTime: number | undefined;
    x.atom('_NET_WM_USER_TIME').then(
      (atom) => (userTime = atom),
      () => {},
    );
    x.listen(({ name = '', wid, atom }) => {
      const idle = name === 'PropertyNotify' ? atom === userTime || wid === x.probe : NO_CHANGE.test(name);
      if (!idle) this.#lists = {};
    });
  }

  async all(): Promise<WindowInfo[]> {
    await this.#x.sync();
    return [...(await (this.#lists.all ??= this.#all()))];
  }

  async visible(): Promise<WindowInfo[]> {
    await this.#x.sync();
    return [...(await (this.#lists.visible ??= this.#visible()))];
  }

  async #all(): Promise<WindowInfo[]> {
    return this.#describeAll(await this.#x.numbers(this.#x.root, '_NET_CLIENT_LIST'));
  }

  async #visible(): Promise<WindowInfo[]> {
    const x = this.#x;
    const [managed, { children }] = await Promise.all([
      x.numbers(x.root, '_NET_CLIENT_LIST_STACKING'),
      x.ask<{ children: number[] }>((reply) => x.client.QueryTree(x.root, reply)),
    ]);
    const [popups, windows] = await Promise.all([
      this.#showing(children, true),
      // With no window manager, the root's children are the applications' own windows.
      this.#showing(managed.length > 0 ? managed : children, false),
    ]);
    const [above, below] = await Promise.all([this.#describeAll(popups, true), this.#describeAll(windows)]);
    return [...below, ...above]
      .filter(({ bounds }) => bounds.width > 1 && bounds.x > -bounds.width)
      .reverse();
  }

  async focused(): Promise<WindowInfo | undefined> {
    const id = await this.focusedId();
    return id ? this.#describe(id, false) : undefined;
  }

  /** The application window that keys go to. */
  async focusedId(): Promise<number | undefined> {
    const x = this.#x;
    let { focus } = await x.ask<{ focus: number }>((reply) => x.client.GetInputFocus(reply));
    // 0 is nowhere and 1 is whatever is under the pointer. Toolkits often focus a nameless child.
    if (focus === 1) {
      ({ child: focus } = await x.ask<{ child: number }>((reply) => x.client.QueryPointer(x.root, reply)));
    }
    while (focus > 1 && focus !== x.root) {
      const [named, tree] = await Promise.all([
        x.property(focus, 'WM_CLASS'),
        x.askWindow<{ parent: number }>((reply) => x.client.QueryTree(focus, reply)),
      ]);
      if (named.length > 0 || (await x.property(focus, 'WM_NAME')).length > 0) return focus;
      focus = tree?.parent ?? 0;
    }
    return undefined;
  }

  /** The process that owns the focused window, if the X server knows it. */
  async focusedProcess(): Promise<number[]> {
    const [res, client] = await Promise.all([this.#x.extension('res'), this.focusedId()]);
    if (!client) return [];
    const ids = await this.#x.askWindow<{ value: number[] }[]>((reply) =>
      res.QueryClientIds([{ client, mask: CLIENT_PID }], reply),
    );
    return ids?.[0]?.value.filter(Boolean) ?? [];
  }

  async activate(window: number): Promise<void> {
    const x = this.#x;
    x.client.SendClientMessage(x.root, window, await x.atom('_NET_ACTIVE_WINDOW'), 32, [FROM_PAGER]);
  }

  /** Asks the application to close a window, as its close button would. */
  async close(window: number): Promise<void> {
    const x = this.#x;
    x.client.SendClientMessage(x.root, window, await x.atom('_NET_CLOSE_WINDOW'), 32, [0, FROM_PAGER]);
  }

  async #showing(ids: number[], popup: boolean): Promise<number[]> {
    const x = this.#x;
    const attributes = await Promise.all(
      ids.map((id) => x.askWindow<Attributes>((reply) => x.client.GetWindowAttributes(id, reply))),
    );
    return ids.filter((_, index) => {
      const found = attributes[index];
      return (
        found?.mapState === VIEWABLE && found.klass === INPUT_OUTPUT && !!found.overrideRedirect === popup
      );
    });
  }

  async #describeAll(ids: number[], popup = false): Promise<WindowInfo[]> {
    for (const id of ids)
      this.#x.client.ChangeWindowAttributes(id, { eventMask: EVENT_MASK.structure | EVENT_MASK.property });
    const described = await Promise.all(ids.map((id) => this.#describe(id, popup)));
    return described.filter((window) => window !== undefined);
  }

  async #describe(id: number, popup: boolean): Promise<WindowInfo | undefined> {
    const x = this.#x;
    const [title, oldTitle, classes, [pid], dock, dialog, [parent], edges, size, origin] = await Promise.all([
      x.property(id, '_NET_WM_NAME'),
      x.property(id, 'WM_NAME'),
      x.property(id, 'WM_CLASS'),
      x.numbers(id, '_NET_WM_PID'),
      x.lists(id, '_NET_WM_WINDOW_TYPE', '_NET_WM_WINDOW_TYPE_DOCK'),
      x.lists(id, '_NET_WM_WINDOW_TYPE', '_NET_WM_WINDOW_TYPE_DIALOG'),
      x.numbers(id, 'WM_TRANSIENT_FOR'),
      x.numbers(id, '_NET_FRAME_EXTENTS'),
      x.askWindow<{ width: number; height: number }>((reply) => x.client.GetGeometry(id, reply)),
      x.askWindow<{ destX: number; destY: number }>((reply) =>
        x.client.TranslateCoordinates(id, x.root, 0, 0, reply),
      ),
    ]);
    if (!size || !origin) return undefined;
    const [left = 0, right = 0, top = 0, bottom = 0] = edges;
    return {
      id,
      title: title.length > 0 ? title.toString() : oldTitle.toString('latin1'),
      className: classes.toString().split('\0')[1] ?? '',
      ...(pid ? { pid } : {}),
      bounds: { x: origin.destX, y: origin.destY, width: size.width, height: size.height },
      frame: {
        x: origin.destX - left,
        y: origin.destY - top,
        width: size.width + left + right,
        height: size.height + top + bottom,
      },
      type: popup ? 'popup' : dock ? 'dock' : dialog || parent ? 'dialog' : 'normal',
    };
  }
}
