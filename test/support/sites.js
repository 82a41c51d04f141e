import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { createAuthority } from '../../src/sandbox/network/authority.ts';
import { folder } from './files.js';

/** A CA for test sites. `file` is for NODE_EXTRA_CA_CERTS. */
export async function companyCa() {
  const authority = await createAuthority();
  return { ...authority, file: join(folder({ 'ca.pem': authority.certificate }), 'ca.pem') };
}

/**
 * A loopback site for one test, which remembers every connection, request and WebSocket message.
 * `routes` maps a path to HTML, or to `(request, response)`, which may return HTML. With `ca` it serves HTTPS.
 */
export async function startSite(routes = {}, { ca, name = 'localhost', certifiedAs = name } = {}) {
  const site = { connections: 0, requests: [], messages: [] };
  const remember = ({ method, url, headers, socket }, body = '') =>
    site.requests.push({ method, url, headers, body, servername: socket.servername });

  const http = createHttpServer(async (request, response) => {
    request.body = (await buffer(request).catch(() => '')).toString();
    remember(request, request.body);
    const route = routes[request.url.split('?')[0]] ?? routes['*'] ?? '<title>Done</title>ok';
    const html = typeof route === 'function' ? await route(request, response) : route;
    if (typeof html === 'string') response.setHeader('content-type', 'text/html; charset=utf-8').end(html);
  });
  new WebSocketServer({ server: http }).on('connection', (socket, request) => {
    remember(request);
    socket.on('error', () => {}).send('welcome');
    socket.on('message', (data) => {
      const message = Buffer.from(data).toString();
      site.messages.push(message);
      socket.send(`echo ${message}`);
    });
  });

  const secureContext = await ca?.issue(certifiedAs);
  const sockets = [];
  const server = createServer((socket) => {
    site.connections++;
    sockets.push(socket);
    http.emit('connection', ca ? new TLSSocket(socket, { isServer: true, secureContext }) : socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(close);

  const { port } = server.address();
  return Object.assign(site, {
    port,
    host: `${name}:${port}`,
    url: `${ca ? 'https' : 'http'}://${name}:${port}`,
    sends: () => site.requests.filter(({ method, body }) => method !== 'GET' || body),
    close,
  });
}

export const redirect =
  (location, status = 302) =>
  (_request, response) =>
    void response.writeHead(status, { location }).end();
