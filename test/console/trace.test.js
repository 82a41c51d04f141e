import { expect, test } from 'vitest';
import { Trace } from '../../console/src/trace/trace.ts';

function traceOf(...entries) {
  const trace = new Trace();
  entries.forEach((entry, seq) => trace.add({ ...entry, seq, time: '2026-01-01T00:00:00Z' }));
  return trace;
}

const step = (number, tool, { point, screenshot = null } = {}) => [
  { type: 'intent', step: number, tool, input: {}, point },
  { type: 'outcome', step: number, status: 'ok', screenshot },
];

test('marks a click on the whole screen before it, and shows typing by the next whole screen', () => {
  const point = { x: 1, y: 2 };
  const { items } = traceOf(
    ...step(1, 'screenshot', { screenshot: 'before' }),
    ...step(2, 'zoom', { screenshot: 'part' }),
    ...step(3, 'left_click', { point }),
    ...step(4, 'type'),
    ...step(5, 'zoom', { screenshot: 'part' }),
    { type: 'note', topic: 'look', text: '', screenshot: 'after' },
  );
  expect(items.map(({ shot }) => shot.path)).toEqual(['before', 'part', 'before', 'after', 'part', 'after']);
  expect(items.flatMap(({ shot }) => shot.mark ?? [])).toEqual([point]);
});

test('folds a step’s refused reads of one host into a row, but never a send or another host', () => {
  const request = (url, rest) => ({
    type: 'network',
    step: 1,
    url,
    sends: false,
    verdict: 'refused',
    ...rest,
  });
  const { items } = traceOf(
    request('https://a.test/1'),
    request('https://b.test/1'),
    request('https://a.test/2'),
    request('https://c.test/', { verdict: 'allowed' }),
    request('https://a.test/3', { sends: true }),
    request('https://a.test/4', { step: 2 }),
  );
  expect(items.map(({ request: { url }, more }) => [url, more])).toEqual([
    ['https://a.test/1', 1],
    ['https://b.test/1', 0],
    ['https://a.test/3', 0],
    ['https://a.test/4', 0],
  ]);
});

test('shows typed text that the intent held back, once the outcome has it', () => {
  const { items } = traceOf(
    { type: 'intent', step: 1, tool: 'type', input: { text: 'Ann\t{{masked:may be a password}}' } },
    { type: 'outcome', step: 1, status: 'ok', input: { text: 'Ann\tRossi' } },
  );
  expect(items[0].intent.input).toEqual({ text: 'Ann\tRossi' });
});
