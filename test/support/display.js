import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { Connection } from '../../src/desktop/connection.ts';
import { Echo } from '../../src/desktop/echo.ts';

/** An X display of the test's own, as a user might have: Xvfb with Openbox at its stock settings. `env` leads clients to it. */
export async function startDisplay(serverFlags = []) {
  const server = spawn(
    'Xvfb',
    ['-displayfd', '3', '-screen', '0', '1024x700x24', '-nolisten', 'tcp', '-noreset', ...serverFlags],
    {
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    },
  );
  const name = `:${String(await once(server.stdio[3], 'data')).trim()}`;
  const env = {
    PATH: process.env.PATH,
    HOME: process.env.DESKHAND_TEST_SCRATCH,
    LANG: 'C.UTF-8',
    DISPLAY: name,
  };
  const children = [server];
  function start(program, ...args) {
    const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'ignore'] });
    children.push(child);
    return child;
  }
  return {
    name,
    server,
    start,
    async startWindowManager() {
      await once(start('openbox', '--startup', 'echo up').stdout, 'data');
      // Openbox says that before it is ready, and leaves a request that comes meanwhile lying until the next one.
      const x = await Connection.open({ display: name });
      const echo = new Echo(x);
      while (!(await echo.windowManager(100, new AbortController().signal)));
      x.close();
    },
    output: (program, ...args) =>
      execFileSync(program, args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'] }),
    async close() {
      for (const child of children.toReversed()) {
        if (child.exitCode === null && child.signalCode === null && child.kill()) await once(child, 'exit');
      }
    },
  };
}

/** Starts xev, a plain X client, and collects what it receives. */
export async function startPlainClient(display) {
  let printed = '';
  const xev = display.start('stdbuf', '-oL', 'xev', '-geometry', '600x400');
  xev.stdout.setEncoding('latin1').on('data', (data) => (printed += data));
  while (!printed.includes('FocusIn')) await once(xev.stdout, 'data');
  const events = (type) => printed.split('\n\n').filter((event) => event.trimStart().startsWith(type));
  return {
    events,
    text: () =>
      Buffer.from(
        events('KeyPress')
          .map(
            (event) =>
              /XmbLookupString gives \d+ bytes: \(([\da-f ]+)\)/.exec(event)?.[1].replaceAll(' ', '') ?? '',
          )
          .join(''),
        'hex',
      ).toString(),
  };
}
