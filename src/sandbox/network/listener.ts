import { createServer, ServerResponse, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { TLSSocket, type SecureContext } from 'node:tls';
import { bareHost } from './addresses.ts';
import { explain } from './block-page.ts';
import type { Exchanges } from './exchange.ts';
import { HEADER_LIMIT } from './upstream.ts';

const TLS_HANDSHAKE = 0x16;

/**
 * Speaks the proxy protocol on each connection that it is given. A CONNECT opens nothing: the tunnel ends
 * here, and what comes through it is parsed as requests for the host that the CONNECT named.
 */
export function createListener(
  exchanges: Exchanges,
  contextFor: (host: string) => Promise<SecureContext>,
): (socket: Socket) => void {
  const origins = new WeakMap<Socket, string>();
  // Idle connections stay open: a browser repeats a POST whose connection is closed under it.
  const server = createServer({ maxHeaderSize: HEADER_LIMIT, keepAliveTimeout: 0 });

  function addressOf({ socket, url: target = '' }: IncomingMessage): URL | undefined {
    const origin = origins.get(socket);
    if (!(origin ? /^\// : /^https?:\/\//i).test(target)) return undefined;
    const url = URL.parse((origin ?? '') + target) ?? undefined;
    return url && Object.assign(url, { username: '', password: '', hash: '' });
  }

  function serve(url: URL | undefined, message: IncomingMessage, response: ServerResponse) {
    if (url) exchanges.carry(url, message, response).catch(() => response.destroy());
    else explain(response, 400, 'Only HTTP, HTTPS and WebSocket requests can leave this desktop.');
  }

  async function enter(socket: Socket, target: string, first: Buffer) {
    socket.pause().unshift(first);
    const secure = first[0] === TLS_HANDSHAKE;
    const url = new URL(`${secure ? 'https' : 'http'}://${target}`);
    const inner = secure
      ? new TLSSocket(socket, {
          isServer: true,
          secureContext: await contextFor(bareHost(url)),
          ALPNProtocols: ['http/1.1'],
        })
      : socket;
    origins.set(inner, url.origin);
    server.emit('connection', inner);
    inner.resume();
  }

  server.on('request', (message, response) => {
    const begin = () => serve(addressOf(message), message, response);
    // A pipelined request waits its turn: until then, nothing would tell it that the client has left.
    if (response.socket) begin();
    else response.once('socket', () => process.nextTick(begin));
  });

  server.on('upgrade', (message: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.on('error', () => {}).unshift(head);
    const response = new ServerResponse(message);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    response.once('finish', () => socket.destroySoon());
    const isWebSocket = message.method === 'GET' && message.headers.upgrade?.toLowerCase() === 'websocket';
    const url = isWebSocket ? addressOf(message) : undefined;
    if (url) url.protocol = url.protocol.replace('http', 'ws');
    serve(url, message, response);
  });

  server.on('connect', ({ url: target = '' }: IncomingMessage, socket: Socket, head: Buffer) => {
    socket.on('error', () => {});
    if (origins.has(socket) || !/^[^/\\?#@]+:\d+$/.test(target) || !URL.canParse(`http://${target}`)) {
      socket.end('HTTP/1.1 400 Bad Request\r\n\r\n');
      return;
    }
    socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
    const begin = (first: Buffer) => void enter(socket, target, first).catch(() => socket.destroy());
    if (head.length > 0) begin(head);
    else socket.once('data', begin);
  });

  return (socket) => {
    server.emit('connection', socket);
    socket.resume();
  };
}
