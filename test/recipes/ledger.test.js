import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startJournal } from '../../src/journal/write.ts';
import { Ledger } from '../../src/recipes/ledger.ts';
import { planReplay } from '../../src/replay/plan.ts';
import { replay } from '../../src/replay/replay.ts';
import { folder } from '../support/files.js';
import { readResults, writeRows } from './support.js';

const RECIPE = fileURLToPath(new URL('../../examples/recipes/web-form/recipe.yaml', import.meta.url));
const JOB = { recipe: 'a', data: '/a.csv', place: [] };
const row = (customer, part = '1') => ({ id: customer, customer, part, note: '' });

let sites = 1000;

/** The ledger's side of a replay. In place of a desktop, `sent` takes each row and `outcomes` says what came of it. */
function job() {
  const place = folder();
  const sent = [];
  // Each job has a site of its own, and so its own default ledger. No request is made to it.
  const host = `127.0.0.1:${++sites}`;
  async function run(rows, { outcomes = {}, name = 'rows.csv', recipe = RECIPE, ...options } = {}) {
    const data = writeRows(rows, join(place, name));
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
      await planReplay(recipe, { data, desktop: { allow: [host], open: [`http://${host}/`] }, ...options }),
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

const rowsOf = (names) => Array.from(names, (name) => row(name, `${name}#`));
const namesIn = (sent) =>
  sent
    .splice(0)
    .map(([name]) => name)
    .join('');
const edited = (change) => join(folder({ 'other.yaml': change(readFileSync(RECIPE, 'utf8')) }), 'other.yaml');

test.for([
  ['a copy of the data', { name: 'copy.csv' }, /lines 3,4: in .*rows\.csv\./],
  ['a copy of the data, with a key', { name: 'copy.csv', key: 'id' }, /lines 3,4: in .*rows\.csv\./],
  [
    'a recipe that was recorded again',
    { recipe: (text) => text.replace('id: ex', 'id: new-ex') },
    /whose id is example-web-form/,
  ],
  [
    'a recipe with one parameter less',
    { recipe: (text) => text.replace(/ {2}note: .*\n/, '').replace('{{note}}', 'x') },
    /in this file earlier/,
  ],
])(
  '%s sends nothing until a person says that it is the same job',
  async ([, { recipe, ...given }, cause]) => {
    const { run, sent } = job();
    const options = { ...given, recipe: recipe && edited(recipe) };
    await run(rowsOf('ab'), { outcomes: { b: 'unknown' } });
    await expect(run(rowsOf('cba'), options)).rejects.toThrow(cause);
    await expect(run(rowsOf('cba'), options)).rejects.toThrow(
      /--job same.*Lines 2 then count as new.*--job new/s,
    );
    expect((await run(rowsOf('cba'), { ...options, job: 'same' })).statuses).toEqual([
      'done',
      'unknown',
      'done',
    ]);
    await run(rowsOf('cbad'), options);
    expect(namesIn(sent)).toBe('abcd');
  },
);

test('a copy of the recipe, or its next version, goes on with the same job', async () => {
  const { run, sent } = job();
  await run(rowsOf('ab'));
  await run(rowsOf('abc'), { recipe: edited((text) => `${text}version: 2\n`) });
  expect(namesIn(sent)).toBe('abc');
});

test('a row that was saved again with other codes for its accents and spaces is the same row', async () => {
  const { run, sent } = job();
  await run([row('Müller GmbH')]);
  await run([row('Mu\u0308ller\u00a0GmbH ')]);
  expect(sent).toHaveLength(1);
});

test('other rows, other work and another site need no word', async () => {
  const { run, sent } = job();
  await run(rowsOf('ab'));
  await run([row('a', '2'), row('b', '2')], { name: 'february.csv' });
  await run(rowsOf('cd'));
  await run(rowsOf('cd'), {
    recipe: edited((text) => text.replace('id: ex', 'id: x').replace('/orders', '/mail')),
  });
  await run(rowsOf('cd'), { desktop: { allow: ['127.0.0.1:999'], open: ['http://127.0.0.1:999/'] } });
  expect(namesIn(sent)).toBe('ababcdcdcd');
});

test.for(['february.csv', 'rows.csv'])(
  'next month’s like rows in %s are sent on a person’s word, once',
  async (name) => {
    const { run, sent } = job();
    const rents = (month) => rowsOf('ab').map((each) => ({ ...each, month }));
    await run(rents('January'));
    await expect(run(rents('February'), { name })).rejects.toThrow('--job new');
    await run(rents('February'), { name, job: 'new', outcomes: { b: 'failed' } });
    await run(rents('February'), { name, job: 'new' });
    expect(namesIn(sent)).toBe('ababb');
  },
);

test.for([
  ['one of them', [row('a', '9'), row('b', 'b#')], ['changed', 'done']],
  ['all of them', [row('a', '9'), row('b', '9')], ['changed', 'changed']],
])('with no key, done rows are not sent again after an edit of %s', async ([, rows, statuses]) => {
  const { run, sent } = job();
  await run(rowsOf('ab'));
  await expect(run(rows)).rejects.toThrow(/lost \d rows? that had been sent/);
  expect((await run(rows, { job: 'same' })).statuses).toEqual(statuses);
  expect((await run(rows)).statuses).toEqual(statuses);
  await expect(run([row('a', '8'), rows[1]])).rejects.toThrow('lost 1 row');
  await run(rows, { resend: [2] });
  expect(sent).toEqual(['aa#', 'bb#', 'a9']);
});

test('a file whose row was edited in a copy, and sent from there, does not send the old one again', async () => {
  const { run, sent } = job();
  await run(rowsOf('ab'));
  await run([row('a', '9'), row('b', 'b#')], { name: 'copy.csv', job: 'same', resend: [2] });
  expect([(await run(rowsOf('ab'))).statuses, sent]).toEqual([
    ['changed', 'done'],
    ['aa#', 'bb#', 'a9'],
  ]);
});

test('a row like a done one that was deleted is neither skipped nor sent without a word', async () => {
  const { run, sent } = job();
  await run(rowsOf('ab'));
  await expect(run(rowsOf('a'))).rejects.toThrow('lost 1 row');
  await run(rowsOf('c'));
  await expect(run(rowsOf('ca'))).rejects.toThrow('lines 3: in this file earlier');
  await run(rowsOf('ca'), { job: 'new' });
  expect(namesIn(sent)).toBe('abca');
});

test('a failed row may be mended, and the done ones cleared away, with no word', async () => {
  const { run, sent } = job();
  await run(rowsOf('abc'), { outcomes: { b: 'failed', c: 'failed' } });
  await run([row('a', 'a#'), row('b', '2'), row('c', 'c#')], { outcomes: { c: 'failed' } });
  await run(rowsOf('c'));
  expect(namesIn(sent)).toBe('abcbcc');
});

test('whatever is copied, sorted, added or deleted, no row is sent twice unless a person calls it new', async () => {
  const version = fc.record({
    names: fc.shuffledSubarray(Array.from('abcde'), { minLength: 1 }),
    name: fc.constantFrom('one.csv', 'two.csv', 'three.csv'),
    key: fc.constantFrom(undefined, 'id'),
    job: fc.constantFrom(undefined, 'same'),
  });
  const holds = async (versions) => {
    const { run, sent } = job();
    const wanted = new Set();
    for (const { names, ...options } of versions) {
      const ran = await run(rowsOf(names), options).catch(({ message }) => {
        expect([options.job, message]).toEqual([undefined, expect.stringContaining('--job same')]);
      });
      if (ran) for (const name of names) wanted.add(name);
    }
    expect(namesIn(sent)).toBe([...wanted].join(''));
  };
  await fc.assert(fc.asyncProperty(fc.array(version, { minLength: 2, maxLength: 6 }), holds), {
    numRuns: 40,
  });
});

test('of two copies that start at once, one is stopped', async () => {
  const { run, sent } = job();
  const ended = await Promise.allSettled(['one.csv', 'two.csv'].map((name) => run(rowsOf('abc'), { name })));
  expect([ended.filter(({ reason }) => reason).length, namesIn(sent)]).toEqual([1, 'abc']);
});

test('a ledger that has lost a listing sends nothing', async () => {
  const { run, sent } = job();
  await run(rowsOf('a'));
  const { ledger } = await run(rowsOf('ab'));
  rmSync(join(ledger, 'listings/1'));
  await expect(run(rowsOf('ab'))).rejects.toThrow('is damaged');
  expect(namesIn(sent)).toBe('ab');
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
  const [first, second] = [new Ledger(place, JOB), new Ledger(place, JOB)];
  const claim = await first.claim('row', { sent: ['GET http://shop.test/add?*'], files: ['a.txt'] });
  await claim.begins(journal.runId);
  expect((await second.standing('row')).status).toBe('running');
  await journal.commit(note('start'));
  happen(journal);
  await journal.end({ status: 'interrupted', stop: null, text: '' }).catch(() => {});
  appendFileSync(join(place, 'rows', readdirSync(join(place, 'rows'))[0]), '\n{"result":{"sta');
  first.close();
  expect((await second.standing('row')).status).toBe(status);
  expect((await second.claim('row', { sent: [], files: [] })) !== undefined).toBe(status === 'pending');
  second.close();
});

test('a ledger of another format is refused', () => {
  expect(() => new Ledger(folder({ 'ledger.json': '{"format":2}' }), JOB)).toThrow('not of format 1');
});
