import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test as anyTest } from 'vitest';
import { readEntries } from '../../src/journal/read.ts';
import { recordForm, startSite, writeRows } from '../recipes/support.js';
import { deskhand, startDeskhand } from '../support/cli.js';
import { startTemporal, startWorker } from '../support/temporal.js';
import { canTestWith } from '../support/tools.js';
import { jobFolders, workerOf } from './support.js';

const test = anyTest.runIf(canTestWith('temporal'));
let temporal, site, recipe;
const rowsOf = (count) => Array.from({ length: count }, (_, at) => ({ name: `Name ${at}`, code: `c${at}` }));
const command = (data, ...more) => [
  'replay',
  recipe,
  '--data',
  data,
  '--ledger',
  `${data}.ledger`,
  '--allow-send',
  site.host,
  '--timeout',
  '60',
  '--json',
  '--temporal',
  temporal.address,
  ...more,
];

beforeAll(async () => {
  [temporal, site] = await Promise.all([startTemporal(), startSite()]);
  recipe = (await recordForm(site)).file;
});
beforeEach(() => {
  site.orders.length = 0;
  site.answer = undefined;
});
afterAll(() => Promise.all([temporal?.close(), site?.close()]));

async function worker() {
  const started = await startWorker(temporal.address, ['--desktops', '2']);
  onTestFinished(() => started.end());
  return started;
}

/** The job whose run has sent and waits for the answer. */
const sendingJob = () =>
  jobFolders().find((job) => {
    const runId =
      existsSync(join(job, 'runs')) && /\S+(?=;)/.exec(readFileSync(join(job, 'runs'), 'utf8'))?.[0];
    return runId && readEntries(runId).some(({ type, input }) => type === 'intent' && input.text === 'c40');
  });

test(
  'two workers, 100 rows, one killed midway: no row is lost and none is sent twice',
  { timeout: 600_000 },
  async () => {
    const workers = await Promise.all([worker(), worker()]);
    const rows = rowsOf(100);
    site.answer = async ({ body }) => {
      if (!body.endsWith('code=c40')) return;
      // The site takes the order, and the worker never hears of it.
      const pid = workerOf(sendingJob());
      await workers.find(({ child }) => child.pid === pid).end();
    };
    const data = writeRows(rows);
    const { status, stdout } = await deskhand(command(data, '--parallel', '4'));
    const reports = JSON.parse(stdout).rows;
    const unknown = reports.filter((row) => row.status === 'unknown').map(({ values }) => values.code);
    const received = site.orders.map(({ code }) => code);
    expect(status).toBe(1);
    expect(new Set(received).size).toBe(received.length);
    // The worker had two desktops, so one more row may have been leaving as it died.
    expect(unknown).toSatisfy((codes) => codes.includes('c40') && codes.length <= 2);
    expect(reports.filter((row) => row.status !== 'done' && row.status !== 'unknown')).toEqual([]);
    expect(site.orders).toEqual(
      expect.arrayContaining(rows.filter(({ code }) => code === 'c40' || !unknown.includes(code))),
    );

    await deskhand(command(data));
    expect(site.orders.length).toBe(received.length);
    expect(jobFolders()).toEqual([]);
  },
);

test('a replay whose submitter is killed goes on where it was, and frees its workspace at the end', async () => {
  await worker();
  const data = writeRows(rowsOf(4));
  const first = startDeskhand(command(data), { stdio: 'ignore' });
  site.answer = ({ body }) => {
    if (body.endsWith('code=c1')) first.kill('SIGKILL');
  };
  expect(await once(first, 'close')).toEqual([null, 'SIGKILL']);
  const { stdout } = await deskhand(command(data));
  const { rows, workspace } = JSON.parse(stdout);
  expect(rows.map(({ status }) => status)).toEqual(['done', 'unknown', 'done', 'done']);
  expect(site.orders).toEqual(rowsOf(4));
  expect((await deskhand(['exec', '--workspace', workspace])).status).toBe(0);
});
