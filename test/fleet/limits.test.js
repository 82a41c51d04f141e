import { closeSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startMachine } from '../../src/runtime/machine.ts';
import { findParents, makeGroups } from '../../src/sandbox/cgroups.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { createShell } from '../../src/tools/shell.ts';
import { screenshot } from '../support/blocks.js';
import { deskhand, startExec } from '../support/cli.js';
import { folder } from '../support/files.js';

// Every runaway here ends by itself at a size that the machine does not feel.

const machine = vi.hoisted(() => ({ cgroups: true }));
vi.mock('../../src/sandbox/cgroups.ts', async (original) => {
  const real = await original();
  return { ...real, makeGroups: (most, parents) => real.makeGroups(most, machine.cgroups ? parents : []) };
});
afterEach(() => {
  vi.unstubAllEnvs();
  machine.cgroups = true;
});

const offers = (name) => findParents().some(({ controllers }) => controllers.includes(name));
const groupsOf = (pid) =>
  findParents().flatMap(({ folder }) =>
    readdirSync(folder).filter((name) => name.startsWith(`deskhand-${pid}-`)),
  );

async function inSandbox(script) {
  const sandbox = startSandbox({ command: ['bash', '-c', script], stdio: ['ignore', 'pipe', 'ignore'] });
  const output = await text(sandbox.process.stdout);
  await sandbox.stop();
  return output.trim();
}

const fill = (mebibytes) => `dd if=/dev/zero of=/dev/null bs=${mebibytes}M count=1; echo $?`;
/** Dash gives up at the first fork that fails, where bash would wait and try again. */
const FORKS = `dash -c 'for n in $(seq 100); do sleep 60 >&- & echo $n >/tmp/n; done'; read n </tmp/n; echo $n; kill -9 -1`;

describe('with cgroups', () => {
  test.runIf(offers('memory'))(
    'a program past the memory limit is ended, and its neighbour goes on',
    async () => {
      vi.stubEnv('DESKHAND_MEMORY_MB', '64');
      expect(await inSandbox(`${fill(16)}; ${fill(200)}; ${fill(16)}`)).toBe('0\n137\n0');
    },
  );

  test.runIf(offers('pids'))('forks fail at the limit on processes', async () => {
    vi.stubEnv('DESKHAND_PROCESSES', '40');
    expect(Number(await inSandbox(FORKS))).toSatisfy((started) => started > 30 && started < 40);
  });

  test.runIf(offers('pids'))('no cgroup is left after a sandbox ends', async () => {
    const sandbox = startSandbox({ command: ['cat'], stdio: ['pipe', 'ignore', 'ignore'] });
    expect(readFileSync(`/proc/${await sandbox.pid}/cgroup`, 'utf8')).toContain(groupsOf(process.pid)[0]);
    await sandbox.stop();
    expect(groupsOf(process.pid)).toEqual([]);
  });

  test.runIf(offers('pids'))('no cgroup is left after deskhand is killed', async () => {
    const exec = startExec();
    await exec.batch(screenshot());
    expect(groupsOf(exec.child.pid)).not.toEqual([]);
    exec.child.kill('SIGKILL');
    await expect.poll(() => groupsOf(exec.child.pid)).toEqual([]);
  });

  test('neither the way into a cgroup nor any other descriptor reaches the command', async () => {
    expect(await inSandbox('ls /proc/$$/fd; true')).toBe('0\n1\n2');
  });
});

describe('without cgroups', () => {
  test('a process cannot reserve past its limit', async () => {
    machine.cgroups = false;
    vi.stubEnv('DESKHAND_MEMORY_MB', '64');
    // With count=1 and nothing to read, dd reserves its buffer and touches none of it.
    const reserve = (size) => `dd if=/dev/null of=/dev/null bs=${size}M count=1; echo $?`;
    expect(await inSandbox(`${reserve(500)}; ${reserve(1200)}`)).toBe('0\n1');
  });

  test('forks fail at the limit on processes', async () => {
    machine.cgroups = false;
    vi.stubEnv('DESKHAND_PROCESSES', '40');
    expect(Number(await inSandbox(FORKS))).toSatisfy((started) => started > 30 && started < 40);
  });
});

/** Takes that much memory, says so, and keeps it for a minute. */
const hold = (mebibytes) => `perl -e '$|=1; vec($m, ${mebibytes} * 2**20, 8) = 1; print "held\\n"; sleep 60'`;

