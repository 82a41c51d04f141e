import { join } from 'node:path';
import type { Sandbox, SandboxOptions } from '../ports.ts';
import type { Scratch } from '../scratch.ts';
import { AWAIT_BRIDGE, startSandbox } from '../sandbox.ts';
import { whenUp } from '../service.ts';
import {
  BROWSER_POLICIES,
  BROWSER_PROFILE,
  browserPolicy,
  browserTrust,
  CONNECT_PAGES,
  PAGES_FOLDER,
} from './browser.ts';
import { APPLICATION_ENV, BUS_CONFIG, desktopEntries, SETTINGS_SERVICE, userSettings } from './settings.ts';

// Each request is an id, a count and that many words, every one ended by a NUL, so no shell ever parses them.
// A desktop on a warm screen waits for nothing but "up", so what only applications need comes after it.
const SCRIPT = `
dbus-daemon --config-file=/run/settings/bus.conf --fork --nopidfile --nosyslog </dev/null >/dev/null || exit
echo up
cp -rT /run/settings/user "$XDG_CONFIG_HOME" || exit
while read -r -d '' id && read -r -d '' count && mapfile -d '' -n "$count" words; do
  if [[ $bridge ]]; then ${AWAIT_BRIDGE}; unset bridge; fi
  { "\${words[@]}" </dev/null >/dev/null 2>&1; echo "$id $?"; } 2>/dev/null &
done`;

export interface LauncherOptions {
  workspace: string;
  scratch: Scratch;
  /** What leads to the X server. */
  display: Pick<SandboxOptions, 'mounts' | 'env'>;
  proxy?: { socket: string; certificate(): Promise<string> };
  /** A host folder that keeps the browser's profile. Default: it goes with the desktop. */
  profile?: string;
}

/** The sandbox that the applications run in. */
export interface Launcher extends Pick<Sandbox, 'overrun'> {
  readonly busSocket: string;
  /** Each browser connects here as it starts. It does not start unless something listens. */
  readonly pagesSocket: string;
  /** Resolves with the sandbox's first process, as the host counts, once it takes commands. */
  readonly up: Promise<number>;
  /** Resolves with the command's exit status, when it ends. */
  launch(command: readonly string[]): Promise<number>;
  /** Makes the browser trust the proxy. A CA takes a while to make, so it waits until one may be needed. */
  trustProxy(): Promise<void>;
  stop(): Promise<void>;
}

export function startLauncher({ workspace, scratch, display, proxy, profile }: LauncherOptions): Launcher {
  const bus = scratch.folder('bus');
  const pages = scratch.write('pages', { 'connect.pl': CONNECT_PAGES });
  scratch.write('settings/user', userSettings());
  const sandbox = startSandbox({
    command: ['bash', '-c', SCRIPT],
    workspace,
    ...(proxy && { proxy: { socket: proxy.socket, certificate: '', awaitedLater: true } }),
    mounts: {
      ...display.mounts,
      '/run/bus': { path: bus, writable: true },
      [PAGES_FOLDER]: { path: pages },
      '/run/settings': {
        path: scratch.write('settings', {
          'bus.conf': BUS_CONFIG,
          'services/org.xfce.Xfconf.service': SETTINGS_SERVICE,
        }),
      },
      '/usr/share/applications': { path: scratch.write('entries', desktopEntries()) },
      [BROWSER_POLICIES]: {
        path: scratch.write('policies', {
          'deskhand.json': JSON.stringify(browserPolicy(profile !== undefined)),
        }),
      },
      ...(profile && { [BROWSER_PROFILE]: { path: profile, writable: true } }),
    },
    env: { ...APPLICATION_ENV, ...display.env },
    stdio: ['pipe', 'pipe', 'pipe'],
  });

  const running = new Map<string, (status: number) => void>();
  const up = whenUp(sandbox, "applications' sandbox", (line) => {
    const [id = '', status] = line.split(' ');
    running.get(id)?.(Number(status));
    running.delete(id);
  }).then(async () => (await sandbox.pid) as number);
  up.catch(() => {});
  let launched = 0;
  let trusted: Promise<void> | undefined;

  return {
    busSocket: join(bus, 'socket'),
    pagesSocket: join(pages, 'socket'),
    up,
    launch(command) {
      const id = String(++launched);
      sandbox.process.stdin?.write([id, command.length, ...command, ''].join('\0'));
      return Promise.race([new Promise<number>((resolve) => running.set(id, resolve)), sandbox.exited]);
    },
    trustProxy: () =>
      (trusted ??= (async () => {
        if (!proxy) return;
        scratch.write('policies', { 'trust.json': JSON.stringify(browserTrust(await proxy.certificate())) });
      })()),
    overrun: sandbox.overrun,
    stop: () => sandbox.stop(),
  };
}
