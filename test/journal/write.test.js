import {
  appendFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { beforeEach, expect, test, vi } from 'vitest';
import { listRuns } from '../../src/journal/list.ts';
import { findRun, readEntries, readPicture, runStatus, showRun } from '../../src/journal/read.ts';
import { verifyRun } from '../../src/journal/verify.ts';
import { folder } from '../support/files.js';
import {
  begin,
  DONE,
  intent,
  newHome,
  outcome,
  picture,
  record,
  runElsewhere,
  spawnWriter,
  START,
  takeSteps,
  turn,
} from './support.js';

beforeEach(() => void newHome());

test('shows the full record of a step', async () => {
  const review = { approved: false, reviewer: 'terminal:ana', at: '2026-08-01T10:00:00.000Z' };
  const stop = { source: 'human', reason: 'Not that one.' };
  const { runId } = await record({ task: 'Pay' }, (journal) => {
    journal.append(turn());
    journal.append(turn({ costUsd: 0.2 }));
    journal.append(intent(1, { decision: 'ask', rule: 'pay', review }));
    journal.append(outcome(1, { status: 'denied', stop, screenshot: journal.store(picture('seen')) }));
  });

  const run = await showRun(runId);
  expect(run).toMatchObject({
    status: 'done',
    task: 'Pay',
    turns: 2,
    costUsd: 0.3,
    usage: { output_tokens: 10 },
  });
  expect(run.steps).toMatchObject([
    {
      toolUseId: 'toolu_1',
      requestId: 'req_1',
      tool: 'left_click',
      input: { coordinate: [10, 20] },
      policyVersion: 'v1',
      decision: 'ask',
      rule: 'pay',
      reviewer: 'terminal:ana',
      review,
      status: 'denied',
      stop,
    },
  ]);
  expect(readFileSync(run.steps[0].screenshot, 'utf8')).toBe('seen');
});

test('gives a step the late question, refusal and picture that followed it', async () => {
  const { runId } = await record({}, (journal) => {
    journal.append(intent(1));
    journal.append(outcome(1));
    journal.append({
      type: 'question',
      id: 'q',
      step: 1,
      action: '',
      recipient: '',
      expectedChange: '',
      values: [],
    });
    journal.append({
      type: 'answer',
      id: 'q',
      approved: false,
      reviewer: 'console',
      at: '2026-08-01T10:00:00Z',
    });
    journal.append({
      type: 'network',
      step: 1,
      method: 'POST',
      url: 'http://a.test/',
      sends: true,
      verdict: 'refused',
    });
    journal.append(outcome(1, { status: 'denied' }));
    journal.append({ type: 'note', topic: 'look', text: '', screenshot: journal.store(picture('later')) });
  });

  const [step] = (await showRun(runId)).steps;
  expect(step).toMatchObject({
    decision: 'ask',
    reviewer: 'console',
    status: 'denied',
    network: [{ verdict: 'refused' }],
  });
  expect(readFileSync(step.screenshot, 'utf8')).toBe('later');
});

test('tells watchers the same entries that a reader gets, even if one of them throws', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const seen = [];
  const { runId } = await record({}, async (journal) => {
    journal.watch(() => {
      throw new Error('broken view');
    });
    journal.watch((entry) => seen.push(entry));
    await takeSteps(journal, 2);
  });
  warn.mockRestore();

  expect(seen).toHaveLength(5);
  expect(readEntries(runId, 1)).toEqual(seen);
});

test('stores equal pictures once, and serves nothing but pictures', async () => {
  const journal = await begin();
  const path = journal.store(picture('same'));
  expect(journal.store(picture('same'))).toBe(path);
  await journal.end(DONE);

  expect(readdirSync(join(journal.folder, 'pictures'))).toHaveLength(1);
  expect(readPicture(journal.runId, path).bytes.toString()).toBe('same');
  expect(() => readPicture(journal.runId, '../../keys/journal.key')).toThrow('has no picture');
  writeFileSync(join(journal.folder, path), 'other');
  expect(() => readPicture(journal.runId, path)).toThrow('was altered');
});

test('takes no entry after the seal', async () => {
  const journal = await begin();
  await journal.end(DONE);
  expect(() => journal.append(intent(1))).toThrow('sealed');
  expect((await verifyRun(journal.runId)).state).toBe('sealed');
});

test('keeps everything it stores from other users', async () => {
  await record({ workspace: folder({ 'a.txt': 'private' }) }, (journal) => takeSteps(journal, 1));
  const home = process.env.DESKHAND_HOME;
  const paths = ['', ...readdirSync(home, { recursive: true })];
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.filter((path) => statSync(join(home, path)).mode & 0o077)).toEqual([]);
});

test('shows a killed run as interrupted, and its step in flight as unknown', async () => {
  const run = await runElsewhere();
  expect(runStatus(run.runId)).toBe('running');
  await run.kill();
  appendFileSync(join(run.folder, 'journal.jsonl'), '{"seq":4,"ti');

  expect(await showRun(run.runId)).toMatchObject({
    status: 'interrupted',
    steps: [{ status: 'ok' }, { status: 'unknown' }],
  });
  expect(await verifyRun(run.runId)).toMatchObject({ ok: true, state: 'interrupted' });
});

test('is not fooled by a new process with the old pid', async () => {
  const run = await runElsewhere();
  await run.kill();
  const owner = join(run.folder, 'owner');
  const [space, , began] = readFileSync(owner, 'utf8').split(' ');
  writeFileSync(owner, `${space} ${process.pid} ${began}`);
  expect(runStatus(run.runId)).toBe('interrupted');
});

