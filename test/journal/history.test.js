import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { diffsOf } from '../../src/journal/diffs.ts';
import { scan } from '../../src/journal/history/scan.ts';
import { Store } from '../../src/journal/history/store.ts';
import { showRun } from '../../src/journal/read.ts';
import { undoRun } from '../../src/journal/undo.ts';
import { claimWorkspace } from '../../src/runtime/claim.ts';
import { undoAlone } from '../../src/runtime/undo.ts';
import { folder } from '../support/files.js';
import { begin, DONE, newHome, record, runElsewhere, stateOf, storedObjects } from './support.js';

let workspace;
const at = (path) => join(workspace, path);
const write = (path, content) => fs.writeFileSync(at(path), content);
const read = (path) => fs.readFileSync(at(path), 'utf8');
const remove = (path) => fs.rmSync(at(path), { recursive: true, force: true });
const run = (work) => record({ workspace }, work);

beforeEach(() => {
  newHome();
  workspace = folder({ 'notes.txt': 'one\ntwo\n', 'old.txt': 'old\n', 'sub/deep.txt': 'deep\n' });
});

test('lists and compares what was added, changed and deleted', async () => {
  const { runId, files } = await run(() => {
    write('notes.txt', 'one\n2\n');
    write('счёт.ods', Buffer.from([0, 1, 2]));
    write('.~lock.счёт.ods#', '');
    remove('old.txt');
    fs.chmodSync(at('sub/deep.txt'), 0o700);
  });

  expect(files).toEqual([
    { path: 'notes.txt', change: 'changed' },
    { path: 'old.txt', change: 'deleted' },
    { path: 'sub/deep.txt', change: 'changed' },
    { path: 'счёт.ods', change: 'added' },
  ]);
  expect(await diffsOf(runId)).toMatchObject([
    { patch: '@@ -1,2 +1,2 @@\n one\n-two\n+2' },
    { patch: '@@ -1,1 +0,0 @@\n-old' },
    { patch: null, notes: [expect.stringMatching(/^mode \d+ → 700$/)] },
    { patch: null, notes: ['not UTF-8 text, 3 B'] },
  ]);
});

test('sees an edit that keeps the size and puts the time back, and ignores a mere touch', async () => {
  fs.utimesSync(at('notes.txt'), 1000, 1000);
  await expect.poll(async () => (await scan(workspace, new Map())).get('notes.txt').fresh).toBeUndefined();
  const { files } = await run(() => {
    write('notes.txt', 'ONE\nTWO\n');
    fs.utimesSync(at('notes.txt'), 1000, 1000);
    fs.utimesSync(at('old.txt'), 5, 5);
  });
  expect(files).toEqual([{ path: 'notes.txt', change: 'changed' }]);
});

test('notes at the start of a rerun whether the files are as they were', async () => {
  const runs = [await run(), await run(() => write('notes.txt', 'x')), await run()];
  const [a, b, c] = await Promise.all(
    runs.map(async ({ runId }) => (await showRun(runId)).filesAtStart.digest),
  );
  expect(a).toBe(b);
  expect(c).not.toBe(b);
});

test('reads and stores only what changed', async () => {
  for (let n = 0; n < 1500; n++) write(`file-${n}`, `content ${n}`);
  await expect.poll(async () => (await scan(workspace, new Map())).get('file-1499').fresh).toBeUndefined();
  const known = await scan(workspace, new Map());
  await run();
  const before = storedObjects().length;
  await run(() => write('file-7', 'new'));
  // The file, its page of the listing, and the list of pages.
  expect(storedObjects()).toHaveLength(before + 3);

  const sizes = [];
  await scan(workspace, known, async (_, size) => String(sizes.push(size)));
  expect(sizes).toEqual([3]);
});

