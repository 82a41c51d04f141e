import { spawn } from 'node:child_process';
import { closeSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { EnvironmentError } from '../errors.ts';
import { limitsFor } from './limits.ts';
import { timeZone } from './locale.ts';
import { PROXY_URL, WORKSPACE, type Sandbox, type SandboxOptions } from './ports.ts';
import { kill } from './processes.ts';
import { seccompFilter } from './seccomp.ts';

const BWRAP = '/usr/bin/bwrap';
const STAGE = '/mnt';
const NOBODY = 65534;

/** The parts of /etc that programs need. The rest may hold the host's names, users and keys. */
// prettier-ignore
const ETC = [
  'alternatives', 'fonts', 'ld.so.cache', 'libreoffice', 'mime.types', 'papersize', 'gtk-3.0', 'ImageMagick-6',
  'ssl/openssl.cnf', 'python3', 'terminfo', 'services', 'protocols',
];

const CA_FILE = '/etc/ssl/certs/ca-certificates.crt';

const START_BRIDGE = `
socat -b 131072 TCP4-LISTEN:3128,bind=127.0.0.1,fork,reuseaddr,nodelay,backlog=256 UNIX-CONNECT:/run/proxy.sock \
  </dev/null >/dev/null 2>&1 &
bridge=$!`;

/** Waits for the bridge to listen, so that the first request finds it. 0C38 is port 3128. */
export const AWAIT_BRIDGE = `until grep -q ':0C38 ' /proc/net/tcp; do kill -0 "$bridge" || exit 127; done`;

function withBridge({ proxy }: SandboxOptions): string[] {
  if (!proxy) return [];
  const then = proxy.awaitedLater ? 'export bridge' : AWAIT_BRIDGE;
  return ['sh', '-c', `${START_BRIDGE}\n${then}\nexec "$@"`, 'sh'];
}

/**
 * Joins the cgroups whose doors are the descriptors from $1 up to $2. Closes those, and all from $3 on, which are
 * what deskhand itself inherited. The score has the kernel end an application, not deskhand, if memory runs out.
 */
const BEFORE_BWRAP = `
{ echo 200 >/proc/self/oom_score_adj
  for ((fd = $1; fd < $2; fd++)); do echo 0 >&$fd; done
} 2>/dev/null
for fd in /proc/self/fd/*; do
  fd=\${fd##*/}
  if ((fd >= $1 && fd < $2 || fd >= $3)); then exec {fd}>&-; fi
done
exec -c "\${@:4}"`;

/**
 * Whose rights a sandbox has on the host. Root hands them to the workspace's owner, or to nobody where there
 * is no workspace, so a sandbox runs as root only when it has to write root's files.
 */
export function sandboxUser(workspace?: string): { uid: number; gid: number } {
  const own = { uid: process.geteuid?.() ?? NOBODY, gid: process.getegid?.() ?? NOBODY };
  if (own.uid !== 0) return own;
  const { uid, gid } = workspace ? statSync(workspace) : { uid: NOBODY, gid: NOBODY };
  return { uid, gid };
}

function canReach(path: string, uid: number): boolean {
  const { uid: owner, mode } = statSync(path);
  return (
    (uid === 0 || owner === uid || (mode & 0o001) !== 0) && (path === '/' || canReach(dirname(path), uid))
  );
}

/** For a workspace below a folder that its own owner cannot enter, such as /root: mounts it within reach first. */
function staging(workspace: string, { uid, gid }: { uid: number; gid: number }): string[] {
  return [
    ['--dev-bind', '/', '/', '--bind', workspace, STAGE, '--die-with-parent', '--'],
    ['/usr/bin/setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups', '--pdeathsig=KILL', BWRAP],
  ].flat();
}

function systemMounts(temporaryBytes: number): string[] {
  const tmpfs = (path: string): string[] => ['--size', String(temporaryBytes), '--tmpfs', path];
  const roots = ['/bin', '/sbin', '/lib', '/lib64'].flatMap((path) => {
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (!found) return [];
    return found.isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path];
  });
  const optional = [...ETC.map((name) => `/etc/${name}`), '/var/cache/fontconfig', '/var/lib/libreoffice'];
  return [
    ['--ro-bind', '/usr', '/usr'],
    // People keep their own projects and data in these two.
    ['/usr/local', '/usr/src'].flatMap((path) => ['--tmpfs', path, '--remount-ro', path]),
    roots,
    optional.flatMap((path) => ['--ro-bind-try', path, path]),
    // Under root the user inside is still root outside, and could otherwise change the kernel's settings.
    ['--proc', '/proc', '--ro-bind', '/proc/sys', '/proc/sys'],
    // The tmpfs that bwrap makes for /dev has no size.
    ['--dev', '/dev', ...tmpfs('/dev/shm'), '--remount-ro', '/dev'],
    [...tmpfs('/tmp'), '--perms', '0700', ...tmpfs('/run/user')],
  ].flat();
}

