import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { WindowInfo } from '../../ports.ts';
import { likeness } from '../rects.ts';
import { Pipe, type Session, type TargetInfo } from './pipe.ts';

/** The browser and the window manager differ over a window's borders and shadow. */
const SAME_WINDOW = 0.5;

interface Placement {
  bounds: { left: number; top: number; width: number; height: number; windowState: string };
}

export interface Tab {
  pipe: Pipe;
  page: Session;
}

/** The desktop's own Chromium, however and however often it is started. It quits if this is closed. */
export class Browser {
  /** The accessibility bus that it is on. A Chromium on another bus is somebody else's. */
  readonly bus: string;
  readonly #pipes = new Map<Socket, Pipe>();
  readonly #server = createServer((socket) => {
    this.#pipes.set(socket, new Pipe(socket));
    socket.on('close', () => this.#pipes.delete(socket));
  });

  constructor(bus: string) {
    this.bus = bus;
  }

  /** The sandbox can have another user. The socket's folder is private. */
  async listen(path: string): Promise<void> {
    await once(this.#server.listen({ path, writableAll: true }), 'listening');
  }

  /** A window's tab at `url`, or else the one in front. All of them, where twins cannot be told apart. */
  async tabs(window: WindowInfo, url?: string): Promise<Tab[]> {
    // A second start only hands its address to the first, and never answers.
    const pipe = [...this.#pipes.values()].findLast((each) => each.running);
    const listed = await pipe?.call<{ targetInfos: TargetInfo[] }>('Target.getTargets', {
      filter: [{ type: 'tab' }],
    });
    if (!pipe || !listed) return [];
    const wanted = listed.targetInfos.filter((tab) =>
      url === undefined ? tab.embedderData?.tabActive : tab.embedderData && tab.url === url,
    );
    const placed = await Promise.all(
      wanted.map(async (tab) => {
        const { targetId } = tab;
        const at = (await pipe.call<Placement>('Browser.getWindowForTarget', { targetId }))?.bounds;
        const shown = at && at.windowState !== 'minimized';
        return { tab, fit: shown ? likeness({ ...at, x: at.left, y: at.top }, window.bounds) : 0 };
      }),
    );
    const here = placed.filter(({ fit }) => fit > SAME_WINDOW).map(({ tab }) => tab);
    const titled = here.filter(({ title }) => url === undefined && window.title === `${title} - Chromium`);
    return (titled.length > 0 ? titled : here).flatMap((tab) => {
      const page = pipe.pageIn(tab);
      return page ? [{ pipe, page }] : [];
    });
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#pipes.keys()) socket.destroy();
  }
}
