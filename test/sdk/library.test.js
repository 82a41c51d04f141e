import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { HALT_TEXT } from '../../src/actions/wire.ts';
import {
  defineTool,
  GuardedComputerToolset,
  listRuns,
  readEntries,
  record as recordRun,
  replay,
  resume,
  run,
  showRun,
  startDesktop,
  verifyRun,
} from '../../src/surfaces/sdk/index.ts';
import { click, key, member, screenshot, textOf, tool, type } from '../support/blocks.js';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';

const execute = promisify(execFile);
const addLine = (line = 'Checked') => [key('ctrl+End'), type(`${line}\n`), key('ctrl+s'), screenshot()];

async function example(path, script, options) {
  const workspace = folder({ 'notes.txt': 'one\n' });
  const model = await startModel(script);
  const { stdout } = await execute(process.execPath, [path, workspace], {
    env: { ...process.env, ...model.env },
    ...options,
  });
  expect(model.rejections).toEqual([]);
  return {
    stdout,
    model,
    notes: readFileSync(join(workspace, 'notes.txt'), 'utf8'),
    record: await showRun('last'),
  };
}

test('the example of run() prints its events and its result', async () => {
  const { stdout, notes } = await example('examples/run.js', [addLine(), 'Added.']);

  expect(stdout).toMatch(/^1 key allow\n2 type allow\n[^]*done \[\{"path":"notes.txt"/);
  expect(notes).toBe('one\nChecked\n');
});

test('the example of a custom tool has its input checked, and each call journalled', async () => {
  const count = (article) => [tool('count_stock', { article })];
  const { model, notes, record } = await example('examples/custom-tool.js', [
    count(7),
    count('B'),
    count('A-100'),
    addLine('42'),
    'Added.',
  ]);

  expect([1, 2, 3].map((index) => textOf(model.lastBlocks(index)[0]))).toEqual([
    expect.stringMatching(/not valid[^]*article/),
    'There is no article B.',
    '42 in stock',
  ]);
  expect(model.requests[0].body.tools.at(-1).input_schema.required).toEqual(['article']);
  expect(record.steps.slice(0, 3).map(({ status }) => status)).toEqual(['error', 'error', 'ok']);
  expect(notes).toBe('one\n42\n');
});

test('the example of the SDK’s own loop passes the gate, and halts after a failure', async () => {
  const { model, notes, record } = await example('examples/own-loop.js', [
    [click(5000, 1), type('no')],
    addLine(),
    'Added.',
  ]);

  expect(model.requests[0].body.tools).toEqual([{ type: 'computer_toolset_20260801' }]);
  expect(JSON.stringify(model.lastBlocks(1))).toMatch(RegExp(`1279.*${HALT_TEXT}`));
  expect(record).toMatchObject({ surface: 'sdk', status: 'done' });
  expect(record.steps.map(({ status }) => status)).toEqual(['error', 'ok', 'ok', 'ok', 'ok']);
  expect(notes).toBe('one\nChecked\n');
});

test('the example of `await using` compiles against the published types, and seals its journal', async () => {
  const cwd = folder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/deskhand'));
  symlinkSync(resolve('node_modules/@types'), join(cwd, 'node_modules/@types'));
  cpSync('examples/desktop.mts', join(cwd, 'desktop.mts'));
  const flags =
    '--strict --skipLibCheck --target es2022 --module nodenext --lib esnext --types node desktop.mts';
  await execute(resolve('node_modules/.bin/tsc'), flags.split(' '), { cwd });

  const { notes, record } = await example('desktop.mjs', [], { cwd });

  expect([notes, record.status, existsSync(join(cwd, 'screen.png'))]).toEqual([
    'one\nChecked\n',
    'done',
    true,
  ]);
});

test('an aborted run is interrupted, stores no credential, and can be resumed', async () => {
  const { clientOptions } = await startModel([[member('wait', { duration: 100 })], 'Done.']);
  const controller = new AbortController();
  const onEvent = (event) => event.type === 'intent' && controller.abort();

  const first = await run({ task: 'Wait.', clientOptions, signal: controller.signal, onEvent });
  const second = await resume(first.runId, { clientOptions });

  expect([first.status, second.status]).toEqual(['interrupted', 'done']);
  expect(JSON.stringify(readEntries(first.runId))).not.toContain(clientOptions.apiKey);
});

test('the guarded toolset passes a denial on, and ends its loop when the policy stops the run', async () => {
  const desktop = await startDesktop({ policy: 'view-only' });
  onTestFinished(() => desktop.close());
  const toolset = new GuardedComputerToolset(desktop);

  expect(await toolset.toolResult(click(9, 9))).toMatchObject({ is_error: true, toolset_name: 'computer' });
  await expect(desktop.act('type', { text: 'x' })).rejects.toMatchObject({ name: 'ActionError' });
  await expect(toolset.toolResult(click(9, 9))).rejects.toThrow(/stopped \(policy\)/);
  expect(await desktop.close()).toMatchObject({ status: 'stopped', stop: { source: 'policy' } });
});

test('a run is recorded, replayed and read, and the command knows the rows as done', async () => {
  const workspace = folder({ 'notes.txt': 'one\n' });
  const place = folder({ 'rows.csv': 'line\ntwo\nthree\n' });
  const [out, data] = [join(place, 'notes.yaml'), join(place, 'rows.csv')];
  const { clientOptions } = await startModel([addLine(), 'Added.']);
  const { runId } = await run({ task: 'Add a line.', workspace, open: ['notes.txt'], clientOptions });
  await expect(recordRun(runId, { out, param: {} })).rejects.toThrow('"param"');
  await expect(replay(out, { resend: '2' })).rejects.toThrow(/^resend: /);

  const recipe = await recordRun(runId, { out, params: { line: 'Checked' } });
  const left = [];
  const { status, rows } = await replay(out, { data, workspace, onProgress: (count) => left.push(count) });

  expect([recipe.end.files, status, left]).toEqual([['notes.txt'], 'done', [2, 1, 0]]);
  expect((await deskhand(['replay', out, '--data', data, '--workspace', workspace])).stdout).toContain(
    '2 earlier',
  );
  expect(readFileSync(join(workspace, 'notes.txt'), 'utf8')).toBe('one\nChecked\ntwo\nthree\n');
  const listed = await listRuns({ workspace, surface: 'replay' });
  expect(new Set(listed.map((each) => each.runId))).toEqual(new Set(rows.map((row) => row.runId)));
  expect(await verifyRun(rows[0].runId)).toMatchObject({ ok: true, state: 'sealed' });
});

test('the live test passes for a model that does the task, and fails for one that only says so', async () => {
  const live = async (script) =>
    execute(process.execPath, ['test/live/acceptance.js'], {
      env: { ...process.env, ...(await startModel(script)).env },
    });

  expect((await live([addLine(), 'Added.', addLine('Signed'), 'Added.'])).stdout).toContain('right bytes');
  await expect(live(['Added.'])).rejects.toMatchObject({ code: 1 });
});

test.for([
  { options: { polcy: 'strict' }, message: /polcy/ },
  { options: { apiKey: 'sk-kept-out' }, message: /^(?!.*sk-kept-out).*apiKey/ },
  { options: { allow: 'example.com' }, message: /^allow: / },
  { options: { size: '800x600' }, message: /^size: / },
])('the mistaken option $options is refused, not ignored and stored', async ({ options, message }) => {
  await expect(run({ task: 'Do it.', ...options })).rejects.toThrow(message);
  await expect(resume('last', options)).rejects.toThrow(message);
  await expect(replay('examples/recipes/files/recipe.yaml', options)).rejects.toThrow(message);
  await expect(startDesktop(options)).rejects.toThrow(message);
});

test.for([
  [{ left: 3 }, '{"left":3}'],
  [undefined, ''],
  [' \n', ''],
])('a custom tool that returns %j gives text that the API takes', async ([value, text]) => {
  const made = defineTool({ name: 'count', description: 'Counts.', input: z.object({}), run: () => value });

  expect(await made.run({})).toBe(text);
});
