import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { connect as connectTls } from 'node:tls';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { startProxy } from '../../src/sandbox/network/proxy.ts';
import { folder } from '../support/files.js';

export const ALLOW = { allow: true, exact: true };

/** A proxy with a scripted warden and resolver, and the ways in which an application talks to it. */
export async function startClient({ judge = () => ALLOW, env = {}, names = {} } = {}) {
  const path = join(folder(), 'proxy.sock');
  const [judged, failures, lookups] = [[], [], []];
  const proxy = await startProxy({
    socket: path,
    env,
    warden: {
      judge: async (asked) => (judged.push(asked), judge(asked)),
      failed: (_asked, reason) => failures.push(reason),
    },
    async resolve(host) {
      lookups.push(host);
      if (!names[host]) throw Object.assign(new Error('unknown'), { code: 'ENOTFOUND' });
      return names[host];
    },
  });
  onTestFinished(() => proxy.close());
  const dial = () => connect(path).on('error', () => {});

  async function tunnel(address, tls = {}) {
    const { protocol, hostname, port } = new URL(address);
    const socket = dial();
    socket.write(`CONNECT ${hostname}:${port || 443} HTTP/1.1\r\nHost: ${hostname}\r\n\r\n`);
    await once(socket, 'data');
    if (protocol === 'http:' || protocol === 'ws:') return socket;
    const secure = connectTls({ socket, host: hostname, ca: await proxy.certificate(), ...tls });
    await once(secure, 'secureConnect');
    return secure;
  }

  /** Resolves when the response begins. */
  async function begin(address, { body, socket, headers, ...options } = {}) {
    const url = new URL(address);
    socket ??= url.protocol === 'https:' ? await tunnel(address) : undefined;
    const outgoing = request({
      path: socket ? url.pathname + url.search : address,
      createConnection: () => socket ?? dial(),
      headers: { host: url.host, ...(body && { 'content-length': Buffer.byteLength(body) }), ...headers },
      ...options,
    });
    const [response] = await once(outgoing.on('error', () => {}).end(body), 'response');
    return response;
  }

  async function fetch(address, options) {
    const response = await begin(address, options);
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  }

  async function webSocket(address) {
    const socket = await tunnel(address);
    const client = new WebSocket(address, { createConnection: () => socket });
    const received = [];
    client.on('message', (data) => received.push(Buffer.from(data).toString()));
    await once(client, 'open');
    return Object.assign(client, { received });
  }

  return { proxy, judged, failures, lookups, dial, tunnel, begin, fetch, webSocket };
}
