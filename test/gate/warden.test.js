import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { covers } from '../../src/gate/consent.ts';
import { click, key, member, screenshot, textOf } from '../support/blocks.js';
import { rig } from './rig.js';

const SITE = 'http://localhost:1';
const OTHER = 'http://localhost:2';
const start = (options) => rig({ allow: ['localhost:1'], ...options });
const yes = (more) => () => ({ approved: true, reviewer: 'test', ...more });

test('has a send on the disk before it lets it go', async () => {
  const desk = await start({ allowSend: ['localhost:2'] });
  const synced = [];
  const commit = desk.journal.commit.bind(desk.journal);
  desk.journal.commit = async (entry) => void (await commit(entry), synced.push(entry.verdict));

  expect(await desk.request('DELETE', OTHER)).toEqual({ allow: true, exact: true });
  expect(synced).toEqual(['allowed']);
  desk.journal.commit = () => Promise.reject(new Error('The disk is full.'));
  expect(await desk.request('DELETE', OTHER)).toMatchObject({ allow: false });
});

test.each([
  ['GET', SITE, 'data'],
  ['PUT', SITE, ''],
  ['GET', 'ws://localhost:1', ''],
])('holds %s %s with the body "%s" as a send', async (method, url, body) => {
  const desk = await start();
  expect(await desk.request(method, url, { body })).toMatchObject({ allow: false });
  expect(desk.questions).toHaveLength(1);
});

test('denies the step that caused a request which is held during a later one', async () => {
  const desk = await start();
  desk.desktop.pointer = async () => (void desk.request('POST', SITE), { x: 0, y: 0 });
  const { statuses } = await desk.batch(click(1, 1), member('cursor_position'), key('a'));

  expect(statuses).toEqual(['denied', 'ok', 'skipped']);
  expect((await desk.steps()).map(({ status }) => status)).toEqual(statuses);
  expect(desk.performed).toHaveLength(1);
});

test('tells the model with its next result of a refusal that came after the batch', async () => {
  const desk = await start();
  await desk.batch(click(1, 1));
  desk.answer = () => ({ approved: false, reviewer: 'test', reason: 'Wrong customer.' });
  const verdict = await desk.request('POST', `${SITE}/send`);
  const { results, statuses } = await desk.batch(screenshot());

  expect(verdict.reason).not.toContain('Wrong customer');
  expect(textOf(results[0])).toContain('Wrong customer');

  expect(statuses).toEqual(['ok']);
  expect(textOf(results[0])).toContain(`POST ${SITE}/send was not sent`);
  expect((await desk.steps())[0]).toMatchObject({ status: 'denied', stop: { source: 'human' } });
});

test('counts a send as refused until the same route goes through', async () => {
  const desk = await start();
  await desk.request('POST', `${SITE}/a`, { body: 'n=1' });
  await desk.request('POST', `${SITE}/a`, { body: 'n=1' });
  expect(desk.questions).toHaveLength(1);

  desk.answer = yes();
  await desk.request('POST', `${SITE}/b`);
  expect(await desk.gate.refusedSends()).toHaveLength(1);
  await desk.request('POST', `${SITE}/a`, { body: 'n=2' });
  expect(await desk.gate.refusedSends()).toEqual([]);
});

test('allows one method and path for the run on "always"', async () => {
  const desk = await start();
  desk.answer = yes({ always: true });
  await Promise.all([1, 2, 3].map((page) => desk.request('POST', `${SITE}/search?page=${page}`)));
  expect(desk.questions).toHaveLength(1);
  await desk.request('PUT', `${SITE}/search`);
  await desk.request('POST', `${SITE}/search/delete`);
  expect(desk.questions).toHaveLength(3);
});