test('copies nothing through a link, and does not wait on a pipe', async () => {
  const outside = folder({ 'secret.txt': 'outside the workspace' });
  const { runId } = await run(() => {
    fs.symlinkSync(outside, at('folder-link'));
    fs.symlinkSync(join(outside, 'secret.txt'), at('file-link'));
    execFileSync('mkfifo', [at('pipe')]);
  });
  expect((await diffsOf(runId)).map((diff) => diff.path)).toEqual(['file-link', 'folder-link', 'pipe']);
  expect(storedObjects().map((path) => fs.readFileSync(path, 'utf8'))).not.toContain('outside the workspace');
});

test('undoes any changes exactly, and undoes the undo', async () => {
  const outside = folder({ b: 'outside', 'a/b': 'outside' });
  const untouched = stateOf(outside);
  const path = fc.array(fc.constantFrom('a', 'b', 'a b', '\xff\n'), { minLength: 1, maxLength: 3 });
  const edits = fc.array(fc.tuple(fc.constantFrom('file', 'folder', 'link', 'remove'), path, fc.nat(2)), {
    maxLength: 8,
  });
  const apply = (list) => {
    for (const [kind, names, variant] of list) {
      const upTo = (count) => Buffer.from(join(workspace, ...names.slice(0, count)), 'latin1');
      for (let depth = 1; depth < names.length; depth++) {
        if (fs.lstatSync(upTo(depth), { throwIfNoEntry: false })?.isDirectory()) continue;
        fs.rmSync(upTo(depth), { force: true });
        fs.mkdirSync(upTo(depth));
      }
      const target = upTo(names.length);
      fs.rmSync(target, { recursive: true, force: true });
      if (kind === 'file')
        fs.writeFileSync(target, 'x'.repeat(variant), { mode: [0o644, 0o755, 0o400][variant] });
      if (kind === 'folder') fs.mkdirSync(target, [0o755, 0o700, 0o750][variant]);
      if (kind === 'link') fs.symlinkSync([outside, join(outside, 'b'), 'nowhere'][variant], target);
    }
  };
  await fc.assert(
    fc.asyncProperty(edits, edits, async (first, second) => {
      workspace = folder();
      apply(first);
      const before = stateOf(workspace);
      const { runId } = await run(() => apply(second));
      const after = stateOf(workspace);

      const undo = await undoRun(runId);
      expect(stateOf(workspace)).toEqual(before);
      if (undo.runId) await undoRun(undo.runId);
      expect(stateOf(workspace)).toEqual(after);
      expect(stateOf(outside)).toEqual(untouched);
    }),
    { numRuns: 120 },
  );
});

test('refuses to overwrite a later change, unless told to skip it or to force it', async () => {
  const { runId } = await run(() => {
    write('notes.txt', 'by the run');
    remove('old.txt');
  });
  write('notes.txt', 'by a person');
  const edited = stateOf(workspace);

  expect(await undoRun(runId)).toMatchObject({ status: 'refused', conflicts: [{ path: 'notes.txt' }] });
  expect((await undoRun(runId, { conflicts: 'overwrite', dryRun: true })).files).toHaveLength(2);
  expect(stateOf(workspace)).toEqual(edited);
  await undoRun(runId, { conflicts: 'skip' });
  expect([read('notes.txt'), read('old.txt')]).toEqual(['by a person', 'old\n']);
  const forced = await undoRun(runId, { conflicts: 'overwrite' });
  expect(read('notes.txt')).toBe('one\ntwo\n');
  expect((await undoRun(runId)).status).toBe('unchanged');
  await undoRun(forced.runId);
  expect(read('notes.txt')).toBe('by a person');
});

test("keeps a person's file in a folder that the run made", async () => {
  const { runId } = await run(() => {
    fs.mkdirSync(at('out'));
    write('out/report.txt', 'by the run');
  });
  write('out/mine.txt', 'mine');
  expect((await undoRun(runId)).status).toBe('undone');
  expect(fs.readdirSync(at('out'))).toEqual(['mine.txt']);
});

