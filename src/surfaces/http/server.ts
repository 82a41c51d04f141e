import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { isIPv6, type AddressInfo } from 'node:net';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { codeOf, messageOf, UsageError } from '../../errors.ts';
import { NotFoundError } from '../../journal/read.ts';
import { VERSION } from '../version.ts';
import { Access, bearerOf } from './access.ts';
import { failureOf } from './failures.ts';
import { openApiOf } from './openapi.ts';
import { HEADERS, pageFile } from './page.ts';
import { answer, type Backend, type Exchange } from './route.ts';
import { DESKTOP_ROUTES } from './routes/desktops.ts';
import { RECORD_ROUTES } from './routes/records.ts';
import { RUN_ROUTES } from './routes/runs.ts';
import { SERVER_ROUTES } from './routes/server.ts';
import { vncUpgrades } from './vnc.ts';

const ROUTES = [...RUN_ROUTES, ...RECORD_ROUTES, ...DESKTOP_ROUTES, ...SERVER_ROUTES];
const API_PATH = /^\/(v1|mcp)(\/|$)/;
const RETRY_SECONDS = '5';

export interface ServerOptions {
  /** Default: loopback. */
  address?: string;
  /** Default: any that is free. */
  port?: number;
  /** Host names to answer to, beside `localhost` and addresses. */
  names?: string[];
  /** Default: a new random one. */
  token?: string;
  /** Answers at /mcp. */
  mcp?: (exchange: Exchange) => Promise<Response>;
}

export interface Listening {
  server: Server;
  /** A bare origin. */
  url: string;
  token: string;
  /** Opens the console. The token is in the fragment, which a browser sends to nobody. */
  link: string;
}

function appOf(backend: Backend, access: Access, { mcp }: ServerOptions): Hono<{ Bindings: HttpBindings }> {
  const app = new Hono<{ Bindings: HttpBindings }>();
  app.use(async ({ env: { incoming, outgoing } }, next) => {
    for (const [name, value] of Object.entries(HEADERS)) outgoing.setHeader(name, value);
    access.requireOwnOrigin(incoming.headers);
    await next();
  });
  app.get('/openapi.json', (exchange) => exchange.json(openApiOf(ROUTES, VERSION)));
  app.get('*', ({ req }, next) => (API_PATH.test(req.path) ? next() : pageFile(req.path)));

  // Whatever is added below this needs the token.
  app.use(async ({ env }, next) => {
    access.requireToken(bearerOf(env.incoming.headers));
    await next();
  });
  for (const route of ROUTES)
    app.on(route.method, route.path, (exchange) => answer(route, exchange, backend));
  if (mcp) app.all('/mcp', mcp);
  app.all('*', () => {
    throw new NotFoundError('There is no such route. /openapi.json lists them.');
  });
  return app.onError((cause, exchange) => {
    const { status, error } = failureOf(cause);
    if (status === 401) exchange.header('www-authenticate', 'Bearer');
    if (status === 429) exchange.header('retry-after', RETRY_SECONDS);
    return exchange.json({ error }, status);
  });
}

export async function listen(backend: Backend, options: ServerOptions = {}): Promise<Listening> {
  const {
    address = '127.0.0.1',
    port = 0,
    names = [],
    token = randomBytes(32).toString('base64url'),
  } = options;
  const access = new Access(token, [address, ...names]);
  // The model's client shares this process, and needs the real Request and Response.
  const listener = getRequestListener(appOf(backend, access, options).fetch, {
    overrideGlobalObjects: false,
  });
  const server = createServer((request, response) => void listener(request, response));
  server.on('upgrade', vncUpgrades(backend.board, access));
  try {
    await once(server.listen(port, address), 'listening');
  } catch (error) {
    const cause =
      codeOf(error) === 'EADDRINUSE' ? 'It is in use. Choose another with --port.' : messageOf(error);
    throw new UsageError(`Cannot listen on port ${port} of ${address}. ${cause}`);
  }
  const name =
    address === '0.0.0.0' || address === '::' ? '127.0.0.1' : isIPv6(address) ? `[${address}]` : address;
  const url = `http://${name}:${(server.address() as AddressInfo).port}`;
  return { server, url, token, link: `${url}/#token=${token}` };
}