test("judges another machine's run by its heartbeat", async () => {
  const run = await runElsewhere();
  await run.kill();
  const owner = join(run.folder, 'owner');
  writeFileSync(owner, 'another-boot/pid:[1] 7 7');
  expect(runStatus(run.runId)).toBe('running');
  utimesSync(owner, 1, 1);
  expect(runStatus(run.runId)).toBe('interrupted');
});

/** Runs a program with its state folder on a disk of 300 kB. */
const smallDisk = (home) => [
  'bwrap',
  '--dev-bind',
  '/',
  '/',
  '--size',
  '300000',
  '--tmpfs',
  home,
  '--setenv',
  'DESKHAND_HOME',
  home,
];

test('gives the space back when a workspace does not fit on the disk', async () => {
  const home = folder();
  const workspace = folder({ a: 'a'.repeat(200_000), b: 'b'.repeat(200_000) });
  const child = spawnWriter(
    `import { readdirSync } from 'node:fs';
    const error = await startJournal(${JSON.stringify({ ...START, workspace })}).catch((error) => error.message);
    console.log(JSON.stringify({ error, left: readdirSync(${JSON.stringify(home)}, { recursive: true }) }));`,
    smallDisk(home),
  );
  const { error, left } = JSON.parse(await text(child.stdout));
  expect(error).toContain('the disk is full');
  expect(left.filter((path) => /^(history|runs|staging)\//.test(path))).toEqual([]);
});

test('on a full disk refuses every later write, and leaves a journal that opens', async () => {
  const [home, copy] = [folder(), process.env.DESKHAND_HOME];
  const child = spawnWriter(
    `import { cpSync } from 'node:fs';
    const journal = await startJournal(${JSON.stringify({ ...START, workspace: folder() })});
    const errors = [];
    let step = 0;
    for (; errors.length === 0; step++) {
      const entry = { ...${JSON.stringify(intent(0, { input: 'x'.repeat(5000) }))}, step: step + 1 };
      await journal.commit(entry).catch((error) => errors.push(error.message));
    }
    await journal.end(${JSON.stringify(DONE)}).catch((error) => errors.push(error.message));
    cpSync(${JSON.stringify(home)}, ${JSON.stringify(copy)}, { recursive: true });
    console.log(JSON.stringify({ errors, committed: step - 1 }));`,
    smallDisk(home),
  );
  const { errors, committed } = JSON.parse(await text(child.stdout));

  expect(errors).toEqual([
    expect.stringContaining('the disk is full'),
    expect.stringContaining('the disk is full'),
  ]);
  const run = await showRun('last');
  expect(run.status).toBe('interrupted');
  expect(run.steps).toHaveLength(committed);
  expect(readFileSync(join(findRun('last'), 'owner'), 'utf8')).toBe('');
  expect(await verifyRun('last')).toMatchObject({ ok: true, state: 'interrupted' });
});

test('seals the steps of a run whose workspace has vanished', async () => {
  const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const workspace = folder({ 'a.txt': 'a' });
  const { runId } = await record({ workspace }, () => rmSync(workspace, { recursive: true }));
  warn.mockRestore();
  expect(readEntries(runId).at(-2)).toMatchObject({ type: 'note', topic: 'workspace' });
  expect((await verifyRun(runId)).state).toBe('sealed');
});

test('processes that start at once on a new state folder share one key', async () => {
  const runs = await Promise.all([runElsewhere(), runElsewhere(), runElsewhere()]);
  await Promise.all(runs.map((run) => run.kill()));
  for (const { runId } of runs) expect((await verifyRun(runId)).ok).toBe(true);
});

test('finds a run by a unique part of its id, and never by a path', async () => {
  const [first, second] = [await record({}), await record({})];
  expect(findRun(first.runId.slice(0, -1))).toBe(first.folder);
  expect(findRun(first.runId.slice(-8))).toBe(first.folder);
  expect(findRun('last')).toBe(second.folder);
  expect(() => findRun(first.runId.slice(0, 2))).toThrow('matches 2 runs');
  for (const name of ['', '..', first.folder]) expect(() => findRun(name)).toThrow('No run');
});

test('lists runs newest first, by filter, with a damaged one among them', async () => {
  const workspace = folder();
  const a = await record({ workspace, task: `Enter the INVOICES ${'x'.repeat(5000)}` }, (journal) =>
    takeSteps(journal, 2),
  );
  const b = await record({ surface: 'mcp' }, undefined, {
    ...DONE,
    status: 'failed',
    text: 'y'.repeat(5000),
  });
  const c = await record({});
  writeFileSync(join(c.folder, 'journal.jsonl'), 'nonsense\n');
  const ids = async (filter) => (await listRuns(filter)).map((row) => row.runId);

  expect(await listRuns()).toMatchObject([
    { status: 'damaged' },
    { status: 'failed' },
    { status: 'done', steps: 2 },
  ]);
  expect(await ids({ status: 'failed' })).toEqual([b.runId]);
  expect(await ids({ surface: 'mcp' })).toEqual([b.runId]);
  expect(await ids({ workspace })).toEqual([a.runId]);
  expect(await ids({ search: 'invoices' })).toEqual([a.runId]);
  expect(await ids({ before: c.runId, limit: 1 })).toEqual([b.runId]);
  expect(await ids({ since: new Date(Date.now() + 1000) })).toEqual([]);
  expect(await ids({ since: new Date(Date.now() - 3_600_000) })).toHaveLength(3);
});
