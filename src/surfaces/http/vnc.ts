import { randomUUID } from 'node:crypto';
import { STATUS_CODES, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { createWebSocketStream, WebSocketServer, type WebSocket } from 'ws';
import { UsageError } from '../../errors.ts';
import { NotFoundError } from '../../journal/read.ts';
import type { Board } from '../../service/board.ts';
import { bearerOf, type Access } from './access.ts';
import { failureOf } from './failures.ts';
import { checked, MOST_BODY_BYTES } from './route.ts';
import { viewerRequest } from './schemas.ts';

const PATH = /^\/v1\/desktops\/([^/?]+)\/vnc(\?.*)?$/;
/** A page cannot set a handshake's headers, and an address ends up in logs. So the token is a subprotocol. */
const TOKEN_PROTOCOL = /(?:^|,)\s*bearer\.([^\s,]+)/;
/** A laptop that sleeps closes nothing, and would keep its takeover. */
const PING_MS = 10_000;

type Upgrade = (request: IncomingMessage, socket: Duplex, head: Buffer) => void;

/** Answers WebSocket handshakes. The only socket is a desktop's VNC. */
export function vncUpgrades(board: Board, access: Access): Upgrade {
  const sockets = new WebSocketServer({
    noServer: true,
    clientTracking: false,
    maxPayload: MOST_BODY_BYTES,
    // The default would send the first one back, which may be the token.
    handleProtocols: (offered) => offered.has('binary') && 'binary',
  });
  return (request, socket, head) => {
    socket.on('error', () => socket.destroy());
    try {
      const { headers, url = '' } = request;
      access.requireOwnOrigin(headers);
      access.requireToken(
        bearerOf(headers) ?? TOKEN_PROTOCOL.exec(headers['sec-websocket-protocol'] ?? '')?.[1],
      );
      const [, id, query] = PATH.exec(url) ?? [];
      if (!id) throw new NotFoundError('The only WebSocket is /v1/desktops/ID/vnc.');
      const { station, viewers } = board.desk(id);
      const { viewer } = checked(viewerRequest, {
        viewer: new URLSearchParams(query).get('viewer') ?? randomUUID(),
      });
      if (!station.description.isolated)
        throw new UsageError('A display that already exists cannot be watched.');
      viewers.requireRoom(viewer);
      sockets.handleUpgrade(request, socket, head, (client) => {
        dropWhenSilent(client);
        viewers.connect(viewer, createWebSocketStream(client), station.vnc());
      });
    } catch (cause) {
      const { status, error } = failureOf(cause);
      const heading = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\ncontent-type: application/json`;
      socket.end(`${heading}\r\n\r\n${JSON.stringify({ error })}`, () => socket.destroy());
    }
  };
}

function dropWhenSilent(client: WebSocket): void {
  let heard = true;
  const timer = setInterval(() => {
    if (heard) client.ping();
    else client.terminate();
    heard = false;
  }, PING_MS).unref();
  for (const event of ['pong', 'message']) client.on(event, () => (heard = true));
  client.on('close', () => clearInterval(timer));
}
