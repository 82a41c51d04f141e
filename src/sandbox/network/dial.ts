import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { connect as connectTls, type SecureContext } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { bareHost } from './addresses.ts';
import { isSecure, portOf, proxyCredentials } from './company.ts';
import type { Route } from './route.ts';

const CONNECT_DEADLINE_MS = 30_000;

/** A company's proxy takes plain HTTP as whole requests, and everything else through a tunnel. */
export const isRelayed = ({ url, via }: Route): boolean => via !== undefined && url.protocol === 'http:';

/** A connection along `route`. With TLS, it is handed over only once the certificate is verified. */
export async function dial(
  route: Route,
  trust: () => Promise<SecureContext>,
  abandoned: AbortSignal,
): Promise<Socket> {
  const { url, via, addresses } = route;
  const deadline = AbortSignal.timeout(CONNECT_DEADLINE_MS);
  const signal = AbortSignal.any([abandoned, deadline]);
  const lookup: LookupFunction = (_host, _options, answer) => {
    const checked = addresses.map((address) => ({ address, family: isIP(address) }));
    process.nextTick(answer, null, checked);
  };
  const first = via ?? url;
  const socket = connect({
    host: bareHost(first),
    port: portOf(first),
    noDelay: true,
    autoSelectFamily: true,
    // Node gives an address up for good after 250 ms, which is too soon for a distant server.
    autoSelectFamilyAttemptTimeout: 2000,
    ...(via ? {} : { lookup }),
  });
  try {
    await once(socket, 'connect', { signal });
    const secured = async (plain: Socket, peer: URL) =>
      isSecure(peer) ? handshake(plain, bareHost(peer), await trust(), signal) : plain;
    // A reset between two steps is reported by the next step.
    socket.on('error', () => {});
    const hop = await secured(socket, first);
    return !via || isRelayed(route) ? hop : await secured(await tunnel(hop, via, url, signal), url);
  } catch (error) {
    socket.destroy();
    if (!deadline.aborted) throw error;
    throw new Error(`no connection was made in ${CONNECT_DEADLINE_MS / 1000} s`, { cause: error });
  }
}

async function handshake(socket: Socket, host: string, secureContext: SecureContext, signal: AbortSignal) {
  const secure = connectTls({
    socket,
    host,
    ...(isIP(host) ? {} : { servername: host }),
    secureContext,
    // Stated, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn it off.
    rejectUnauthorized: true,
    ALPNProtocols: ['http/1.1'],
  });
  secure.on('error', () => {});
  try {
    await once(secure, 'secureConnect', { signal });
    return secure;
  } catch (error) {
    if (!secure.authorizationError) throw error;
    throw new Error(`the certificate of ${host} is not trusted (${messageOf(error)})`, { cause: error });
  }
}

async function tunnel(socket: Socket, via: URL, url: URL, signal: AbortSignal): Promise<Socket> {
  const target = `${url.hostname}:${portOf(url)}`;
  const asking = request({
    method: 'CONNECT',
    path: target,
    headers: { host: target, connection: 'keep-alive', ...proxyCredentials(via) },
    createConnection: () => socket,
  }).end();
  asking.on('error', () => {});
  const [{ statusCode }] = (await once(asking, 'connect', { signal })) as [IncomingMessage];
  if (statusCode !== 200) throw new Error(`the company's proxy answered with status ${statusCode}`);
  return socket;
}
