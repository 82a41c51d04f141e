import { startDesktop } from '../../dist/surfaces/sdk/index.js';
import { deskhand, startExec } from '../../test/support/cli.js';
import { mcpOnStdio, mcpOverHttp } from '../../test/support/mcp.js';
import { startServer } from '../../test/support/server.js';

const flagsOf = (options) =>
  Object.entries(options).flatMap(([name, value]) =>
    name === 'size'
      ? ['--size', `${value.width}x${value.height}`]
      : name === 'tools'
        ? ['--tools', value.join(',')]
        : [value].flat().flatMap((one) => [`--${name}`, one]),
  );

function check(results) {
  const failed = results.find((result) => result.is_error || result.isError);
  if (failed) throw new Error(`A step failed: ${JSON.stringify(failed.content).slice(0, 500)}`);
}

const throughMcp = (mcp) => async (blocks) =>
  check([await mcp.call('batch', { calls: blocks.map(({ name, input }) => ({ name, input })) })]);

/** Each starts a desktop with the library's options, and gives `{batch, close}`. `batch` throws if a step fails. */
export const SURFACES = {
  exec: (options) => {
    const exec = startExec(flagsOf(options));
    return { batch: async (blocks) => check(await exec.batch(...blocks)), close: () => exec.end() };
  },
  HTTP: async (options) => {
    const server = await startServer(flagsOf(options));
    const { id } = await server.post('/v1/desktops');
    const batch = async (blocks) => check(await server.post(`/v1/desktops/${id}/batches`, blocks));
    return { batch, close: server.close };
  },
  'MCP on stdio': async (options) => {
    const mcp = await mcpOnStdio(flagsOf(options));
    return { batch: throughMcp(mcp), close: () => mcp.close() };
  },
  'MCP over HTTP': async (options) => {
    const server = await startServer(flagsOf(options));
    const mcp = await mcpOverHttp(server);
    return { batch: throughMcp(mcp), close: () => mcp.close().then(server.close) };
  },
  'the library': async (options) => {
    const desktop = await startDesktop(options);
    return {
      batch: async (blocks) => check((await desktop.batch(blocks)).results),
      close: () => desktop.close(),
    };
  },
};

/** Runs the command to its end, and throws unless it exits with `expected`. Gives what it printed. */
export async function command(args, { expected = 0, ...options } = {}) {
  const { status, stdout, stderr } = await deskhand(args, options);
  if (status !== expected) throw new Error(`deskhand ${args.join(' ')} exited with ${status}: ${stderr}`);
  return stdout + stderr;
}