test("writes through no link that took a folder's place after the run, and no hard link", async () => {
  const outside = folder({ 'deep.txt': 'by the run', 'linked.txt': 'outside' });
  const untouched = stateOf(outside);
  const { runId } = await run(() => {
    remove('sub/deep.txt');
    remove('notes.txt');
    fs.linkSync(join(outside, 'linked.txt'), at('notes.txt'));
  });
  remove('sub');
  fs.symlinkSync(outside, at('sub'));

  expect((await undoRun(runId)).conflicts).toMatchObject([{ path: 'sub/deep.txt' }]);
  await undoRun(runId, { conflicts: 'overwrite' });
  expect([read('sub/deep.txt'), read('notes.txt')]).toEqual(['deep\n', 'one\ntwo\n']);
  expect(stateOf(outside)).toEqual(untouched);
});

test.runIf(process.getuid() === 0)('gives a restored file back to its owner', async () => {
  fs.chownSync(at('old.txt'), 1234, 1234);
  await undoRun((await run(() => remove('old.txt'))).runId);
  expect(fs.statSync(at('old.txt'))).toMatchObject({ uid: 1234, gid: 1234 });
});

test('changes nothing if a copy or the journal is damaged, or a run is at work', async () => {
  const done = await run(() => ['notes.txt', 'old.txt'].forEach(remove));
  const state = stateOf(workspace);
  const going = await begin({ workspace });
  await expect(undoRun(done.runId)).rejects.toThrow('still working');
  await going.end(DONE);

  fs.writeFileSync(
    storedObjects().find((path) => fs.readFileSync(path, 'utf8') === 'old\n'),
    'odd\n',
  );
  await expect(undoRun(done.runId)).rejects.toThrow('missing or altered');
  fs.appendFileSync(join(done.folder, 'journal.jsonl'), 'x');
  await expect(undoRun(done.runId)).rejects.toThrow('damaged journal');
  expect(stateOf(workspace)).toEqual(state);
});

test("lists, compares and undoes a killed run's changes, apart from the next run's", async () => {
  const killed = await runElsewhere(workspace);
  write('notes.txt', 'one\n');
  await killed.kill();
  expect(await diffsOf(killed.runId)).toMatchObject([
    { path: 'notes.txt', patch: expect.stringContaining('-two') },
  ]);
  await run(() => write('next.txt', 'next'));

  expect((await showRun(killed.runId)).files).toEqual([{ path: 'notes.txt', change: 'changed' }]);
  await undoRun(killed.runId);
  expect([read('notes.txt'), read('next.txt')]).toEqual(['one\ntwo\n', 'next']);
});

test('does not take what was written after a run died for its work', async () => {
  const killed = await runElsewhere(workspace);
  await killed.kill();
  for (const name of ['owner', 'journal.jsonl']) fs.utimesSync(join(killed.folder, name), 1000, 1000);
  write('notes.txt', 'by a person');
  write('mine.txt', 'by a person');

  expect((await showRun(killed.runId)).files).toEqual([]);
  expect(await undoRun(killed.runId)).toMatchObject({
    status: 'refused',
    conflicts: [{ path: 'notes.txt' }],
  });
});

/** Kills a run, and dates its last sign of life so that all until now is in time and all from now on is late. */
async function killAfter(work) {
  const killed = await runElsewhere(workspace);
  work();
  await killed.kill();
  const deadBy = Date.now() + 5;
  for (const name of ['owner', 'journal.jsonl'])
    fs.utimesSync(join(killed.folder, name), 0, (deadBy - 1250) / 1000);
  await expect.poll(() => Date.now()).toBeGreaterThan(deadBy + 30);
  return killed.runId;
}

test.for([false, true])(
  'does not take what was deleted or moved after a run died for its work (a next run: %s)',
  async (next) => {
    const photos = folder({ 'photos/cat.jpg': 'cat' });
    fs.mkdirSync(at('other'));
    write('other/gone.txt', 'gone');
    const runId = await killAfter(() => remove('other/gone.txt'));
    remove('old.txt');
    fs.renameSync(at('sub'), at('renamed'));
    fs.renameSync(join(photos, 'photos'), at('photos'));
    if (next) await run();
    const theirs = stateOf(workspace);

    expect((await showRun(runId)).files).toEqual([{ path: 'other/gone.txt', change: 'deleted' }]);
    expect((await undoRun(runId)).status).toBe('refused');
    await undoRun(runId, { conflicts: 'skip' });
    expect(stateOf(workspace)).toEqual({ ...theirs, 'other/gone.txt': expect.any(String) });
  },
);

