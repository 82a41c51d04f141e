import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { describe, expect, test, vi } from 'vitest';
import { HALT_TEXT } from '../../src/actions/wire.ts';
import { readEntries, showRun } from '../../src/journal/read.ts';
import { key, member, textOf, tool, type } from '../support/blocks.js';
import { deskhand, MAIN, startDeskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { report, say, startModel } from '../support/model.js';
import { descendants, isRunning, nameOf } from '../support/processes.js';

const addLine = () => [key('ctrl+End'), type('Checked\n'), key('ctrl+s')];
const read = (...path) => readFileSync(join(...path), 'utf8');

/** All that a stream has given so far. */
function collect(stream) {
  let text = '';
  stream.setEncoding('utf8').on('data', (chunk) => (text += chunk));
  return () => text;
}

test('run leaves the right bytes in the file, and prints one JSON object', async () => {
  const workspace = folder({ 'notes.txt': 'one\n' });
  const { env } = await startModel([addLine(), 'Added.']);

  const { status, stdout, stderr } = await deskhand(
    ['run', "Add the line 'Checked' to notes.txt", '--workspace', workspace, '--open', 'notes.txt', '--json'],
    { env },
  );

  expect([status, stderr, read(workspace, 'notes.txt')]).toEqual([0, '', 'one\nChecked\n']);
  expect(JSON.parse(stdout)).toEqual({
    runId: expect.any(String),
    status: 'done',
    stop: null,
    text: 'Added.',
    turns: 2,
    usage: expect.objectContaining({ output_tokens: expect.any(Number) }),
    costUsd: expect.any(Number),
    workspace,
    files: [{ path: 'notes.txt', change: 'changed' }],
  });
});

test('run shows each action, obeys no escape code, and never calls the model’s word a confirmation', async () => {
  const { env } = await startModel([
    [say('Moving.\x1b[2J'), member('mouse_move', { coordinate: [5000, 1] })],
    'Fine.\x1b[2J',
  ]);

  const { status, stdout, stderr } = await deskhand(['run', 'Do it.'], { env });

  expect(status).toBe(0);
  expect(stderr).toMatch(/1 {2}mouse_move \[5000,1\]\n +error: .*1279/);
  expect(stdout).toMatch(/word alone[^]*Workspace +\/[^]*Turns +2[^]*Tokens[^]*Cost +\$/);
  expect(stdout + stderr).not.toMatch(/confirmed/);
  expect(stdout + stderr).not.toContain('\x1b');
});

test('a task file gives the prompt, the examples, what to open and the check', async () => {
  const create = { width: 64, height: 64, channels: 3, background: 'teal' };
  const root = folder({
    'work/notes.txt': 'one\n',
    'right.png': await sharp({ create }).png().toBuffer(),
    'task.yaml': `${read('examples/task.yaml')}workspace: work\nexamples: [{image: right.png, note: Like this.}]\n`,
  });
  const model = await startModel([addLine(), 'Added.']);

  const { status, stdout } = await deskhand(['run', join(root, 'task.yaml')], { env: model.env });

  expect([status, stdout]).toEqual([0, expect.stringContaining('confirmed by the check')]);
  expect(model.requests[0].body.system[0].text).toContain('Change nothing');
  expect(model.lastBlocks(0).slice(1, 3)).toMatchObject([
    { text: expect.stringContaining('Like this.') },
    { type: 'image' },
  ]);
});

test.for([
  [1, ['--check', 'false'], ['Done.']],
  [1, [], [[report('failed', 'No.')], 'No.']],
  [1, [], () => ({ fault: { status: 429, retryAfter: 0 } })],
  [3, ['--max-turns', '1'], [[member('screenshot')]]],
])('run exits with %i for %j, with no stack trace', async ([expected, flags, script]) => {
  const { env } = await startModel(script);

  const { status, stdout, stderr } = await deskhand(['run', 'Do it.', ...flags], { env });

  expect(status).toBe(expected);
  expect(stdout).toMatch(/^(Failed|Stopped)/m);
  expect(stderr).not.toMatch(/^ +at /m);
});

test.for([
  [['run', 'Do it.'], /no API key.*ANTHROPIC_API_KEY/, { ANTHROPIC_API_KEY: '' }],
  [['run', 'Do it.'], /^(?!.*sk-ant).*API key holds/, { ANTHROPIC_API_KEY: '“sk-ant-pasted”' }],
  [['run', 'Do it.'], /ANTHROPIC_BASE_URL/, { ANTHROPIC_BASE_URL: 'not an address' }],
  [['run', ' '], /task.*empty/],
  [['run', 'Do it.', '--model', 'claude-nope'], /no model "claude-nope".*claude-opus-5-6/],
  [['run', 'Do it.', '--workspace', 'no/such/folder'], /not a folder/],
  [['run', 'Do it.', '--workspace', 'examples', '--open', 'missing.txt'], /missing\.txt/],
  [['run', 'Do it.', '--size', 'big'], /1280x800/],
  [['run', 'Do it.', '--max-turns', '0'], /above 0/],
  [['run', 'Do it.', '--max-cost', '1,50'], /dollars/],
  [['run', 'Do it.', '--secret', 'NOT_SET_ANYWHERE'], /NOT_SET_ANYWHERE/],
  [['run', 'missing.yaml'], /missing\.yaml.*no such file/],
  [['resume', 'nothing'], /nothing/],
])('%j is refused with one message, before any run starts', async ([args, message, env]) => {
  const model = await startModel([]);
  const home = folder();

  const { status, stdout, stderr } = await deskhand([...args, '--json'], {
    env: Object.assign({ DESKHAND_HOME: home }, model.env, env),
  });

  expect([status, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
  expect([model.requests, existsSync(join(home, 'runs'))]).toEqual([[], false]);
});

test.for([
  ['acts', [member('screenshot')]],
  ['says that it is done', 'Done.'],
])(
  'an X server that dies before the model %s fails the run, with the environment as its source',
  async ([, turn]) => {
    const { env } = await startModel(async () => {
      const server = descendants(child.pid).find((pid) => nameOf(pid) === 'Xtigervnc');
      process.kill(server, 'SIGKILL');
      await vi.waitUntil(() => !isRunning(server), { timeout: 60_000 });
      return turn;
    });
    const child = startDeskhand(['run', 'Do it.', '--json'], { env });
    const stdout = collect(child.stdout);

    expect(await once(child, 'close')).toEqual([1, null]);
    expect(JSON.parse(stdout())).toMatchObject({
      status: 'failed',
      stop: { source: 'environment' },
      turns: 1,
    });
  },
);

describe('resume', () => {
  const append = (text) => tool('bash', { command: `echo ${text} >> log` });

  test.for([
    ['SIGINT', 130],
    ['SIGKILL', null],
  ])('after %s in the second of three blocks answers all three, and repeats none', async ([signal, exit]) => {
    const workspace = folder();
    const slow = tool('bash', { command: 'echo two >> log; sleep 100' });
    const model = await startModel([[append('one'), slow, append('three')], 'Picked up.']);
    const child = startDeskhand(['run', 'Do it.', '--workspace', workspace, '--tools', 'bash'], {
      env: model.env,
    });
    await expect.poll(() => read(workspace, 'log')).toBe('one\ntwo\n');
    const early = await deskhand(['resume', 'last'], { env: model.env });
    child.kill(signal);
    const [code] = await once(child, 'close');
    const first = await showRun('last');

    const { status, stdout } = await deskhand(['resume', first.runId, '--json'], { env: model.env });

    const [one, two, three, ...rest] = model.lastBlocks();
    expect([early.status, early.stderr]).toEqual([2, expect.stringContaining('still running')]);
    expect([code, first.status, status, model.rejections]).toEqual([exit, 'interrupted', 0, []]);
    expect([one.is_error, two.is_error, textOf(three)]).toEqual([undefined, true, HALT_TEXT]);
    expect(textOf({ content: rest })).toMatch(RegExp(`new desktop[^]*unknown: bash .*${slow.id}`));
    expect(read(workspace, 'log')).toBe('one\ntwo\n');
    expect(readEntries(JSON.parse(stdout).runId)[0]).toMatchObject({ parent: first.runId, workspace });
  });

  test('after a limit goes on, though the file that was opened has been moved', async () => {
    const workspace = folder({ 'a.txt': 'a\n' });
    const { env } = await startModel([[tool('bash', { command: 'mv a.txt b.txt' })], 'Moved.']);
    const flags = ['--workspace', workspace, '--open', 'a.txt', '--tools', 'bash', '--max-turns', '1'];

    expect((await deskhand(['run', 'Move it.', ...flags], { env })).status).toBe(3);
    expect((await deskhand(['resume', 'last'], { env })).status).toBe(0);
  });
});

test('a person at a terminal answers the model’s question on the same desktop', async () => {
  const model = await startModel([[report('question', 'Which year?')], 'I need the year.', 'Done for 2026.']);
  const env = { ...process.env, ...model.env, NODE: process.execPath, MAIN };
  const terminal = spawn('script', ['-qec', '"$NODE" "$MAIN" run Count', '/dev/null'], { env });
  const screen = collect(terminal.stdout);

  await expect.poll(screen).toContain('Your answer');
  terminal.stdin.write('2026\n');

  expect(await once(terminal, 'close')).toEqual([0, null]);
  expect(model.lastBlocks()[0].text).toBe('2026');
  expect(screen()).toContain('Done for 2026.');
});
