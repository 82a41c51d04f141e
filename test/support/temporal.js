import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { startDeskhand } from './cli.js';
import { toolPath } from './tools.js';

const START_LIMIT_MS = 60_000;

/** A port on loopback at which nothing listens. */
export async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A real Temporal server on loopback, in memory, with no web page and no check for updates. */
export async function startTemporal() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const words = [
    [
      '--pdeathsig',
      'KILL',
      toolPath('temporal'),
      'server',
      'start-dev',
      '--ip',
      '127.0.0.1',
      '--port',
      String(port),
    ],
    ['--headless', '--disable-config-file', '--log-level', 'error'],
    ['--dynamic-config-value', 'frontend.enableServerVersionCheck=false'],
  ].flat();
  const env = { TEMPORAL_VERSION_CHECK_DISABLED: 'true' };
  const server = spawn('/usr/bin/setpriv', words, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(server, 'close');
  for (const deadline = Date.now() + START_LIMIT_MS; ; await sleep(100)) {
    const connection = Connection.lazy({ address });
    try {
      await connection.workflowService.describeTaskQueue({
        namespace: 'default',
        taskQueue: { name: 'any' },
      });
      return {
        address,
        process: server,
        client: new Client({ connection }),
        async close() {
          await connection.close();
          server.kill('SIGKILL');
          await ended;
        },
      };
    } catch (error) {
      await connection.close();
      if (server.exitCode !== null || Date.now() > deadline)
        throw new Error('Temporal did not start. Run "node scripts/set-up.js tests".', { cause: error });
    }
  }
}

/** A `deskhand worker` that has begun to take jobs. */
export async function startWorker(address, args = [], options = {}) {
  const child = startDeskhand(['worker', '--temporal', address, ...args], options);
  const said = [];
  const ended = once(child, 'close').then(([status]) => status);
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on(
      'line',
      (line) => said.push(line) && line.includes('taking jobs') && resolve(),
    );
    void ended.then(() => reject(new Error(`The worker ended: ${said.join('\n')}`)));
  });
  return {
    child,
    said,
    ended,
    end(signal = 'SIGKILL') {
      child.kill(signal);
      return ended;
    },
  };
}
