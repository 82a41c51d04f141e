import { chmodSync, existsSync, linkSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '../desktop/connection.ts';
import { EnvironmentError, messageOf } from '../errors.ts';
import type { LauncherOptions } from '../sandbox/applications/launcher.ts';
import { BACKGROUND } from '../sandbox/look.ts';
import type { Scratch } from '../sandbox/scratch.ts';
import type { Screen } from '../sandbox/screen.ts';

const PANEL_LIMIT_MS = 60_000;

/** An X display: how the applications' sandbox reaches it, and how deskhand does. */
export interface Display {
  access: LauncherOptions['display'];
  connect(): Promise<Connection>;
}

export function ownDisplay(screen: Screen, scratch: Scratch): Display {
  const sockets = scratch.folder('x');
  return {
    access: { mounts: { '/tmp/.X11-unix': { path: sockets } }, env: { DISPLAY: ':0' } },
    async connect() {
      await screen.listening;
      // A second name for the X socket alone. The VNC socket beside it is not for the applications.
      linkSync(screen.xSocket, join(sockets, 'X0'));
      chmodSync(screen.xSocket, 0o777);
      const x = await Connection.open({ socket: screen.xSocket });
      x.client.ChangeWindowAttributes(x.root, { backgroundPixel: BACKGROUND });
      x.client.ClearArea(x.root, 0, 0, 0, 0, 0);
      return x;
    },
  };
}

/** Waits until the window manager has placed the panel, so that the first window fits beside it. */
export async function panelShown(x: Connection, signal: AbortSignal): Promise<'before' | 'now'> {
  let when: 'before' | 'now' = 'before';
  for (const deadline = performance.now() + PANEL_LIMIT_MS; performance.now() < deadline;) {
    if ((await x.numbers(x.root, '_NET_CLIENT_LIST')).length > 0) return when;
    when = 'now';
    await sleep(2, undefined, { signal });
  }
  throw new EnvironmentError('The window manager or the panel did not start. Run "deskhand doctor --fix".');
}

export function existingDisplay(name: string, scratch: Scratch): Display {
  const socket = `/tmp/.X11-unix/X${/:(\d+)/.exec(name)?.[1]}`;
  const unusable = (why: string): Error => new EnvironmentError(`Cannot use the display ${name}: ${why}.`);
  if (!existsSync(socket)) throw unusable(`no X server listens at ${socket}`);
  const cookies = scratch.write('cookies', { Xauthority: cookiesForAnyHost() });
  return {
    access: {
      mounts: { [socket]: { path: socket }, '/run/cookies': { path: cookies } },
      env: { DISPLAY: name, XAUTHORITY: '/run/cookies/Xauthority' },
    },
    connect: () =>
      Connection.open({ display: name }).catch((error: unknown) => {
        throw unusable(messageOf(error));
      }),
  };
}

/** The user's X cookies, made valid under the sandbox's host name. Each is a family and four counted fields. */
function cookiesForAnyHost(): Buffer {
  const path = process.env['XAUTHORITY'] ?? join(homedir(), '.Xauthority');
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  for (let at = 0; at + 2 <= bytes.length;) {
    at = bytes.writeUInt16BE(0xffff, at);
    for (let field = 0; field < 4 && at + 2 <= bytes.length; field++) at += 2 + bytes.readUInt16BE(at);
  }
  return bytes;
}

/** The socket of the accessibility bus that an existing display's own applications use. */
export async function accessibilityBus(x: Connection): Promise<string[]> {
  const address = process.env['AT_SPI_BUS_ADDRESS'] ?? (await x.property(x.root, 'AT_SPI_BUS')).toString();
  const [, kind, path] = /unix:(path|abstract)=([^,;\0]+)/.exec(address) ?? [];
  return path ? [kind === 'abstract' ? `\0${path}` : path] : [];
}
