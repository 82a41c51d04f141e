import type { Socket } from 'node:net';
import { WATCHER } from './watch.ts';
import { WORLD } from './world.ts';

/** In characters. A string cannot be much longer. */
const LONGEST_MESSAGE = 400_000_000;

/** All that deskhand ever asks of the browser. None of it gives input or changes a page. */
type Method =
  | `Target.${'getTargets' | 'setAutoAttach'}`
  | 'Browser.getWindowForTarget'
  | 'DOMSnapshot.captureSnapshot'
  | `DOM.${'describeNode' | 'getBoxModel' | 'resolveNode'}`
  | `Page.${'enable' | 'getFrameTree' | 'createIsolatedWorld' | 'addScriptToEvaluateOnNewDocument'}`
  | `Performance.${'enable' | 'getMetrics'}`
  | `Runtime.${'callFunctionOn' | 'releaseObject'}`;

export interface TargetInfo {
  targetId: string;
  type: string;
  title: string;
  url: string;
  /** Only the tabs of a window have it. */
  embedderData?: { tabActive?: boolean };
}

interface Message {
  id?: number;
  result?: unknown;
  method?: string;
  sessionId?: string;
  params?: {
    sessionId?: string;
    targetInfo?: TargetInfo;
    frameId?: string;
    frame?: { id: string };
    navigationType?: string;
  };
}

/** A tab, its page, or a frame that runs in another process. */
export interface Session {
  readonly id: string;
  readonly targetId: string;
  readonly parent: string | undefined;
  /** It has crashed, or waits for its next document. Chromium holds questions back meanwhile. */
  away: boolean;
  /** Counts the documents that it and its frames have been given. */
  navigations: number;
  /** The nodes of those documents whose shadow trees are watched. */
  readonly watched: Set<number>;
  /** `undefined` if the browser refuses, or what was asked about has gone. It has no deadline of its own. */
  call<T>(method: Method, params?: object): Promise<T | undefined>;
}

/** One browser's DevTools protocol, in which each message is JSON ended by a NUL. It follows every tab and frame. */
export class Pipe {
  readonly #socket: Socket;
  readonly #waiting = new Map<number, { session: string | undefined; resolve(result: unknown): void }>();
  readonly #sessions = new Map<string, Session>();
  #sent = 0;

  constructor(socket: Socket) {
    this.#socket = socket;
    let partial = '';
    socket.setEncoding('utf8').on('data', (data: string) => {
      const [first = '', ...rest] = data.split('\0');
      const messages = [partial + first, ...rest];
      partial = messages.pop() ?? '';
      if (partial.length > LONGEST_MESSAGE) socket.destroy();
      try {
        for (const message of messages) this.#hear(JSON.parse(message) as Message);
      } catch {
        socket.destroy();
      }
    });
    socket.on('error', () => {});
    socket.on('close', () => {
      for (const id of this.#waiting.keys()) this.#answer(id, undefined);
    });
    this.#follow(['tab']);
  }

  call<T>(method: Method, params: object = {}, session?: string): Promise<T | undefined> {
    if (!this.#socket.writable) return Promise.resolve(undefined);
    const id = ++this.#sent;
    this.#socket.write(`${JSON.stringify({ id, method, params, sessionId: session })}\0`);
    return new Promise((resolve) => this.#waiting.set(id, { session, resolve }));
  }

  get running(): boolean {
    return this.#sessions.size > 0;
  }

  /** A frame's id is that of its target. */
  session(targetId: string): Session | undefined {
    return [...this.#sessions.values()].findLast((session) => session.targetId === targetId);
  }

  pageIn(tab: TargetInfo): Session | undefined {
    const parent = this.session(tab.targetId);
    return parent && [...this.#sessions.values()].findLast((session) => session.parent === parent.id);
  }

  /** A page's session, and those of all the frames in it that run in other processes. */
  sessionsFrom(page: Session): Session[] {
    const frames = [...this.#sessions.values()].filter(({ parent }) => parent === page.id);
    return [page, ...frames.flatMap((frame) => this.sessionsFrom(frame))];
  }

  #follow(types: string[], session?: string): void {
    const filter = types.map((type) => ({ type }));
    const params = { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter };
    void this.call('Target.setAutoAttach', params, session);
  }

  #answer(id: number, result: unknown): void {
    this.#waiting.get(id)?.resolve(result);
    this.#waiting.delete(id);
  }

  #hear({ id, result, method, sessionId, params = {} }: Message): void {
    if (id !== undefined) return this.#answer(id, result);
    if (method === 'Target.attachedToTarget' && params.sessionId && params.targetInfo)
      return this.#attached(params.sessionId, params.targetInfo, sessionId);
    if (method === 'Target.detachedFromTarget' && params.sessionId) return this.#detached(params.sessionId);

    const session = this.#sessions.get(sessionId ?? '');
    if (!session) return;
    if (method === 'Page.frameNavigated') {
      session.navigations++;
      session.watched.clear();
    }
    if (method === 'Inspector.targetCrashed') session.away = true;
    if ((params.frameId ?? params.frame?.id) !== session.targetId) return;
    if (method === 'Page.frameStartedNavigating' && !/sameDocument/i.test(params.navigationType ?? ''))
      session.away = true;
    if (method === 'Page.frameNavigated' || method === 'Page.frameStoppedLoading') session.away = false;
  }

  #attached(id: string, { targetId, type }: TargetInfo, parent: string | undefined): void {
    const call: Session['call'] = (method, params) => this.call(method, params, id);
    this.#sessions.set(id, { id, targetId, parent, away: false, navigations: 0, watched: new Set(), call });
    this.#follow([type === 'tab' ? 'page' : 'iframe'], id);
    if (type === 'tab') return;
    void call('Page.enable');
    void call('Performance.enable');
    void call('Page.addScriptToEvaluateOnNewDocument', {
      source: WATCHER,
      worldName: WORLD,
      runImmediately: true,
    });
  }

  #detached(id: string): void {
    this.#sessions.delete(id);
    for (const [call, { session }] of this.#waiting) if (session === id) this.#answer(call, undefined);
    for (const session of this.#sessions.values()) if (session.parent === id) this.#detached(session.id);
  }
}
