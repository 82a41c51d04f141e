import { afterEach, expect, test } from 'vitest';
import { createPool } from '../../src/fleet/pool.ts';
import { screenshot } from '../support/blocks.js';

let pool;
afterEach(() => pool.close());

test('a desktop past the most waits until another has closed', async () => {
  pool = createPool({ most: 1 });
  const first = await pool.start({});
  const second = pool.start({});
  expect([pool.running, pool.waiting]).toEqual([1, 1]);
  await first.close();
  const run = await (await second).begin({ surface: 'sdk' });
  expect((await run.gate.batch([screenshot()])).statuses).toEqual(['ok']);
  expect([pool.running, pool.waiting]).toEqual([1, 0]);
});
