import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { inputTokens } from '../../src/agent/cost.ts';
import { key, member, type } from '../support/blocks.js';
import { blocksIn, imageCount, mark, sharedDesktop } from '../support/tasks.js';

const desk = sharedDesktop({
  files: { 'log.txt': '' },
  open: ['log.txt'],
  size: { width: 800, height: 600 },
});
const log = () => readFileSync(join(desk.station().workspace, 'log.txt'), 'utf8');
const numbers = (count) => Array.from({ length: count }, (_, index) => `${index} `);
const writing = (count) => [
  [key('ctrl+a')],
  ...numbers(count).map((text) => [type(text)]),
  [key('ctrl+s')],
  'Done.',
];
const marking = (count, size) => [...numbers(count).map((name) => [mark(name, size)]), 'Done.'];
const typesAtStart = (body) => body.messages[0].content.map(({ type }) => type);

test(
  '500 steps on a changing screen meet no rejection, and 90% of input comes from the cache',
  { timeout: 600_000 },
  async () => {
    const { summary, model } = await desk.run(writing(500), {
      maxTurns: 600,
      standin: { keepBodies: false },
    });

    expect([summary.status, model.rejections]).toEqual(['done', []]);
    expect(log()).toBe(numbers(500).join(''));
    expect(summary.usage.cache_read_input_tokens / inputTokens(summary.usage)).toBeGreaterThan(0.9);
    const largest = (requests) => Math.max(...requests.map(({ usage }) => inputTokens(usage)));
    expect(largest(model.requests.slice(-100))).toBeLessThan(1.1 * largest(model.requests.slice(0, 100)));
  },
);

test('with a third of the requests faulted, the file is right and no action runs twice', async () => {
  const faults = [
    { status: 429, retryAfter: 0 },
    { stream: 'cut' },
    { status: 529 },
    { stream: 'error' },
    { stream: 'end' },
  ];
  const fault = (index) => (index % 3 === 1 ? faults[Math.floor(index / 3) % faults.length] : undefined);

  const { summary, entries, notes, model } = await desk.run(writing(18), { standin: { fault } });

  expect([summary.status, log()]).toEqual(['done', numbers(18).join('')]);
  expect(entries.filter(({ type }) => type === 'intent')).toHaveLength(20);
  expect(notes('retry')).toHaveLength(Math.round(model.requests.length / 3));
});

test('compaction leaves its summary, the task word for word and a new picture, and survives a resume', async () => {
  const { summary, bodies, model } = await desk.run(marking(3, 200_000));
  const resumed = await desk.resume(summary.runId, ['Done.']);

  const after = bodies[bodies.findIndex((body) => body.compaction) + 1];
  expect(typesAtStart(after)).toEqual(['compaction']);
  expect(after.messages[1].content).toMatchObject([
    { text: expect.stringMatching(/Do it\.$/) },
    { type: 'image' },
  ]);
  expect(inputTokens(summary.usage)).toBe(
    model.requests.reduce((sum, { usage }) => sum + inputTokens(usage), 0),
  );
  expect(typesAtStart(resumed.bodies[0])).toEqual(['compaction']);
  expect([...model.rejections, ...resumed.model.rejections]).toEqual([]);
});

test('a model with no compaction has old pictures pruned, many at a time', async () => {
  const { summary, bodies, notes, model } = await desk.run(marking(45), { model: 'claude-haiku-4-5' });

  expect([summary.status, notes('pruning').length, model.rejections]).toEqual(['done', 1, []]);
  expect(bodies.map(imageCount).slice(39, 42)).toEqual([40, 3, 4]);
});

test('where there is neither compaction nor pruning, the model writes the summary', async () => {
  const { summary, bodies, model } = await desk.run(marking(3, 200_000), {
    platform: 'bedrock',
    client: (model) => ({ apiKey: 'dummy', awsRegion: 'us-east-1', baseURL: model.baseUrl('bedrock') }),
  });

  const after = bodies[bodies.findIndex((body) => body.tool_choice) + 1];
  expect([summary.status, after.messages.length, model.rejections]).toEqual(['done', 1, []]);
  expect(JSON.stringify(blocksIn(after))).toMatch(/scripted summary.*Do it\./);
});

test('a compaction that the API refuses gives way to a written summary', async () => {
  const fault = (index) => (index === 3 ? { status: 400, message: 'Unknown beta.' } : undefined);
  const { summary, bodies } = await desk.run(marking(3, 200_000), { standin: { fault } });

  expect([summary.status, 'compaction' in bodies[3], bodies[4].tool_choice]).toEqual([
    'done',
    true,
    { type: 'none' },
  ]);
});

test('context editing keeps the prompt small while the history only grows', async () => {
  const { summary, bodies, model } = await desk.run(marking(30, 10_000), { history: 'editing' });

  expect([summary.status, model.rejections]).toEqual(['done', []]);
  expect(bodies.at(-1).messages).toHaveLength(61);
  expect(Math.max(...model.requests.map(({ usage }) => inputTokens(usage)))).toBeLessThan(60_000);
});

test('waiting on an unchanged screen is given more patience than acting on it', async () => {
  const waits = Array.from({ length: 8 }, () => [member('wait', { duration: 0 })]);

  expect((await desk.run([...waits, 'Done.'])).summary.status).toBe('done');
});
