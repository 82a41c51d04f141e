import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { MAIN } from '../support/cli.js';

const run = (program, ...words) => spawnSync(program, words, { encoding: 'utf8', input: '' });
/** `exec` in a user namespace of the test's own, where it is root and no other user exists. */
const execAfter = (script) =>
  run('unshare', '--map-root-user', 'sh', '-c', `${script} "$@"`, 'sh', process.execPath, MAIN, 'exec');
const pretending = (platform) => [
  '--import',
  `data:text/javascript,Object.defineProperty(process, 'platform', { value: '${platform}' })`,
];

test('without user namespaces, it refuses and says what to set', () => {
  const { status, stderr } = execAfter(
    'echo 1 >/proc/sys/user/max_user_namespaces && unshare --map-user=1000 --map-group=1000',
  );

  expect([status, stderr]).toEqual([1, expect.stringContaining('user.max_user_namespaces')]);
});

test('as the root of a container with no other user, it says what to do', () => {
  const { status, stderr } = execAfter('');

  expect([status, stderr]).toEqual([1, expect.stringMatching(/^deskhand: .* as an ordinary user/)]);
});

test.for([
  ['darwin', MAIN, 'virtual machine'],
  ['win32', 'scripts/start.js', 'WSL 2'],
])('on %s, the first command says where to run it', ([platform, main, advice]) => {
  const { status, stderr } = run(process.execPath, ...pretending(platform), main, 'exec');

  expect([status, stderr]).toEqual([1, expect.stringContaining(advice)]);
});
