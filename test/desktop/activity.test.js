import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Activity } from '../../src/desktop/activity.ts';
import { ProcFiles } from '../../src/desktop/proc-files.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';

const BUSY = 'while :; do :; done';

/** Watches a shell in a sandbox until it rests. It then runs `script` at the word. */
async function watched(script) {
  const sandbox = startSandbox({
    command: ['bash', '--norc', '-c', `sleep 100 | cat & echo; read; ${script}; read`],
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const activity = new Activity();
  onTestFinished(() => (activity.close(), sandbox.stop()));
  await once(sandbox.process.stdout, 'data');
  activity.watch([await sandbox.pid]);
  await expect.poll(() => activity.spent() > 0 || activity.working()).toBe(false);
  return { activity, go: () => sandbox.process.stdin.write('\n'), output: sandbox.process.stdout };
}

test.each([
  ['a child', `sh -c 'echo; ${BUSY}'`],
  ['an orphan', `( (sh -c 'sleep 0.1; echo; ${BUSY}' &) & )`],
])('the work of %s that starts later is seen', async (_, script) => {
  const { activity, go, output } = await watched(script);
  go();
  await once(output, 'data');
  activity.spent();
  await expect.poll(() => activity.spent()).toBeGreaterThan(5);
  expect(activity.working()).toBe(true);
});

test('a process that starts elsewhere causes no new search', async () => {
  const { activity } = await watched(':');
  const searches = vi.spyOn(ProcFiles.prototype, 'childrenOf');
  onTestFinished(() => searches.mockRestore());
  execFileSync('true');
  activity.spent();
  // The first process is always asked for orphans.
  expect(searches).toHaveBeenCalledTimes(1);
});

test('closing leaves no file open', async () => {
  const { activity } = await watched(':');
  const open = () => readdirSync('/proc/self/fd').length;
  const before = open();
  activity.close();
  // Two for each of the first process, the shell, sleep and cat.
  expect(before - open()).toBe(8);
});

test('20 desktops with 100 threads each see all work, and take a quarter of 1,024 descriptors', async () => {
  const family = spawn('sh', ['-c', `for n in $(seq 99); do sleep 100 & done; (echo; ${BUSY}) & wait`], {
    detached: true,
  });
  onTestFinished(() => process.kill(-Number(family.pid), 'SIGKILL'));
  await once(family.stdout, 'data');
  const script = `
    import { readdirSync } from 'node:fs';
    import { Activity } from '${new URL('../../dist/desktop/activity.js', import.meta.url).href}';
    const seen = Array.from({ length: 20 }, () => {
      const activity = new Activity();
      activity.watch([${family.pid}]);
      return activity.spent() > 0 && activity.working();
    });
    console.log(JSON.stringify([seen, readdirSync('/proc/self/fd').length]));`;
  const command = ['--nofile=1024', process.execPath, '--input-type=module', '-e', script];
  const [seen, open] = JSON.parse(execFileSync('prlimit', command, { encoding: 'utf8' }));
  expect(seen).toEqual(Array(20).fill(true));
  expect(open).toBeLessThan(270);
});
