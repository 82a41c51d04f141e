import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { imageBlock } from '../../src/actions/wire.ts';
import { costOf } from '../../src/agent/cost.ts';
import { bytesOf, imagesIn } from '../../src/agent/history.ts';
import { chooseModel } from '../../src/agent/models.ts';
import { fitPictures, TURN_LIMITS } from '../../src/agent/pictures.ts';

test.for([
  [{ model: 'claude-opus-4-8' }, 'computer_toolset_20260801', 4784, 'compaction'],
  [{ model: 'claude-opus-4-5-20251101' }, 'computer_20251124', 1568, 'pruning'],
  [{ model: 'claude-haiku-4-5@20251001', platform: 'vertex' }, 'computer_20250124', 1568, 'pruning'],
  [{ model: 'eu.anthropic.claude-opus-4-6-v1:0', platform: 'bedrock' }, 'computer_20251124', 1568, 'pruning'],
  [{ model: 'claude-sonnet-5-6', platform: 'bedrock' }, 'computer_toolset_20260801', 4784, 'summary'],
  [{ model: 'claude-sonnet-5', platform: 'foundry' }, 'computer_20251124', 4784, 'compaction'],
])('%o gets %s', ([options, toolVersion, tokens, history]) => {
  expect(chooseModel(options)).toMatchObject({ toolVersion, imageLimits: { tokens }, history, prices: {} });
});

test.for([
  [{ model: 'claude-opus-5-7', maxCost: 1 }, /prices.*unknown/],
  [{ thinking: false }, /always thinks/],
  [{ history: 'pruning' }, /pruned/],
  [{ model: 'claude-haiku-4-5', history: 'compaction' }, /no compaction/],
])('%o is refused', ([options, message]) => {
  expect(() => chooseModel(options)).toThrow(message);
});

test.for([
  ['claude-opus-5-6', 10_000, 0.004 + 0.01 + 0.002 + 0.01],
  ['claude-haiku-5-5', 97_000, 0.0001 + 0.00025 + 0.00097 + 0.00025],
  ['claude-haiku-5-5', 98_000, 5 * (0.0001 + 0.00025 + 0.00098 + 0.00025)],
])('a turn of %s that reads %i cached tokens is priced by each kind of token', ([model, read, dollars]) => {
  const usage = {
    input_tokens: 1000,
    cache_creation_input_tokens: 2000,
    cache_read_input_tokens: read,
    output_tokens: 500,
  };

  expect(costOf(usage, chooseModel({ model }).prices)).toBeCloseTo(dollars, 9);
});

test('a turn full of the largest, noisiest pictures stays within every platform’s limits', async () => {
  const size = { width: 2000, height: 1800 };
  const raw = { ...size, channels: 3 };
  const bytes = await sharp(randomBytes(2000 * 1800 * 3), { raw })
    .png({ compressionLevel: 0 })
    .toBuffer();

  const fitted = await fitPictures(
    Array.from({ length: 5 }, () => imageBlock({ bytes, mediaType: 'image/png' })),
  );

  const { data } = imagesIn(fitted).at(-1).source;
  expect(fitted.at(-1).type).toBe('image');
  expect(data.length).toBeLessThan(5_000_000);
  expect(await sharp(Buffer.from(data, 'base64')).metadata()).toMatchObject(size);
  expect(bytesOf(fitted)).toBeLessThan(TURN_LIMITS.bytes + 1000);
});