describe.each([
  ['with the cgroups that the machine has', true],
  ['without cgroups', false],
])('%s', (_, cgroups) => {
  function shellWith(mebibytes) {
    machine.cgroups = cgroups;
    vi.stubEnv('DESKHAND_MEMORY_MB', String(mebibytes));
    const shell = createShell({ workspace: folder() });
    onTestFinished(() => shell.close());
    return (command) => shell.perform({ kind: 'shell', command }, new AbortController().signal);
  }

  test('processes that pass the limit only together lose the largest, and the shell says why', async () => {
    const run = shellWith(128);
    await run(`read < <(${hold(40)}); small=$!`);
    expect(await run(hold(100))).toMatch(/exit status 137.*ran out of its 128 MiB of memory/s);
    expect(await run('kill -0 $small && echo alive')).toBe('alive');
  });

  test('temporary files count, and fill at a quarter of the limit', async () => {
    const run = shellWith(128);
    const fills = 'for f in /tmp /dev/shm; do head -c 99M /dev/zero >$f/x 2>&-; stat -c %s $f/x; done';
    expect(await run(fills)).toBe(`${32 * 2 ** 20}\n${32 * 2 ** 20}`);
    expect(await run(hold(80))).toContain('ran out of its 128 MiB');
  });

  test('after an application is ended, the next input says why and is not sent', async () => {
    machine.cgroups = cgroups;
    vi.stubEnv('DESKHAND_MEMORY_MB', '256');
    const { desktop, launcher, close } = await startMachine({ workspace: folder() });
    onTestFinished(close);
    const press = () => desktop.perform({ kind: 'type', text: 'a' }, new AbortController().signal);
    expect(await launcher.launch(['sh', '-c', `exec ${hold(300)}`])).toBe(137);
    await expect(press()).rejects.toThrow(/ran out of its 256 MiB.*not done/);
    await expect(press()).resolves.toBeUndefined();
  });
});

test('without cgroups, memory that processes share counts once', async () => {
  machine.cgroups = false;
  vi.stubEnv('DESKHAND_MEMORY_MB', '128');
  // The last child takes the sandbox past its limit, so its end shows that the watch has looked.
  const script = `vec($m, 50 * 2**20, 8) = 1; @idle = map { fork || exit sleep 60 } 1..4;
    if (!fork) { vec($n, 100 * 2**20, 8) = 1; sleep 60; exit } wait; print $? & 127, " ", scalar grep { !waitpid($_, 1) } @idle`;
  expect(await inSandbox(`perl -e '${script}'`)).toBe('9 4');
});

test('each folder in memory is full at its size, and /dev takes no files', async () => {
  vi.stubEnv('DESKHAND_TMP_MB', '8');
  const script = `for f in /tmp /run/user /dev/shm /dev; do head -c 20M /dev/zero >$f/x; stat -c %s $f/x || echo none; done`;
  expect((await inSandbox(script)).split('\n')).toEqual([...Array(3).fill(String(8 * 2 ** 20)), 'none']);
});

describe('on a made-up tree of version 2', () => {
  function tree(members) {
    const root = folder({
      membership: '0::/app.scope\n',
      'app.scope/cgroup.controllers': 'cpu memory pids\n',
      'app.scope/cgroup.subtree_control': '',
      'app.scope/cgroup.procs': members.join('\n'),
    });
    const read = (path) => readFileSync(join(root, 'app.scope', path), 'utf8');
    return { read, parents: findParents(join(root, 'membership'), root) };
  }

  test('deskhand moves below a cgroup that it has to itself, and sets the limits beside it', async () => {
    const { read, parents } = tree([process.pid]);
    expect(read('deskhand-itself/cgroup.procs')).toBe(String(process.pid));
    expect(read('cgroup.subtree_control')).toBe('+memory +pids');
    const { folders, doors, remove } = makeGroups({ memory: 1000, pids: 50 }, parents);
    doors.forEach((door) => closeSync(door));
    const written = ['memory.max', 'pids.max'].map((file) => readFileSync(join(folders.pids, file), 'utf8'));
    rmSync(folders.pids, { recursive: true });
    await remove();
    expect(written).toEqual(['1000', '50']);
  });

  test('a cgroup that is shared with others is left as it is', () => {
    const { read, parents } = tree([process.ppid, process.pid]);
    expect([parents, read('cgroup.subtree_control')]).toEqual([[], '']);
  });
});

test('doctor says which limits hold', async () => {
  const { stdout } = await deskhand(['doctor'], {
    env: { DESKHAND_MEMORY_MB: '777', DESKHAND_TMP_MB: '99' },
  });
  expect(stdout).toMatch(
    offers('memory') ? /memory limit: 777 MiB .* cgroup/ : /memory limit: 777 MiB .* watching/,
  );
  expect(stdout).toMatch(/process limit: /);
  expect(stdout).toMatch(/temporary disk limit: 99 MiB/);
});

test('a limit that is no number is refused by its name', async () => {
  const { status, stderr } = await deskhand(['exec'], { env: { DESKHAND_MEMORY_MB: '2G' } });
  expect([status, stderr]).toEqual([2, expect.stringContaining('DESKHAND_MEMORY_MB is "2G"')]);
});
