import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  chownSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
  mkdirSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { imageOf, key, member, open, screenshot, textOf, tool, type } from '../support/blocks.js';
import { deskhand, MAIN, startDeskhand, startExec } from '../support/cli.js';
import { folder } from '../support/files.js';
import { descendants, environmentOf, isRunning, nameOf, wordsOf } from '../support/processes.js';

const lines = (...batches) =>
  batches.map((batch) => (typeof batch === 'string' ? batch : JSON.stringify(batch))).join('\n');
const answers = (stdout) =>
  stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const lastRun = async () => JSON.parse((await deskhand(['runs', 'show', 'last', '--json'])).stdout);
const ADD_LINE = [key('ctrl+End'), type('Checked\n'), key('ctrl+s')];

/** An `exec` with the editor open, once it has answered. */
async function editing(options) {
  const workspace = folder({ 'notes.txt': 'First\n' });
  const exec = startExec(['--workspace', workspace, '--open', 'notes.txt'], options);
  onTestFinished(() => exec.end());
  await exec.batch(screenshot());
  const processes = descendants(exec.child.pid);
  return { ...exec, workspace, processes, find: (name) => processes.find((pid) => nameOf(pid) === name) };
}

test('a save in the very last block reaches the disk, and stdout holds only results', async () => {
  const workspace = folder({ 'notes.txt': 'First\n' });
  const { status, stdout } = await deskhand(['exec', '--workspace', workspace, '--open', 'notes.txt'], {
    input: lines(ADD_LINE),
  });
  expect(status).toBe(0);
  expect(answers(stdout)).toMatchObject([
    ADD_LINE.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, toolset_name: 'computer' })),
  ]);
  expect(readFileSync(join(workspace, 'notes.txt'), 'utf8')).toBe('First\nChecked\n');
  expect(await lastRun()).toMatchObject({
    status: 'done',
    files: [{ path: 'notes.txt', change: 'changed' }],
  });
});

test('a broken line gets an error, and the next line works', async () => {
  const legacy = tool('computer', { action: 'cursor_position' });
  const input = lines(
    '\ufeff[]\r',
    '{oops',
    '{}',
    '',
    `["${'x'.repeat(17 * 2 ** 20)}"]`,
    [member('fly'), screenshot()],
    [legacy],
  );
  const { status, stdout } = await deskhand(['exec'], { input });
  const [empty, notJson, noArray, huge, halted, last] = answers(stdout);
  expect([status, empty]).toEqual([0, []]);
  expect([notJson.error, noArray.error, huge.error]).toEqual(
    [/not JSON/, /JSON array/, /16 MiB/].map((cause) => expect.stringMatching(cause)),
  );
  expect(halted.map(textOf)).toEqual([
    expect.stringContaining('members are'),
    'Not executed: an earlier computer action in this turn failed.',
  ]);
  expect(last).toEqual([
    { type: 'tool_result', tool_use_id: legacy.id, content: [{ type: 'text', text: 'X=640,Y=400' }] },
  ]);
});

test.each([
  [['--size', 'big'], /1280x800/],
  [['--size', '10x10'], /from 320 to 7680/],
  [['--workspace', '/no/such/folder'], /\/no\/such\/folder is not a folder/],
  [['--workspace', '.', '--open', 'missing.txt'], /no file "missing.txt"/],
  [['--workspace', '.', '--open', '../outside.txt'], /outside the workspace/],
  [['--open', 'notes.txt'], /Give --workspace/],
  [['--open', 'http://127.0.0.1:1/'], /--allow 127.0.0.1:1/],
  [['--workspace', '..'], /journals and keys/],
  [['--policy', 'lax'], /neither a file nor a preset/],
  [['--display', 'one'], /such as :1/],
  [['--tools', 'python'], /bash and editor/],
  [['--secret', 'NOT_SET_ANYWHERE'], /NOT_SET_ANYWHERE/],
  [['--nonsense'], /unknown option/],
])('exec %j is wrong usage, and says why in one message', async (args, message) => {
  const { status, stdout, stderr } = await deskhand(['exec', ...args], { cwd: folder() });
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
  expect(stderr.trim().split('\n')).toHaveLength(1);
});

