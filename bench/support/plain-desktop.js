import { spawn } from 'node:child_process';

/** A desktop as shell scripts start one: each part is polled every 0.1 s, as the reference polls its X server. */
export const PLAIN_DESKTOP = `
exec >/dev/null 2>&1
Xvfb :1 -screen 0 1280x800x24 -ac -nolisten tcp -noreset &
until xdpyinfo; do sleep 0.1; done
openbox &
until xprop -root _NET_SUPPORTING_WM_CHECK | grep -q 'window id'; do sleep 0.1; done
tint2 &
until xdotool search --onlyvisible --class tint2; do sleep 0.1; done`;

/** The arguments for bwrap that give a command its own /tmp, processes and network, and nothing else. */
export const apart = (checkout) =>
  [
    ['--dev-bind', '/', '/', '--tmpfs', '/tmp', '--bind', checkout, checkout, '--proc', '/proc'],
    ['--unshare-net', '--unshare-pid', '--die-with-parent', '--clearenv'],
    Object.entries({
      PATH: '/usr/bin:/bin',
      HOME: '/tmp',
      LANG: 'C.UTF-8',
      DISPLAY: ':1',
      CUA_DRIVER_RS_TELEMETRY_ENABLED: 'false',
      CUA_DRIVER_RS_UPDATE_CHECK: 'false',
    }).flatMap((variable) => ['--setenv', ...variable]),
  ].flat();

export function startPlainBrowser(url) {
  const flags = [
    '--no-sandbox',
    '--test-type',
    '--no-first-run',
    '--disable-gpu',
    '--disable-background-networking',
    '--disable-component-update',
    '--start-maximized',
    '--user-data-dir=/tmp/browser',
  ];
  spawn('/usr/lib/chromium/chromium', [...flags, `--homepage=${url}`, url], { stdio: 'ignore' });
}
