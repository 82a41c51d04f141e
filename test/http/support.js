import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createWebSocketStream, WebSocket } from 'ws';
import { folder } from '../support/files.js';
import { startServer } from '../support/server.js';

/** A server until the test ends. */
export async function serverFor(args, env) {
  const server = await startServer(args, { env });
  onTestFinished(() => server.close());
  return server;
}

/** A policy under which moving the pointer asks. It needs no application. */
export function askingPolicy() {
  const rules = 'version: 1\nrules:\n  - name: moves ask\n    effect: ask\n    action: move\n';
  return join(folder({ 'policy.yaml': rules }), 'policy.yaml');
}

export async function nextApproval(api) {
  await expect.poll(() => api.get('/v1/approvals')).not.toEqual([]);
  return (await api.get('/v1/approvals'))[0];
}

export const bytes = (...values) => Buffer.from(values.flat());
const [short, long] = [(n) => [(n >> 8) & 255, n & 255], (n) => [...short(n >> 16), ...short(n)]];

/** What a VNC viewer sends. */
export const rfb = {
  greeting: Buffer.from('RFB 003.008\n\x01\x01'),
  key: (keysym, down) => bytes(4, down, 0, 0, long(keysym)),
  pointer: (buttons, x, y) => bytes(5, buttons, short(x), short(y)),
  clipboard: (text, sign = 1) => bytes(6, 0, 0, 0, long(sign * text.length), [...Buffer.from(text)]),
  extendedKey: (keysym, code, down) => bytes(255, 0, short(down), long(keysym), long(code)),
  resize: (width, height) =>
    bytes(251, 0, short(width), short(height), 1, 0, long(0), long(0), short(width), short(height), long(0)),
  encodings: (...numbers) => bytes(2, 0, short(numbers.length), numbers.flatMap(long)),
  onePixel: bytes(3, 0, long(0), short(1), short(1)),
};

/** Connects to a desktop's VNC socket as the console does. */
export async function watch({ url, token }, desktop, viewer = randomUUID()) {
  const socket = new WebSocket(`${url}/v1/desktops/${desktop}/vnc?viewer=${viewer}`, [
    `bearer.${token}`,
    'binary',
  ]);
  const stream = createWebSocketStream(socket).on('error', () => {});
  const chunks = stream[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  async function read(length) {
    while (unread.length < length) unread = Buffer.concat([unread, (await chunks.next()).value]);
    const data = unread.subarray(0, length);
    unread = unread.subarray(length);
    return data;
  }
  await read(12);
  stream.write(rfb.greeting);
  const init = (await read(6 + 24)).subarray(6);
  await read(init.readUInt32BE(20));
  return {
    viewer,
    socket,
    size: [init.readUInt16BE(0), init.readUInt16BE(2)],
    /** Resolves once the VNC server has dealt with whichever of these reached it. */
    async send(...messages) {
      stream.write(Buffer.concat([...messages, rfb.onePixel]));
      for (let rectangles = (await read(4)).readUInt16BE(2); rectangles > 0; rectangles--) {
        const head = await read(12);
        await read(4 * head.readUInt16BE(4) * head.readUInt16BE(6));
      }
    },
  };
}
