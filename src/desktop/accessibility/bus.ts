import { createRequire } from 'node:module';
import { connect } from 'node:net';
import type { EventEmitter } from 'node:events';

/** The bus or an application gave no answer, so what was asked stays unknown. */
export class Unanswered extends Error {
  override name = 'Unanswered';
}

export interface Call {
  destination: string;
  path: string;
  interface: string;
  member: string;
  signature?: string;
  body?: unknown[];
}

export interface Signal {
  sender: string;
  path: string;
  member: string;
  body?: unknown[];
}

export interface Bus {
  readonly socket: string;
  /** The reply's first value, or all of them if there are several. `undefined`: no such object or method. */
  call<T>(call: Call): Promise<T | undefined>;
  close(): void;
}

/** The library's own declarations leave `createClient` out. */
interface Library {
  createClient(options: object): {
    connection: EventEmitter;
    invoke(call: Call, done: (error: { name: string } | null, ...values: unknown[]) => void): void;
  };
  messageType: { signal: number };
}

/** Errors that come from the bus itself and say nothing of the object. */
const NO_ANSWER = /\.(NoReply|LimitsExceeded|NoMemory|Timeout|TimedOut|AccessDenied)$|^Error$/;

export function busLibrary(): Library {
  return createRequire(import.meta.url)('@homebridge/dbus-native') as Library;
}

/** Connects once and never again: the socket's folder is writable from inside the sandbox. */
export function connectBus(socket: string, onSignal: (signal: Signal) => void): Bus {
  const stream = connect(socket);
  const dbus = busLibrary();
  const client = dbus.createClient({ stream, authMethods: ['EXTERNAL', 'ANONYMOUS'] });
  const waiting = new Set<(error: Error) => void>();
  const closed = () => new Unanswered('The accessibility bus is closed.');

  client.connection.on('error', () => stream.destroy());
  client.connection.on('message', (message: Signal & { type: number }) => {
    if (message.type === dbus.messageType.signal) onSignal(message);
  });
  stream.on('close', () => {
    for (const reject of waiting) reject(closed());
    waiting.clear();
  });

  return {
    socket,
    call: <T>(call: Call) =>
      new Promise<T | undefined>((resolve, reject) => {
        if (!stream.writable || stream.readableEnded) return reject(closed());
        // Calls made together leave in one write.
        if (!stream.writableCorked) {
          stream.cork();
          process.nextTick(() => stream.uncork());
        }
        waiting.add(reject);
        client.invoke(call, (error, ...values) => {
          waiting.delete(reject);
          if (!error) resolve((values.length > 1 ? values : values[0]) as T);
          else if (NO_ANSWER.test(error.name)) reject(new Unanswered(error.name));
          else resolve(undefined);
        });
      }),
    close: () => stream.destroy(),
  };
}
