import { appendFileSync, cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { DONE, intent, newHome, outcome, record, takeSteps } from './support.js';

const runs = (...args) => deskhand(['runs', ...args]);
const json = async (...args) => JSON.parse((await runs(...args, '--json')).stdout);

let run;
let notes;
beforeEach(async () => {
  newHome();
  const workspace = folder({ 'notes.txt': 'one\n' });
  notes = join(workspace, 'notes.txt');
  run = await record({ workspace, task: 'Add a line' }, async (journal) => {
    await takeSteps(journal, 2);
    appendFileSync(notes, 'Checked\n');
  });
});

test('lists runs, and shows one with its steps and diff', async () => {
  expect((await runs('list')).stdout).toMatch(new RegExp(`${run.runId} .* done +2 +1 .*Add a line`));
  expect(await json('list', '--status', 'failed')).toEqual([]);
  expect(await json('list', '--since', '1h')).toMatchObject([{ runId: run.runId }]);
  expect((await runs('show', run.runId.slice(0, 10))).stdout).toMatch(
    /2 +ok +left_click \(10, 20\)[^]*\+Checked/,
  );
  const { folder: _, ...summary } = run;
  expect(await json('show', run.runId)).toMatchObject({ ...summary, steps: { length: 2 } });
});

test("prints no control character from a run's text", async () => {
  const text = 'a\u001b]0;title\u0007\u009b2J\r\u202eb';
  const workspace = folder();
  const stop = { source: 'policy', reason: text };
  const work = (journal) => {
    journal.append(intent(1, { tool: text, input: { target: text }, target: { window: text } }));
    journal.append(outcome(1, { status: 'error', text, stop }));
    writeFileSync(join(workspace, text), text);
  };
  await record({ workspace, task: text }, work, { ...DONE, text, stop });
  for (const args of [
    ['list'],
    ['show', 'last'],
    ['show', 'last', '--json'],
    ['export', 'last', '--format', 'csv'],
    ['undo', 'last'],
  ]) {
    const { stdout } = await runs(...args);
    expect(stdout).toContain('\\u001b');
    expect(stdout.replace(/\r?\n/g, '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

test('verify exits 0 on another machine with the printed key, and 1 once the record is changed', async () => {
  const elsewhere = folder({ 'key.pub': (await runs('key')).stdout });
  cpSync(run.folder, join(elsewhere, 'copy'), { recursive: true });
  newHome();
  const verify = () => runs('verify', join(elsewhere, 'copy'), '--key', join(elsewhere, 'key.pub'));
  expect((await verify()).status).toBe(0);

  const journal = join(elsewhere, 'copy/journal.jsonl');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('toolu_2', 'toolu_3'));
  expect(await verify()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Line 4 (entry 3) was changed'),
  });
});

test("export takes the format from the file's name, and keeps the file private", async () => {
  const out = join(folder(), 'steps.CSV');
  await runs('export', 'last', '--out', out);
  expect(readFileSync(out, 'utf8')).toMatch(/^\ufeffrunId,step,/);
  expect(statSync(out).mode & 0o077).toBe(0);
  expect((await runs('export', 'last')).stdout).toMatch(/^<!doctype html>/);
});

test('undo exits 1 and names a file that was changed since, and --force goes ahead', async () => {
  appendFileSync(notes, 'mine\n');
  expect(await runs('undo', run.runId)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('notes.txt'),
  });
  expect((await runs('undo', run.runId, '--force')).status).toBe(0);
  expect(readFileSync(notes, 'utf8')).toBe('one\n');
});

test('prune removes runs only past a limit, and not in a dry run', async () => {
  expect((await json('prune', '--older-than', '1d')).removed).toEqual([]);
  expect((await runs('prune', '--max-size', '1kB', '--dry-run')).stdout).toContain('Would remove 1 run');
  expect((await json('prune', '--older-than', '0s')).removed).toMatchObject([{ runId: run.runId }]);
  expect((await runs('list')).stdout).toBe('No runs yet.\n');
});

test.each([
  [['show', 'nothing'], 'No run "nothing"'],
  [['prune'], '--older-than'],
  [['prune', '--max-size', '5'], '500MB'],
  [['list', '--since', '2026-99-99'], 'takes a date'],
  [['verify', 'last', '--key', 'package.json'], 'not a key'],
  [['export', 'last', '--out', 'no/such/folder.html'], 'Cannot write the report'],
])('%j is wrong usage', async (args, message) => {
  expect(await runs(...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});
