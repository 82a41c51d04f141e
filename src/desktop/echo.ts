import type { Connection } from './connection.ts';
import type { XEvent } from './x11.ts';

/** Questions that an X client answers in turn, so that its answer proves it has read every earlier event. */
export class Echo {
  readonly #x: Connection;
  #serial = 0;

  constructor(x: Connection) {
    this.#x = x;
  }

  /** `unsupported` is a window that takes no pings. One that closes meanwhile has `answered`. */
  async application(
    window: number,
    limitMs: number,
    signal: AbortSignal,
  ): Promise<'answered' | 'silent' | 'unsupported'> {
    const x = this.#x;
    const [supported, protocols, ping] = await Promise.all([
      x.lists(window, 'WM_PROTOCOLS', '_NET_WM_PING'),
      x.atom('WM_PROTOCOLS'),
      x.atom('_NET_WM_PING'),
    ]);
    if (!supported) return 'unsupported';
    const serial = ++this.#serial;
    x.client.SendClientMessage(window, window, protocols, 32, [ping, serial, window], 0);
    const answered = await this.#await(
      ({ data }) => data?.[0] === ping && data[1] === serial,
      limitMs,
      signal,
      async () => (await x.property(window, 'WM_PROTOCOLS')).length === 0,
    );
    return answered ? 'answered' : 'silent';
  }

  /** Waits until the window manager has shown and focused whatever it was asked to. False if it is late. */
  async windowManager(limitMs: number, signal: AbortSignal): Promise<boolean> {
    const x = this.#x;
    const [supported, request, extents] = await Promise.all([
      x.lists(x.root, '_NET_SUPPORTED', '_NET_REQUEST_FRAME_EXTENTS'),
      x.atom('_NET_REQUEST_FRAME_EXTENTS'),
      x.atom('_NET_FRAME_EXTENTS'),
    ]);
    if (!supported) return true;
    x.client.SendClientMessage(x.root, x.probe, request, 32, []);
    // Openbox sets three other properties first. Were those answers too, they would answer the next questions.
    const answer = ({ wid, atom }: XEvent): boolean => wid === x.probe && atom === extents;
    return this.#await(answer, limitMs, signal, () => x.sync().then(() => false));
  }

  /** `moot` is asked now and then whether an answer can still come. */
  async #await(
    isAnswer: (event: XEvent) => boolean,
    limitMs: number,
    signal: AbortSignal,
    moot: () => Promise<boolean>,
  ): Promise<boolean> {
    const deadline = performance.now() + limitMs;
    let answered = false;
    let wake = (): void => {};
    const stop = this.#x.listen((event) => {
      answered ||= isAnswer(event);
      if (answered) wake();
    });
    try {
      while (performance.now() < deadline) {
        signal.throwIfAborted();
        let timer: NodeJS.Timeout | undefined;
        await new Promise<void>((resolve) => (timer = setTimeout((wake = resolve), 20)));
        clearTimeout(timer);
        if (answered || (await moot()) || answered) return true;
      }
      return false;
    } finally {
      stop();
    }
  }
}