/** Root can read any folder, so there the test goes on as an ordinary user. */
function asOrdinaryUser() {
  if (process.getuid() !== 0) return;
  execFileSync('chown', ['-R', '4321', process.env.DESKHAND_TEST_SCRATCH]);
  process.seteuid(4321);
  onTestFinished(() => process.seteuid(0));
}

test.for([0o000, 0o444])('touches nothing in a folder that the run closed with mode %i', async (mode) => {
  asOrdinaryUser();
  const before = stateOf(workspace);
  const { runId, files } = await run(() => {
    write('sub/deep.txt', 'by the run');
    fs.chmodSync(at('sub'), mode);
  });

  expect(files.map(({ path }) => path)).toEqual(['sub']);
  expect(await undoRun(runId, { conflicts: 'overwrite' })).toMatchObject({
    status: 'unchanged',
    conflicts: [{ path: 'sub', reason: expect.stringContaining('chmod') }, { path: 'sub/deep.txt' }],
  });
  fs.chmodSync(at('sub'), 0o700);
  await undoRun(runId, { conflicts: 'overwrite' });
  expect(stateOf(workspace)).toEqual(before);
});

test('does not take the files in a folder that the run opened for new ones', async () => {
  asOrdinaryUser();
  fs.chmodSync(at('sub'), 0);
  const { runId } = await run(() => fs.chmodSync(at('sub'), 0o755));

  await undoRun(runId, { conflicts: 'overwrite' });
  expect(read('sub/deep.txt')).toBe('deep\n');
});

test('refuses a workspace that is too large to copy, and copies none of it', async () => {
  vi.stubEnv('DESKHAND_MAX_WORKSPACE', '10B');
  onTestFinished(() => vi.unstubAllEnvs());

  await expect(run()).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining('over 10 B'),
  });
  expect(fs.existsSync(join(process.env.DESKHAND_HOME, 'history'))).toBe(false);
});

test('refuses a later run whose new files it could not copy', async () => {
  await run();
  vi.stubEnv('DESKHAND_MAX_WORKSPACE', '1MB');
  onTestFinished(() => vi.unstubAllEnvs());
  fs.writeFileSync(at('film.mkv'), Buffer.alloc(2e6));

  await expect(run()).rejects.toThrow('"film.mkv" does not fit');
});

test('copies no more than the limit of what a run makes, and can still take it back', async () => {
  vi.stubEnv('DESKHAND_MAX_WORKSPACE', '1MB');
  onTestFinished(() => vi.unstubAllEnvs());
  const names = ['a', 'b', 'c'];
  const { runId, files } = await run(() => {
    for (const name of names) fs.writeFileSync(at(name), name.repeat(900_000));
    remove('sub/deep.txt');
  });
  const { objects } = Store.of(workspace);
  const copies = fs.readdirSync(objects).filter((name) => fs.statSync(join(objects, name)).size === 900_000);

  await undoRun(runId, { conflicts: 'overwrite' });

  expect([files.length, copies.length]).toEqual([4, 1]);
  expect([names.filter((name) => fs.existsSync(at(name))), read('sub/deep.txt')]).toEqual([[], 'deep\n']);
});

test('gives a restored file its date back', async () => {
  const date = new Date('2019-05-06T07:08:09Z');
  fs.utimesSync(at('notes.txt'), date, date);
  const { runId } = await run(() => remove('notes.txt'));

  await undoRun(runId, {});

  expect(fs.statSync(at('notes.txt')).mtime).toEqual(date);
});

test('undoes nothing while a desktop has a folder inside the workspace', async () => {
  const { runId } = await run(() => remove('sub/deep.txt'));
  const release = await claimWorkspace(at('sub'));

  await expect(undoAlone(runId, {})).rejects.toThrow('overlaps');
  release();
  expect((await undoAlone(runId, {})).status).toBe('undone');
});
