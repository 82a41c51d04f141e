import { Agent, request, type ClientRequestArgs, type IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import type { SecureContext } from 'node:tls';
import { codeOf } from '../../errors.ts';
import { loadTrust, proxyCredentials, type Environment } from './company.ts';
import { dial, isRelayed } from './dial.ts';
import type { Headers } from './headers.ts';
import { DESKTOP_HEADER } from './marker.ts';
import type { ProxyRequest } from './ports.ts';
import { createRouter, type Resolver, type Route } from './route.ts';

const ANSWER_DEADLINE_MS = 600_000;
export const HEADER_LIMIT = 256 * 1024;

export interface Reply {
  response: IncomingMessage;
  /** The connection, where the server switched it to WebSocket. */
  socket?: Duplex;
}

export interface Upstream {
  /** Carries an allowed request to its server. Resolves when the answer begins. */
  send(request: ProxyRequest, headers: Headers, exact: boolean): Promise<Reply>;
  close(): void;
}

type Routed = ClientRequestArgs & { route: Route; open(): Promise<Duplex> };

class RouteAgent extends Agent {
  // A kept connection serves only requests for which its own address passed the check.
  override getName(options?: ClientRequestArgs): string {
    const { url, addresses, via } = (options as Routed).route;
    return [url.origin, via?.origin, ...addresses].join(' ');
  }

  override createConnection(options: ClientRequestArgs, done: (error: Error | null, socket: Duplex) => void) {
    (options as Routed).open().then((socket) => done(null, socket), done as (error: Error) => void);
    return undefined;
  }
}

export function createUpstream(env: Environment, resolve?: Resolver): Upstream {
  const routeTo = createRouter(env, resolve);
  const kept = new RouteAgent({ keepAlive: true, maxFreeSockets: 16, timeout: 60_000 });
  const single = new RouteAgent();
  let trusted: Promise<SecureContext> | undefined;
  const trust = () => (trusted ??= loadTrust(env));

  function attempt(asked: ProxyRequest, headers: Headers, route: Route): Promise<Reply> {
    const { method, url, body, signal } = asked;
    signal.throwIfAborted();
    // A kept connection may have died unseen. A read is then tried again, but a send must never be
    // repeated, so it gets a new connection.
    const reads = body.length === 0 && (method === 'GET' || method === 'HEAD');
    const options: Routed = {
      route,
      open: () => dial(route, trust, signal),
      agent: reads && url.protocol.startsWith('http') ? kept : single,
      method,
      path: isRelayed(route) ? url.href : url.href.slice(url.origin.length),
      headers: {
        ...headers,
        ...(route.near ? { [DESKTOP_HEADER]: '1' } : {}),
        ...(route.via && isRelayed(route) ? proxyCredentials(route.via) : {}),
      },
      maxHeaderSize: HEADER_LIMIT,
      signal,
    };
    return new Promise((settle, reject) => {
      const outgoing = request(options);
      const late = () => outgoing.destroy(new Error(`no answer came in ${ANSWER_DEADLINE_MS / 1000} s`));
      const timer = setTimeout(late, ANSWER_DEADLINE_MS);
      let answered = false;
      const answer = (reply: Reply) => {
        answered = true;
        clearTimeout(timer);
        settle(reply);
      };
      outgoing.on('response', (response) => answer({ response }));
      outgoing.on('upgrade', (response, socket, head) => {
        socket.on('error', () => {}).unshift(head);
        answer({ response, socket });
      });
      outgoing.on('error', (error) => {
        clearTimeout(timer);
        const stale = outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? '');
        if (stale && !answered && !signal.aborted) settle(attempt(asked, headers, route));
        else reject(error);
      });
      outgoing.end(body);
    });
  }

  return {
    send: async (asked, headers, exact) => attempt(asked, headers, await routeTo(asked.url, exact)),
    close() {
      kept.destroy();
      single.destroy();
    },
  };
}
