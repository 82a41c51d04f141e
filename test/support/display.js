import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder } from './files.js';

/** Debian's settings, with the one change that the manual asks for on an existing display. */
function openboxSettings() {
  const stock = readFileSync('/etc/xdg/openbox/rc.xml', 'utf8');
  const changed = stock.replace(
    '<keyboard>',
    '<keyboard><rebindOnMappingNotify>false</rebindOnMappingNotify>',
  );
  return join(folder({ 'rc.xml': changed }), 'rc.xml');
}

/** An X display of the test's own, as a user might have: Xvfb with Openbox. `env` leads clients to it. */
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
    startWindowManager: () =>
      once(start('openbox', '--config-file', openboxSettings(), '--startup', 'echo up').stdout, 'data'),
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
