import { join } from 'node:path';
import { LAUNCH_REQUEST, screenSettings, SETTINGS } from './look.ts';
import { sandboxUser, startSandbox } from './sandbox.ts';
import { Scratch } from './scratch.ts';
import { whenUp } from './service.ts';

// Xvnc prints its display's number on descriptor 4 once it listens. The script lasts as long as our end of its
// input, and ends the sandbox if the X server dies. Tint2 sleeps a second unless it finds the window manager up.
const SCRIPT = `
exec 3>&1 5<&0
{ read -r _ <&5; kill -9 -1; } &
"$@" 4>&1 >/dev/null | {
  read -r _ || exit 1
  echo up >&3
  openbox --sm-disable --config-file ${SETTINGS}/openbox.xml --startup 'tint2 -c ${SETTINGS}/tint2rc' >&3 &
  read -r _
}`;

const PANEL_MS = 250;

/** The X server, the window manager and the panel. They see no workspace, so one can be started ahead. */
export interface Screen {
  readonly size: { width: number; height: number };
  readonly xSocket: string;
  readonly vncSocket: string;
  /** Resolves once the X server listens. The window manager and the panel follow. */
  readonly listening: Promise<void>;
  /** True once the X server has listened for longer than the panel takes to draw itself. */
  readonly aged: boolean;
  /** True once the X server has gone. */
  readonly ended: boolean;
  /** Called with an application's name when its launcher is clicked. */
  onLaunch?: (name: string) => void;
  stop(): Promise<void>;
}

export function startScreen(size: { width: number; height: number }): Screen {
  const scratch = new Scratch(sandboxUser());
  const sockets = scratch.folder('x');
  const server = [
    [
      'Xtigervnc',
      ':0',
      '-displayfd',
      '4',
      '-geometry',
      `${size.width}x${size.height}`,
      '-depth',
      '24',
      '-dpi',
      '96',
    ],
    // The sockets' folder is private, and is all the access control there is.
    ['-ac', '-nolisten', 'tcp', '-nolock', '-rfbport', '-1', '-rfbunixpath', '/tmp/.X11-unix/vnc'],
    ['-SecurityTypes', 'None', '-AlwaysShared', '-desktop', 'deskhand'],
    // A viewer may not resize the screen, and no clipboard leaves or enters with it.
    ['-AcceptSetDesktopSize=0', '-SendCutText=0', '-AcceptCutText=0', '-AllowOverride', ''],
    // GLX would load a software renderer that is larger than all the rest. A blank screen would hide the work.
    ['-extension', 'GLX', '-s', '0', '-noreset'],
  ].flat();
  const sandbox = startSandbox({
    command: ['sh', '-c', SCRIPT, 'sh', ...server],
    mounts: {
      '/tmp/.X11-unix': { path: sockets, writable: true },
      [SETTINGS]: { path: scratch.write('settings', screenSettings()) },
    },
    env: { DISPLAY: ':0' },
    stdio: ['pipe', 'pipe', 'pipe'],
  });
  let upAt = Infinity;
  const screen: Screen = {
    size,
    xSocket: join(sockets, 'X0'),
    vncSocket: join(sockets, 'vnc'),
    listening: whenUp(sandbox, 'desktop', (line) => {
      if (line.startsWith(LAUNCH_REQUEST)) screen.onLaunch?.(line.slice(LAUNCH_REQUEST.length));
    }),
    get aged() {
      return performance.now() - upAt > PANEL_MS;
    },
    get ended() {
      return sandbox.process.exitCode !== null || sandbox.process.signalCode !== null;
    },
    async stop() {
      await sandbox.stop();
      await scratch.remove();
    },
  };
  // Whoever uses the screen hears of a failure, but may not have come to it yet.
  screen.listening.then(() => (upAt = performance.now())).catch(() => {});
  return screen;
}
