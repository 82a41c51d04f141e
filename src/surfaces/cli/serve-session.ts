import { once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { BATCH_LIMITS } from '../../actions/parse.ts';
import { chooseModel } from '../../agent/models.ts';
import { UsageError } from '../../errors.ts';
import type { Approver } from '../../gate/ports.ts';
import { Board } from '../../service/board.ts';
import { Host } from '../../service/host.ts';
import type { Settings } from '../../tasks/options.ts';
import { readJson, type Exchange } from '../http/route.ts';
import { listen } from '../http/server.ts';
import { McpEndpoint } from '../mcp/endpoint.ts';
import { approverFor } from './desktop-flags.ts';
import { checkEarly } from './early-check.ts';
import { settingsOf } from './loop-flags.ts';
import { DEFAULT_PORT, type ServeFlags } from './serve.ts';

/** Serves until `signal` fires, then seals every journal. */
export async function serve(flags: ServeFlags, signal: AbortSignal): Promise<void> {
  const settings = checkedSettings(flags);
  const policy = await checkEarly(settings);
  const token = givenToken();
  const approver = await serverApprover(flags);
  const board = new Board();
  const limits = { desktops: flags.desktops, queue: flags.queue, idleMs: flags.idle * 1000 };
  const host = new Host(board, { settings, limits, approver });
  const endpoint = new McpEndpoint(
    { ...policy, secrets: settings.secrets ?? [] },
    async (elicit, workspace) => {
      const options = { ...settings, ...(workspace && { workspace }) };
      return (await host.open(options, 'mcp', flags.approve ? undefined : elicit)).driven;
    },
  );
  const mcp = async (exchange: Exchange): Promise<Response> => {
    const { raw } = exchange.req;
    return endpoint.handle(
      raw,
      raw.method === 'POST' ? await readJson(exchange, BATCH_LIMITS.bytes) : undefined,
    );
  };
  try {
    const on = (port: number): ReturnType<typeof listen> =>
      listen(
        { board, host, stop: (runId) => host.stop(runId) },
        { address: flags.host, port, names: flags.serverName, token, mcp },
      );
    const listening = await (flags.port === undefined ? on(DEFAULT_PORT).catch(() => on(0)) : on(flags.port));
    const { server, url, link } = listening;
    // A token that the operator chose stays out of the logs, which in a container are kept.
    console.log(
      flags.json
        ? JSON.stringify({ url, token: listening.token })
        : `Console:  ${token ? `${url}/#token=$DESKHAND_TOKEN` : link}\nAPI:      ${url}/openapi.json\nMCP:      ${url}/mcp`,
    );
    if (flags.host && !/^(127\.|localhost$|::1$)/.test(flags.host))
      console.error(
        'deskhand: this address is open to other machines, without TLS. Put a proxy with TLS in front.',
      );

    if (!signal.aborted) await once(signal, 'abort');
    server.close();
    await host.close();
    await endpoint.close();
    // The last entries and results are on their way to those who wait for them.
    await nextTurn();
    server.closeAllConnections();
  } finally {
    await host.close();
  }
}

function checkedSettings(flags: ServeFlags): Settings {
  if (flags.display) throw new UsageError('A server starts desktops of its own. Leave out --display.');
  const given = Object.entries({ ...settingsOf(flags), ceiling: flags.ceiling });
  const settings: Settings = Object.fromEntries(given.filter(([, value]) => value !== undefined));
  chooseModel(settings);
  return settings;
}

function givenToken(): string | undefined {
  const token = process.env['DESKHAND_TOKEN'] || undefined;
  if (token === undefined || /^[\w.~-]{16,}$/.test(token)) return token;
  throw new UsageError(
    'DESKHAND_TOKEN must be at least 16 letters, digits, "-" or "_". Try "openssl rand -hex 32".',
  );
}

/** Undefined where the questions wait for the console. */
async function serverApprover(flags: ServeFlags): Promise<Approver | undefined> {
  if (!flags.approve || flags.approve === 'console') return undefined;
  return (await approverFor(flags)) ?? (() => Promise.reject(new Error('the server has --approve deny.')));
}
