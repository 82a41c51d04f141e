import { once } from 'node:events';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deskhand, startDeskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';
import { readResults, recordForm, startSite, writeRows } from './support.js';

const COUNT = 200;
const KILLS = 10;
const LIMIT_MS = 900_000;
const NAMES = [
  'Rossi & Figli',
  'Müller "GmbH"',
  'Иванов',
  '東京商事',
  '=1+1',
  "O'Neil; Co",
  '<b>x</b>',
  '{{code}}',
];
const rows = Array.from({ length: COUNT }, (_, index) => ({
  name: `${NAMES[index % NAMES.length]} ${index}`,
  code: String(index).padStart(5, '0'),
}));
const byCode = (orders) => orders.toSorted((a, b) => a.code.localeCompare(b.code));

let site, file;
beforeAll(async () => {
  site = await startSite();
  ({ file } = await recordForm(site));
});
afterAll(() => site.close());

function command(parallel) {
  site.orders.length = 0;
  const results = join(folder(), 'results.csv');
  const flags = ['--allow-send', site.host, '--parallel', parallel, '--timeout', '60', '--results', results];
  return { args: ['replay', file, '--data', writeRows(rows), '--ledger', folder(), ...flags], results };
}

test(
  `${COUNT} rows arrive exactly, each once, with no request to a model`,
  { timeout: LIMIT_MS },
  async () => {
    const model = await startModel([]);
    const { args, results } = command('4');
    const { status, stderr } = await deskhand(args, { env: model.env });
    expect(status, stderr).toBe(0);
    expect(stderr).toMatch(/200\/200, [\d.]+ rows a minute/);
    expect(byCode(site.orders)).toEqual(rows);
    expect(model.requests).toEqual([]);
    expect(new Set(readResults(results).map(({ runId }) => runId)).size).toBe(COUNT);
  },
);

test(
  `after ${KILLS} kills no row has arrived twice, and each is done or listed as unknown`,
  { timeout: LIMIT_MS },
  async () => {
    const { args, results } = command('2');
    // Each kill comes some time after some order. With no delay, that order is kept and not yet answered.
    const moments = fc.sample(
      fc.tuple(fc.integer({ min: 1, max: 12 }), fc.noBias(fc.integer({ min: 1, max: 1200 }))),
      KILLS - 1,
    );
    for (const [orders, delay] of [[2, 0], ...moments]) {
      const child = startDeskhand(args, { stdio: 'ignore' });
      const kill = () => child.kill('SIGKILL');
      let seen = 0;
      site.answer = ({ method }) => {
        if (method !== 'POST' || ++seen !== orders) return;
        if (delay) setTimeout(kill, delay);
        else kill();
      };
      expect(await once(child, 'close')).toEqual([null, 'SIGKILL']);
    }
    site.answer = undefined;
    const { status, stdout } = await deskhand(args);

    const listed = readResults(results);
    const unknown = listed.filter((row) => row.status === 'unknown');
    const done = listed.filter((row) => row.status === 'done');
    expect(done.length + unknown.length).toBe(COUNT);
    expect(unknown.length).toBeGreaterThan(0);
    expect(unknown.length).toBeLessThanOrEqual(2 * KILLS);
    expect([status, stdout]).toEqual([
      1,
      expect.stringContaining(`Lines unknown: ${unknown.map(({ line }) => line).join(',')}.`),
    ]);
    const arrived = new Set(site.orders.map(({ code }) => code));
    expect(byCode(site.orders)).toEqual(rows.filter(({ code }) => arrived.has(code)));
    expect(done.filter(({ code }) => !arrived.has(code))).toEqual([]);
  },
);
