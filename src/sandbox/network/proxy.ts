import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import type { Authority } from './authority.ts';
import type { Environment } from './company.ts';
import type { Proxy, Warden } from './ports.ts';
import { recent } from './recent.ts';
import type { Resolver } from './route.ts';

const CONNECTION_LIMIT = 512;

export interface ProxyOptions {
  /** The path of the Unix socket to listen on. */
  socket: string;
  warden: Warden;
  /** Where a company's proxy and CAs are named. Default: this process's environment. */
  env?: Environment;
  /** Default: the system's resolver. */
  resolve?: Resolver;
}

/** Only listens. Most desktops never use the network, so the rest is loaded when it is first needed. */
export async function startProxy(options: ProxyOptions): Promise<Proxy> {
  let created: Promise<Authority> | undefined;
  const authority = () => (created ??= import('./authority.ts').then((module) => module.createAuthority()));

  let loading: ReturnType<typeof load> | undefined;
  let busy = () => false;
  async function load() {
    const [{ createExchanges }, { createListener }, { createUpstream }] = await Promise.all([
      import('./exchange.ts'),
      import('./listener.ts'),
      import('./upstream.ts'),
    ]);
    const upstream = createUpstream(options.env ?? process.env, options.resolve);
    const exchanges = createExchanges(options.warden, upstream);
    busy = () => exchanges.busy();
    const issue = async (host: string) => (await authority()).issue(host);
    return {
      upstream,
      accept: createListener(exchanges, recent(issue, { size: 500, lifetimeMs: 86_400_000 })),
    };
  }

  const sockets = new Set<Socket>();
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).once('close', () => sockets.delete(socket));
    (loading ??= load())
      .then(({ accept }) => socket.destroyed || accept(socket))
      .catch(() => socket.destroy());
  });
  server.maxConnections = CONNECTION_LIMIT;
  await once(server.listen(options.socket), 'listening');

  return {
    certificate: async () => (await authority()).certificate,
    busy: () => busy(),
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const socket of sockets) socket.destroy();
      (await loading)?.upstream.close();
      await closed;
    },
  };
}