function environment({ workspace, proxy, env }: SandboxOptions): Record<string, string> {
  const proxied = ['http_proxy', 'https_proxy', 'HTTP_PROXY', 'HTTPS_PROXY'].map((name) => [name, PROXY_URL]);
  const trusting = ['SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE'].map((name) => [
    name,
    CA_FILE,
  ]);
  return {
    PATH: '/usr/bin:/bin',
    HOME: workspace ? WORKSPACE : '/run/user',
    USER: 'user',
    LANG: 'C.UTF-8',
    TZ: timeZone(),
    // The home is the workspace, so settings and caches have to go elsewhere.
    XDG_RUNTIME_DIR: '/run/user',
    XDG_CONFIG_HOME: '/run/user/config',
    XDG_CACHE_HOME: '/run/user/cache',
    XDG_DATA_HOME: '/run/user/data',
    XDG_STATE_HOME: '/run/user/state',
    ...(proxy ? Object.fromEntries([...proxied, ...trusting]) : {}),
    ...env,
  };
}

/** Starts a command with no network, none of the host's files but those named, and no way to outlive us. */
export function startSandbox(options: SandboxOptions): Sandbox {
  const { command, workspace, proxy, mounts = {}, stdio } = options;
  const user = sandboxUser(workspace);
  const env = environment(options);
  const asRoot = process.geteuid?.() === 0;
  const staged = asRoot && workspace !== undefined && !canReach(workspace, user.uid);
  const files = Object.entries({
    '/etc/passwd': `user:x:1000:1000:User:${env['HOME']}:/bin/bash\n`,
    '/etc/group': 'user:x:1000:\n',
    '/etc/hosts': '127.0.0.1 localhost desktop\n',
    '/etc/machine-id': `${'d'.repeat(32)}\n`,
    ...(proxy ? { [CA_FILE]: proxy.certificate } : {}),
  });
  const inputs = [seccompFilter(user.uid === 0), ...files.map(([, content]) => content)];
  const limits = limitsFor(user.uid === 0);
  const infoFd = stdio.length + limits.doors.length;
  const [filterFd, firstFileFd] = [infoFd + 1, infoFd + 2];
  const flags = [
    ['--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--hostname', 'desktop'],
    // Browsers keep their own sandboxes only for a user other than root.
    ['--uid', '1000', '--gid', '1000'],
    // A new session keeps the sandbox from typing into our terminal.
    ['--die-with-parent', '--new-session'],
    ['--info-fd', String(infoFd), '--seccomp', String(filterFd)],
    systemMounts(limits.temporaryBytes),
    files.flatMap(([path], index) => ['--file', String(firstFileFd + index), path]),
    workspace ? ['--bind', staged ? STAGE : workspace, WORKSPACE, '--chdir', WORKSPACE] : ['--chdir', '/'],
    proxy ? ['--ro-bind', proxy.socket, '/run/proxy.sock'] : [],
    Object.entries(mounts).flatMap(([inside, { path, writable }]) => [
      writable ? '--bind' : '--ro-bind',
      path,
      inside,
    ]),
    // A file saved at the top of the tree would vanish with the desktop, so make that fail.
    ['--remount-ro', '/'],
    Object.entries(env).flatMap(([name, value]) => ['--setenv', name, value]),
  ].flat();

  const child = spawn(
    '/bin/bash',
    [
      // With a socket for its input, bash would take itself for a remote shell and run a .bashrc.
      '--norc',
      '-c',
      BEFORE_BWRAP,
      'bash',
      ...[stdio.length, infoFd, firstFileFd + files.length].map(String),
      BWRAP,
      ...(staged ? staging(workspace, user) : []),
      ...flags,
      '--',
      ...limits.inside,
      ...withBridge(options),
      ...command,
    ],
    {
      // bwrap is process 1 inside, where its environment can be read.
      env: {},
      cwd: '/',
      // Ctrl-C is for deskhand, which still needs the desktop to let go of keys.
      detached: true,
      stdio: [...stdio, ...limits.doors, 'pipe', ...inputs.map(() => 'pipe' as const)],
      ...(asRoot && !staged && user),
    },
  );
  for (const door of limits.doors) closeSync(door);
  const exited = new Promise<number>((resolve) => {
    child.once('error', () => resolve(127));
    child.once('exit', (status) => resolve(status ?? 137));
  });
  const cleared = exited.then(limits.remove);
  // Out of descriptors, Node gives a child no pipes at all, and emits its error later.
  if (!(child.stdio as unknown)) {
    throw new EnvironmentError(
      'Cannot start a sandbox: too many files are open. Raise "ulimit -n", or run fewer desktops at once.',
    );
  }
  // A sandbox that fails to start closes its pipes early. Its exit status says why.
  for (const pipe of child.stdio) pipe?.on('error', () => {});
  inputs.forEach((content, index) => (child.stdio[filterFd + index] as Writable | null)?.end(content));

  const pid = text(child.stdio[infoFd] as Readable)
    .then((info) => (JSON.parse(info) as { 'child-pid': number })['child-pid'])
    .catch(() => undefined);
  void pid.then((first) => first && limits.hold(first, exited));

  return {
    process: child,
    pid,
    exited,
    limits: limits.describe,
    overrun: limits.overrun,
    async stop() {
      // The kernel ends a namespace's other processes before its first one, which bwrap waits for.
      const first = await pid;
      if (first && child.exitCode === null && child.signalCode === null) kill(first);
      await cleared;
      for (const pipe of child.stdio) pipe?.destroy();
    },
  };
}