test('drops beacons and blocks fonts without a question or a failed step, and says so once', async () => {
  const desk = await start();
  await desk.batch(click(1, 1));
  const font = () => desk.request('GET', OTHER, { headers: { 'sec-fetch-dest': 'font' } });
  const verdicts = [
    await desk.request('POST', SITE, { headers: { 'sec-fetch-mode': 'no-cors' } }),
    await font(),
  ];

  expect(verdicts).toMatchObject([{ allow: false }, { allow: false }]);
  expect(textOf((await desk.batch(key('a'))).results[0])).toContain('localhost:2');
  await font();
  expect(textOf((await desk.batch(key('a'))).results[0])).toBe('Pressed a.');
  expect((await desk.steps()).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok']);
  expect(desk.questions).toEqual([]);
});

test('withdraws its questions when the gate closes, and holds no more than a few', async () => {
  const desk = await start();
  desk.answer = () => new Promise(() => {});
  const verdicts = Array.from({ length: 40 }, (_, n) => desk.request('POST', SITE, { body: `n=${n}` }));
  expect((await verdicts[39]).reason).toContain('already waiting');
  await desk.gate.close();

  expect((await Promise.all(verdicts)).filter(({ allow }) => allow)).toEqual([]);
  expect(await desk.request('GET', SITE)).toMatchObject({ allow: false });
});

test.each([
  ['a header', { headers: { authorization: `Basic ${btoa('ann:open sesame')}` } }],
  ['a packed body', { body: gzipSync('{"p":"open sesame"}'), headers: { 'content-encoding': 'gzip' } }],
  ['a body that cannot be unpacked', { body: 'x', headers: { 'content-encoding': 'zstd' } }],
])('refuses a secret on its way to another host in %s', async (_where, request) => {
  const desk = await start({
    allowSend: ['localhost:2'],
    secrets: ['P@localhost:1'],
    values: { P: 'open sesame' },
  });
  expect(await desk.request('POST', OTHER, request)).toMatchObject({ allow: false });
  expect(await desk.entries('network')).toMatchObject([{ verdict: 'refused', rule: 'secrets' }]);
});

test('shows the fields of JSON and of an upload, and hides passwords', async () => {
  const desk = await start();
  await desk.request('POST', `${SITE}/?draft=1`, { body: '{"to":["ann"],"user":{"password":"hunter2"}}' });
  const form = new FormData();
  form.set('note', 'Привет');
  form.set('file', new Blob([new Uint8Array([0, 255, 13, 10])]), 'città.bin');
  const upload = new Response(form);
  const headers = { 'content-type': upload.headers.get('content-type') };
  await desk.request('POST', SITE, { headers, body: await upload.arrayBuffer() });

  expect(desk.questions.map(({ values }) => values.map(({ label, value }) => `${label}=${value}`))).toEqual([
    ['draft=1', 'to.0=ann', 'user.password=(7 characters, hidden)'],
    ['note=Привет', 'file=città.bin (4 bytes)'],
  ]);
});

const fields = (object) => Object.entries(object).map(([label, value]) => ({ label, value }));

test.each([
  [true, { Text: 'a\nb' }, { text: 'a\r\nb', authenticity_token: 'x/y+z==', id: '42', commit: 'Send now' }],
  [true, { Amount: '10', Password: '(hidden)' }, { amount: '10.00', password: '{{secret:P}}' }],
  [false, { Amount: '10' }, { amount: '100' }],
  [false, { To: 'ann' }, { to: 'eve' }],
  [false, { To: 'ann' }, { to: 'ann', cc: 'eve' }],
  [false, { To: 'ann' }, { to: 'ann', note: 'the whole file follows' }],
  [false, { To: 'ann', Text: 'hello' }, { to: 'ann' }],
  [false, {}, { iban: 'DE89370400440532013000' }],
])('an approval covers a request (%s): shown %j, sent %j', (expected, shown, sent) => {
  const consent = { host: 'localhost:1', control: 'Send now', values: fields(shown) };
  expect(covers(consent, new URL(SITE), fields(sent))).toBe(expected);
});

test('shows data that is passed off as the name of a field', async () => {
  const desk = await start();
  const file = 'a line of the file. '.repeat(20);
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  await desk.request('POST', SITE, { headers, body: file });
  await desk.request('POST', SITE, { headers, body: `n=1&${encodeURIComponent(file)}=` });
  await desk.request('POST', SITE, { body: JSON.stringify({ [file]: null }) });

  expect(desk.questions.map(({ values }) => values.some(({ value }) => value === file))).toEqual([
    true,
    true,
    true,
  ]);
});

test('hides every card number in a question, however each is grouped', async () => {
  const desk = await start();
  await desk.request('POST', SITE, { body: 'Old 4111111111111111, new 5555 5555 5555 4444.' });
  expect(desk.questions[0].values).toEqual([{ label: 'body', value: 'Old •••• 1111, new •••• 4444.' }]);
});
