import type { EventEmitter } from 'node:events';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';

// The part of the `x11` package that deskhand uses. It ships no types of its own.

/** Returning true tells the package that an error has been dealt with. */
export type Reply<T> = (error: Error | null | undefined, value: T) => boolean;

export interface XEvent {
  name?: string;
  wid?: number;
  atom?: number;
  message_type?: number;
  data?: number[];
  area?: { x: number; y: number; w: number; h: number };
}

export interface XDisplay {
  client: XClient;
  min_keycode: number;
  max_keycode: number;
  screen: { root: number; pixel_width: number; pixel_height: number; root_depth: number }[];
}

// prettier-ignore
export interface XClient extends EventEmitter {
  stream?: Socket;
  atoms: Record<string, number>;
  screenNum: string | number;
  AllocID(): number;
  require<K extends keyof Extensions>(name: K, reply: Reply<Extensions[K]>): void;
  InternAtom(onlyIfExists: boolean, name: string, reply: Reply<number>): void;
  GetInputFocus(reply: Reply<{ focus: number }>): void;
  GetProperty(remove: 0, window: number, name: number, type: 0, offset: 0, words: number, reply: Reply<{ data: Buffer }>): void;
  GetGeometry(window: number, reply: Reply<{ width: number; height: number }>): void;
  GetWindowAttributes(window: number, reply: Reply<{ mapState: number; klass: number; overrideRedirect: number }>): void;
  TranslateCoordinates(from: number, to: number, x: number, y: number, reply: Reply<{ destX: number; destY: number }>): void;
  QueryTree(window: number, reply: Reply<{ parent: number; children: number[] }>): void;
  QueryPointer(window: number, reply: Reply<{ rootX: number; rootY: number; keyMask: number; child: number }>): void;
  GetImage(format: 2, window: number, x: number, y: number, width: number, height: number, planes: number, reply: Reply<{ data: Buffer }>): void;
  GetKeyboardMapping(first: number, count: number, reply: Reply<number[][]>): void;
  GetModifierMapping(reply: Reply<number[][]>): void;
  ChangeKeyboardMapping(first: number, perKey: number, keysyms: number[]): void;
  CreateWindow(id: number, parent: number, x: number, y: number, width: number, height: number, border: 0, depth: 0, kind: 0, visual: 0, values: { eventMask: number }): void;
  ChangeWindowAttributes(window: number, values: { eventMask?: number; backgroundPixel?: number }): void;
  ClearArea(window: number, x: 0, y: 0, width: 0, height: 0, exposures: 0): void;
  SendEvent(to: number, propagate: 0, eventMask: 0, event: Buffer): void;
  SendClientMessage(to: number, window: number, type: number, format: 32, data: number[], eventMask?: number): void;
}

// prettier-ignore
export interface Segment {
  buffer: Buffer;
  getImage(window: number, x: number, y: number, width: number, height: number, planes: number, format: 2, offset: 0, reply: Reply<unknown>): void;
  detach(): void;
}

// prettier-ignore
export interface Extensions {
  xtest: { FakeInput(type: number, detail: number, delay: number, root: number, x: number, y: number): void };
  damage: { Create(id: number, window: number, level: number): void; Subtract(id: number, repair: 0, parts: 0): void };
  shm: {
    provider: { create(bytes: number): unknown; destroy(memory: unknown): void };
    createSegment(bytes: number, reply: Reply<Segment>): void;
  };
  res: { QueryClientIds(specs: { client: number; mask: number }[], reply: Reply<{ value: number[] }[]>): void };
  xkb: {
    UseCoreKbd: number;
    GetState(device: number, reply: Reply<{ lockedMods: number; lockedGroup: number }>): void;
    LatchLockState(device: number, affect: number, locks: number, lockGroup: boolean, group: number, affectLatches: 0, latches: 0, latchGroup: false, latched: 0): void;
  };
}

export const EVENT_MASK = { structure: 0x20000, substructure: 0x80000, property: 0x400000 } as const;

const require = createRequire(import.meta.url);

export function createClient(
  target: { display: string } | { socket: string },
  reply: (error: Error | undefined, display: XDisplay) => void,
): XClient {
  const x11 = require('x11') as { createClient(options: object, done: typeof reply): XClient };
  const options = { bufferRequests: true, disableBigRequests: true };
  if ('display' in target) return x11.createClient({ ...options, display: target.display }, reply);
  // The package passes descriptors, which shared memory needs, only on a socket that it opened itself.
  const { connect } = require('x11/lib/fdpass.js') as { connect(this: void, path: string): Socket };
  const stream = connect(target.socket);
  Object.assign(stream, { connecting: true });
  stream.prependOnceListener('connect', () => Object.assign(stream, { connecting: false }));
  return Object.assign(x11.createClient({ ...options, display: ':0', stream }, reply), {
    _isLocalSocket: true,
  });
}