test('no process of the desktop has the key, and after SIGKILL no process or socket is left', async () => {
  const exec = await editing({ env: { ANTHROPIC_API_KEY: 'key-for-this-test' } });
  expect(exec.find('mousepad')).toBeDefined();
  expect(exec.processes.map(environmentOf).join()).not.toContain('key-for-this-test');
  const folders = [
    ...new Set(
      exec.processes.flatMap(wordsOf).flatMap((word) => /^.*\/deskhand-(?!test)\w+/.exec(word)?.[0] ?? []),
    ),
  ];
  expect(folders.filter(existsSync)).toHaveLength(2);

  exec.child.kill('SIGKILL');
  await expect.poll(() => exec.processes.filter(isRunning)).toEqual([]);
  expect(folders.filter(existsSync)).toEqual([]);
});

test('an application that crashes does not end the run', async () => {
  const exec = await editing();
  process.kill(exec.find('mousepad'), 'SIGKILL');
  await expect.poll(() => isRunning(exec.find('mousepad'))).toBe(false);
  const results = await exec.batch(open('notes.txt'), ...ADD_LINE, screenshot());
  expect(imageOf(results.at(-1)).length).toBeGreaterThan(0);
  expect((await exec.end()).status).toBe(0);
  expect(readFileSync(join(exec.workspace, 'notes.txt'), 'utf8')).toBe('First\nChecked\n');
});

test('an X server that dies ends the run, with the environment as its source', async () => {
  const exec = await editing();
  const server = exec.find('Xtigervnc');
  process.kill(server, 'SIGKILL');
  await expect.poll(() => isRunning(server)).toBe(false);
  expect(await exec.batch(screenshot())).toMatchObject([{ is_error: true }]);
  expect((await exec.ended).status).toBe(1);
  expect(await lastRun()).toMatchObject({ status: 'failed', stop: { source: 'environment' } });
});

test('Ctrl-C answers the running batch and closes the journal', async () => {
  const exec = await editing();
  const batch = exec.batch(member('hold_key', { text: 'shift', duration: 300 }), screenshot());
  await expect.poll(async () => (await lastRun()).steps).toHaveLength(2);
  exec.child.kill('SIGINT');
  expect(await batch).toMatchObject([{ is_error: true }, { is_error: true }]);
  expect((await exec.ended).status).toBe(130);
  expect((await lastRun()).status).toBe('interrupted');
  expect((await deskhand(['runs', 'verify', 'last'])).stdout).toMatch(/sealed/i);
});

test.runIf(process.geteuid() === 0)('works as an ordinary user', async () => {
  // That user needs a copy of the build that it can reach.
  const root = mkdtempSync('/tmp/deskhand-test-user-');
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const checkout = join(dirname(MAIN), '../../..');
  execFileSync('cp', [
    '-rL',
    '--reflink=auto',
    ...['dist', 'package.json', 'node_modules'].map((name) => join(checkout, name)),
    root,
  ]);
  cpSync(process.execPath, join(root, 'node'));
  mkdirSync(join(root, 'work'));
  writeFileSync(join(root, 'work/notes.txt'), 'First\n');
  for (const path of ['', 'work', 'work/notes.txt']) chownSync(join(root, path), 4321, 4321);

  const output = execFileSync(
    join(root, 'node'),
    ['dist/surfaces/cli/main.cjs', 'exec', '--workspace', 'work', '--open', 'notes.txt'],
    {
      cwd: root,
      uid: 4321,
      gid: 4321,
      env: { HOME: root },
      stdio: 'pipe',
      encoding: 'utf8',
      input: lines([...ADD_LINE, open('browser'), screenshot()]),
    },
  );
  expect(answers(output)[0].filter((result) => result.is_error)).toEqual([]);
  expect(readFileSync(join(root, 'work/notes.txt'), 'utf8')).toBe('First\nChecked\n');
});

test('doctor finds that a desktop starts', async () => {
  const { status, stdout } = await deskhand(['doctor', '--fix', '--json']);
  expect([status, JSON.parse(stdout).ok]).toEqual([0, true]);
});

test('a reader that leaves early is no failure', async () => {
  const child = startDeskhand(['runs', 'list']);
  child.stdout.destroy();
  expect(await Promise.all([once(child, 'close'), text(child.stderr)])).toEqual([[0, null], '']);
});
