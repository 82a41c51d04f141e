import { execFile } from 'node:child_process';
import { chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect, onTestFinished, test, vi } from 'vitest';
import { requireLinux } from '../../src/sandbox/packages.ts';
import { startSandbox } from '../../src/sandbox/sandbox.ts';
import { folder } from '../support/files.js';
import { serve } from '../support/pages.js';

async function inside(script, workspace = folder()) {
  const sandbox = startSandbox({
    command: ['bash', '-c', script],
    workspace,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return (await text(sandbox.process.stdout)).trim();
}

test("sees the workspace and none of the host's other files", async () => {
  const beside = folder({ 'private.txt': 'private' });
  const seen = await inside(
    `cat notes.txt ${beside}/private.txt; ls -A /home /root /usr/local; cut -d: -f1 /etc/passwd`,
    folder({ 'notes.txt': 'notes\n' }),
  );
  expect(seen.split('\n')).toEqual(['notes', '/usr/local:', 'user']);
});

test("holds nothing of the host's environment, in any process", async () => {
  vi.stubEnv('ANTHROPIC_API_KEY', 'key-for-this-test');
  onTestFinished(() => vi.unstubAllEnvs());
  const environments = await inside('cat /proc/*/environ /proc/*/cmdline');
  expect(environments).toContain('HOME=/workspace');
  expect(environments).not.toContain('key-for-this-test');
});

test("cannot reach a server on the host's loopback", async () => {
  const site = await serve(() => 'reached');
  onTestFinished(() => site.close());
  expect(await inside(`curl --silent ${site.url}; echo $?`)).toBe('7');
  expect(site.requests).toEqual([]);
});

test('can write only the workspace and its own temporary folders', async () => {
  const script =
    'for place in / /etc /usr /proc/sys/kernel/hostname /workspace /tmp; do test -w $place && echo $place; done';
  expect((await inside(script)).split('\n')).toEqual(['/workspace', '/tmp']);
});

test('cannot leave a setuid file in the workspace', async () => {
  const workspace = folder();
  await inside('cp /usr/bin/true a; chmod 755 a; chmod u+s a; install -m 4755 /usr/bin/true b', workspace);
  expect(statSync(join(workspace, 'a')).mode & 0o7777).toBe(0o755);
  expect(statSync(join(workspace, 'b')).mode & 0o4000).toBe(0);
});

test("keeps the user's time zone", async () => {
  vi.stubEnv('TZ', 'Asia/Kolkata');
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await inside('date +%z')).toBe('+0530');
});

test.runIf(process.geteuid() === 0)("under root, writes another user's workspace as that user", async () => {
  const workspace = folder();
  chownSync(workspace, 4321, 4321);
  await inside('touch made', workspace);
  expect(statSync(join(workspace, 'made'))).toMatchObject({ uid: 4321, gid: 4321 });
});

test.each([
  ['darwin', /virtual machine/],
  ['win32', /WSL 2/],
])('on %s, says what to do', (platform, advice) => {
  expect(() => requireLinux(platform)).toThrow(advice);
});

test('says so, and leaves the process alive, when no descriptor is left for a sandbox', async () => {
  const script = `
    import { closeSync, openSync } from 'node:fs';
    import { startSandbox } from ${JSON.stringify(new URL('../../dist/sandbox/sandbox.js', import.meta.url))};
    const start = () => startSandbox({ command: ['true'], stdio: ['ignore', 'ignore', 'ignore'] });
    await start().stop();
    console.log('started');
    const taken = [];
    try { for (;;) taken.push(openSync('/dev/null')); } catch {}
    for (const descriptor of taken.slice(-8)) closeSync(descriptor);
    try { start(); } catch (error) { console.log(error.message); }`;
  const { stdout } = await promisify(execFile)('prlimit', [
    '--nofile=128',
    process.execPath,
    '--input-type=module',
    '-e',
    script,
  ]);
  expect(stdout).toContain('too many files are open');
});
