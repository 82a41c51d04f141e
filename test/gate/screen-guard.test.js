import { expect, test } from 'vitest';
import { screenshot } from '../support/blocks.js';
import { rig } from './rig.js';

test('keeps a mask that is no longer reported for as long as its pixels stay', async () => {
  const { gate, desktop, observer } = await rig();
  const mask = { rect: { x: 1, y: 2, width: 30, height: 10 }, label: 'card number' };
  const frame = desktop.frame;
  let version = 0;
  const masksWhen = async ({ reported, samePixels }) => {
    version++;
    desktop.version = async () => version;
    desktop.frame = async () => ({ ...(await frame()), version, matches: () => samePixels });
    observer.masks = async () => reported;
    const { results } = await gate.batch([screenshot()]);
    const { source } = results[0].content.find(({ type }) => type === 'image');
    return JSON.parse(Buffer.from(source.data, 'base64').toString());
  };

  expect(await masksWhen({ reported: [mask], samePixels: false })).toEqual([mask]);
  expect(await masksWhen({ reported: [], samePixels: true })).toEqual([mask]);
  expect(await masksWhen({ reported: [], samePixels: false })).toEqual([]);
});

test('waits for text that a page has just dropped to leave the screen, and covers it if it keeps coming', async () => {
  const { gate, desktop, observer } = await rig();
  const mask = { rect: { x: 0, y: 0, width: 200, height: 50 }, label: 'card number', fleeting: true };
  const frame = desktop.frame;
  let version = 0;
  desktop.version = async () => version;
  desktop.frame = async () => ({ ...(await frame()), version });
  const masksAfter = async (searches) => {
    version++;
    observer.masks = async () => (searches-- > 0 ? [mask] : []);
    const { results } = await gate.batch([screenshot()]);
    const { source } = results[0].content.find(({ type }) => type === 'image');
    return JSON.parse(Buffer.from(source.data, 'base64').toString());
  };

  expect(await masksAfter(2)).toEqual([]);
  expect(await masksAfter(Infinity)).toEqual([mask]);
});
