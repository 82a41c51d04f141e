import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { MAIN } from './cli.js';

/** `revision` pins the protocol's. `elicit` answers forms: without it the client says that it takes none. */
async function connect(transport, { revision, elicit } = {}) {
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: elicit ? { elicitation: {} } : {},
      ...(revision && { versionNegotiation: { mode: { pin: revision } } }),
    },
  );
  if (elicit) client.setRequestHandler('elicitation/create', ({ params }) => elicit(params));
  await client.connect(transport);
  return {
    client,
    stderr: transport.stderr,
    call: (name, input = {}, options) => client.callTool({ name, arguments: input }, options),
    async close() {
      await transport.terminateSession?.();
      await client.close();
    },
  };
}

/** The official client, on a `deskhand mcp` of its own. */
export function mcpOnStdio(args = [], options) {
  const command = {
    command: process.execPath,
    args: [MAIN, 'mcp', ...args],
    env: process.env,
    stderr: 'pipe',
  };
  return connect(new StdioClientTransport(command), options);
}

/** The official client, on a running `deskhand serve`. */
export function mcpOverHttp({ url, token }, options, query = '') {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp${query}`), { requestInit }), options);
}
