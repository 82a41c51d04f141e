import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { listRuns } from '../../src/journal/list.ts';
import { pruneRuns } from '../../src/journal/prune.ts';
import { undoRun } from '../../src/journal/undo.ts';
import { folder } from '../support/files.js';
import { begin, DONE, newHome, picture, record, stateOf, storedObjects } from './support.js';

const DAY = 86_400_000;
let home;
beforeEach(() => void (home = newHome()));
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

const remaining = async () => (await listRuns()).map((row) => row.runId).reverse();
const stored = () => storedObjects().map((path) => readFileSync(path, 'utf8'));

async function daysAgo(days, start = {}, work) {
  vi.setSystemTime(Date.now() - days * DAY);
  return record(start, work).finally(() => vi.useRealTimers());
}

test('removes old runs and the history that only they needed, and the rest can still be undone', async () => {
  const workspace = folder({ 'a.txt': 'first' });
  const edit = (text) => () => writeFileSync(join(workspace, 'a.txt'), text);
  const old = await daysAgo(40, { workspace }, edit('second'));
  const recent = await daysAgo(2, { workspace }, edit('third'));

  const untouched = stateOf(home);
  const planned = await pruneRuns({ olderThanMs: 30 * DAY, dryRun: true });
  expect(planned.removed).toMatchObject([{ runId: old.runId }]);
  expect(stateOf(home)).toEqual(untouched);

  expect(await pruneRuns({ olderThanMs: 30 * DAY })).toEqual({ ...planned, dryRun: false });
  expect(await remaining()).toEqual([recent.runId]);
  expect(stored()).not.toContain('first');
  await undoRun(recent.runId);
  expect(readFileSync(join(workspace, 'a.txt'), 'utf8')).toBe('second');
});

test('removes the oldest until the rest fit, counting pictures and history', async () => {
  await record({ workspace: folder({ big: 'a'.repeat(100_000) }) });
  await record({}, (journal) => journal.store(picture('b'.repeat(100_000))));
  const newest = await record({ workspace: folder({ big: 'c'.repeat(100_000) }) });
  expect((await pruneRuns({ maxBytes: 150_000 })).remainingBytes).toBeLessThan(150_000);
  expect(await remaining()).toEqual([newest.runId]);
});

test('keeps a running run, its history, and every run that it goes on from', async () => {
  const grandparent = await record({});
  const parent = await record({ parent: grandparent.runId });
  const running = await begin({ parent: parent.runId, workspace: folder({ 'a.txt': 'needed' }) });

  expect(await pruneRuns({ maxBytes: 0 })).toMatchObject({ removed: [], kept: { length: 3 } });
  expect(stored()).toContain('needed');
  await running.end(DONE);
  await pruneRuns({ maxBytes: 0 });
  expect(await remaining()).toEqual([]);
  expect(readdirSync(join(home, 'history'))).toEqual([]);
  expect(existsSync(join(running.start.workspace, 'a.txt'))).toBe(true);
});

test('loses no copy when runs start on a workspace while it is pruned', async () => {
  const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n}.txt`, `text ${n}`]));
  const workspace = folder(files);
  await record({ workspace });
  for (let round = 0; round < 12; round++) {
    const pruning = pruneRuns({ maxBytes: 0 });
    for (let turn = 0; turn < round * 20; turn++) await new Promise(setImmediate);
    const [journal] = await Promise.all([begin({ workspace }), pruning]);
    expect(stored()).toEqual(expect.arrayContaining(Object.values(files)));
    await journal.end(DONE);
  }
});

test('keeps the history of a damaged run for as long as the run', async () => {
  const damaged = await record({ workspace: folder({ 'a.txt': 'evidence' }) });
  writeFileSync(join(damaged.folder, 'journal.jsonl'), 'nonsense\n');
  await pruneRuns({ olderThanMs: DAY });
  expect(stored()).toContain('evidence');
  await pruneRuns({ maxBytes: 0 });
  expect(stored()).toEqual([]);
});

test('prunes by itself when a run ends, sparing that run, and then rests', async () => {
  await record({});
  vi.stubEnv('DESKHAND_KEEP_SIZE', '1B');
  vi.setSystemTime(Date.now());
  const first = await record({});
  expect(await remaining()).toEqual([first.runId]);
  await record({});
  expect(await remaining()).toHaveLength(2);

  vi.setSystemTime(Date.now() + DAY);
  const later = await record({});
  expect(await remaining()).toEqual([later.runId]);
});

test('refuses an age that could mean minutes or months, before a run starts', async () => {
  vi.stubEnv('DESKHAND_KEEP_FOR', '6m');
  await expect(begin()).rejects.toThrow('DESKHAND_KEEP_FOR takes a number and a unit');
});
