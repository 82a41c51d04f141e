import { appendFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { startJournal } from '../../src/journal/write.ts';
import { Ledger } from '../../src/recipes/ledger.ts';
import { planReplay } from '../../src/replay/plan.ts';
import { replay } from '../../src/replay/replay.ts';
import { folder } from '../support/files.js';
import { readResults, writeRows } from './support.js';

const RECIPE = fileURLToPath(new URL('../../examples/recipes/web-form/recipe.yaml', import.meta.url));
const row = (customer, part = '1') => ({ id: customer, customer, part, note: '' });

/** The ledger's side of a replay. In place of a desktop, `sent` takes each row and `outcomes` says what came of it. */
function job() {
  const data = join(folder(), 'rows.csv');
  const sent = [];
  async function run(rows, { outcomes = {}, ...options } = {}) {
    writeRows(rows, data);
    const runner = {
      async run({ values }) {
        sent.push(`${values.customer}${values.part}`);
        await new Promise(setImmediate);
        const status = outcomes[values.customer] ?? 'done';
        return {
          status,
          runId: `run-${sent.length}`,
          ...(status !== 'done' && { stop: { source: 'environment', reason: 'No.' } }),
        };
      },
      close: async () => {},
    };
    const summary = await replay(
      await planReplay(RECIPE, { data, desktop: { allow: ['127.0.0.1:8040'] }, ...options }),
      { runner },
    );
    return { ...summary, statuses: summary.rows.map(({ status }) => status) };
  }
  return { run, sent };
}

test('rows that are done are skipped after the file is sorted and extended, and two alike are two', async () => {
  const { run, sent } = job();
  await run([row('b'), row('a'), row('b')]);
  await run(
    [row('a'), row('b'), row('b'), row('b'), row('c')].map((each) => ({ ...each, remark: 'a new column' })),
  );
  expect(sent).toEqual(['b1', 'a1', 'b1', 'b1', 'c1']);
});

test('a failed row is tried again, and an unknown one only on a person’s word', async () => {
  const { run, sent } = job();
  const rows = ['a', 'b', 'c', 'd'].map((name) => row(name));
  await run(rows, { outcomes: { a: 'failed', b: 'unknown', c: 'unknown' } });
  expect((await run(rows)).statuses).toEqual(['done', 'unknown', 'unknown', 'done']);
  expect(sent.splice(0).slice(4)).toEqual(['a1']);
  await run(rows, { fresh: true });
  expect(sent.splice(0)).toEqual(['a1', 'd1']);
  expect((await run(rows, { resend: [2, 3], markDone: [4] })).status).toBe('done');
  expect(sent).toEqual(['b1']);
});

test('with a key, an edited row is reported and not sent, though the first replay had no key', async () => {
  const { run, sent } = job();
  await run([row('a'), row('b')]);
  const edited = [row('a', '2'), row('b', '2'), row('c')];
  expect((await run(edited, { key: 'ID' })).statuses).toEqual(['changed', 'changed', 'done']);
  expect((await run(edited, { key: 'id', resend: [2], markDone: [3] })).status).toBe('done');
  expect(sent).toEqual(['a1', 'b1', 'c1', 'a2']);
  await expect(run([row('a'), row('a', '3')], { key: 'id' })).rejects.toThrow('line 2 has the key "a" too');
});

test('with a key, a new row is not mistaken for a done one with the same values', async () => {
  const { run, sent } = job();
  const twin = (id) => ({ ...row('a'), id });
  await run([twin('first')], { key: 'id' });
  const { rows } = await run([twin('second'), twin('first')], { key: 'id' });
  await run([twin('third')], { key: 'id' });
  expect([rows.map(({ runId }) => runId), sent.length]).toEqual([['run-2', 'run-1'], 3]);
});

test('replays of one ledger at once share the rows', async () => {
  const { run, sent } = job();
  const rows = Array.from({ length: 40 }, (_, index) => row(`n${index}-`));
  const summaries = await Promise.all([run(rows), run(rows, { parallel: 3 }), run(rows)]);
  expect(summaries.map(({ status }) => status)).toEqual(['done', 'done', 'done']);
  expect([sent.length, new Set(sent).size]).toEqual([rows.length, rows.length]);
});

test('five failures in a row end the replay, and the results are text in a spreadsheet', async () => {
  const names = ['=1+1', '+b', '-c', '@d', 'e', 'f'];
  const outcomes = Object.fromEntries(names.map((name) => [name, 'failed']));
  const { results, stop } = await job().run(
    names.map((name) => row(name)),
    { outcomes },
  );
  expect(stop.source).toBe('limit');
  expect(
    readResults(results).map(({ line, status, runId, customer }) => [line, status, runId, customer]),
  ).toEqual([
    ...["'=1+1", "'+b", "'-c", "'@d", 'e'].map((name, index) => [
      `${index + 2}`,
      'failed',
      `run-${index + 1}`,
      name,
    ]),
    ['7', 'pending', '', 'f'],
  ]);
});

const send = {
  type: 'network',
  step: 1,
  method: 'POST',
  url: 'http://shop.test/orders',
  sends: true,
  verdict: 'allowed',
  rule: null,
};
const note = (topic, text = '') => ({ type: 'note', topic, text });

test.for([
  ['had sent nothing', 'pending', () => {}],
  ['had a send that was still held', 'pending', (journal) => journal.append({ ...send, verdict: 'held' })],
  [
    'had only logged in',
    'pending',
    (journal) => [note('login'), send, note('logged-in')].forEach((entry) => journal.append(entry)),
  ],
  [
    'had been turned down',
    'pending',
    (journal) =>
      [send, note('response', '422 POST http://shop.test/orders')].forEach((entry) => journal.append(entry)),
  ],
  ['had begun to send', 'unknown', (journal) => journal.append(send)],
  [
    'had sent its form with GET',
    'unknown',
    (journal) => journal.append({ ...send, method: 'GET', url: 'http://shop.test/add?a=1', sends: false }),
  ],
  ['had saved its file', 'unknown', ({ start }) => writeFileSync(join(start.workspace, 'a.txt'), 'more')],
  [
    "had seen another row's file change",
    'pending',
    ({ start }) => writeFileSync(join(start.workspace, 'b.txt'), ''),
  ],
  ['has lost its journal', 'unknown', (journal) => rmSync(journal.folder, { recursive: true })],
])('a row that was cut off and %s is %s', async ([, status, happen]) => {
  const size = { width: 10, height: 10 };
  const journal = await startJournal({
    surface: 'replay',
    workspace: folder({ 'a.txt': '' }),
    view: { screen: size, picture: size },
    policyVersion: '1',
    options: {},
  });
  const place = folder();
  const [first, second] = [new Ledger(place, ['a']), new Ledger(place, ['a'])];
  const { claim } = await first.claim(
    { id: 'row', cells: {} },
    { sent: ['GET http://shop.test/add?*'], files: ['a.txt'] },
  );
  await claim.begins(journal.runId);
  expect((await second.standing('row')).status).toBe('running');
  await journal.commit(note('start'));
  happen(journal);
  await journal.end({ status: 'interrupted', stop: null, text: '' }).catch(() => {});
  appendFileSync(join(place, 'rows', readdirSync(join(place, 'rows'))[0]), '\n{"result":{"sta');
  first.close();
  expect((await second.standing('row')).status).toBe(status);
  expect('claim' in (await second.claim({ id: 'row', cells: {} }, { sent: [], files: [] }))).toBe(
    status === 'pending',
  );
  second.close();
});

test('a ledger that was kept with other parameters is refused', () => {
  const place = folder();
  new Ledger(place, ['a']).close();
  expect(() => new Ledger(place, ['a', 'b'])).toThrow('other parameters');
});
