import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { predecessors } from '../../src/fleet/tasks.ts';
import { deskhand, startDeskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { report, startModel } from '../support/model.js';
import { bash, byTask, linesOf } from './support.js';

const taskFile = (task, more = '') => `task: ${task}\ntools: [bash]\n${more}`;

test('task files run side by side, each in its own workspace, and one failure spares the others', async () => {
  const cwd = folder({
    'a.yaml': taskFile('job-a'),
    'b.yaml': taskFile('job-b'),
    'c.yaml': taskFile('job-c'),
  });
  const begun = new Set();
  const model = await startModel(
    byTask(async (name, turn) => {
      begun.add(name);
      // No task gets a reply until all three have asked.
      await expect.poll(() => begun.size).toBe(3);
      return name === 'job-b'
        ? [[report('failed', 'No.')], 'No.'][turn]
        : [[bash(`echo ${name} >out`)], 'Done.'][turn];
    }),
  );
  const { status, stdout } = await deskhand(['run', 'a.yaml', 'b.yaml', 'c.yaml', '--json'], {
    cwd,
    env: model.env,
  });
  const results = linesOf(stdout).toSorted((one, other) => one.taskFile.localeCompare(other.taskFile));
  expect([status, ...results.map((result) => result.status)]).toEqual([1, 'done', 'failed', 'done']);
  expect([0, 2].map((at) => readFileSync(join(results[at].workspace, 'out'), 'utf8'))).toEqual([
    'job-a\n',
    'job-c\n',
  ]);
});

test('task files with one workspace take turns, in the order given', async () => {
  const cwd = folder({
    'w/log': '',
    'a.yaml': taskFile('job-a', 'workspace: w'),
    'b.yaml': taskFile('job-b', 'workspace: w'),
  });
  const model = await startModel(byTask((name, turn) => [[bash(`echo ${name} >>log`)], 'Done.'][turn]));
  const { status, stdout, stderr } = await deskhand(['run', 'b.yaml', 'a.yaml'], { cwd, env: model.env });
  expect([status, readFileSync(join(cwd, 'w/log'), 'utf8')]).toEqual([0, 'job-b\njob-a\n']);
  expect(stderr).toContain('a.yaml waits for b.yaml');
  expect(stdout).toMatch(/== b\.yaml.*Done.*== a\.yaml.*Done/s);
});

test('a task waits for those in, at and around its workspace, and for its profile', () => {
  const root = folder({ 'a/x/f': '', 'a/y/f': '', 'b/f': '' });
  const tasks = ['a/x', 'a/y', 'b', 'a', 'a/x'].map((name) => ({ workspace: join(root, name) }));
  const waits = predecessors([...tasks, {}, { profile: 'work' }, { profile: 'work' }]);
  expect(waits).toEqual([[], [], [], [0, 1], [0, 3], [], [], [6]]);
});

test('a mistake in any file is found before one starts', async () => {
  const cwd = folder({ 'a.yaml': taskFile('job-a'), 'b.yaml': taskFile('job-b', 'secrets: [NOT_SET]') });
  const model = await startModel(['Done.']);
  const { status, stderr } = await deskhand(['run', 'a.yaml', 'b.yaml'], { cwd, env: model.env });
  expect([status, model.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('b.yaml: The secret NOT_SET');
});

test('words without quotes are not taken for several tasks', async () => {
  const { status, stderr } = await deskhand(['run', 'add', 'a', 'line']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('between quotes')]);
});

test('Ctrl-C ends the task under way, and those that wait never begin', async () => {
  const cwd = folder({ 'a.yaml': taskFile('job-a'), 'b.yaml': taskFile('job-b') });
  const model = await startModel(() => new Promise(() => {}));
  const child = startDeskhand(['run', 'a.yaml', 'b.yaml', '--parallel', '1', '--json'], {
    cwd,
    env: model.env,
  });
  const ended = Promise.all([once(child, 'close'), text(child.stdout)]);
  await expect.poll(() => model.requests.length).toBe(1);
  child.kill('SIGINT');
  const [[status], stdout] = await ended;
  expect([status, model.requests.length]).toEqual([130, 1]);
  expect(linesOf(stdout)).toMatchObject([
    { taskFile: 'b.yaml', status: 'interrupted', runId: null },
    { taskFile: 'a.yaml', status: 'interrupted', runId: expect.any(String) },
  ]);
});
