import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { key, member, open, screenshot, textOf, type } from '../support/blocks.js';
import { pixelsIn, sharedDesk } from '../support/boundary.js';
import { pixelsOf } from '../support/desk.js';

const CARD = '4111 1111 1111 1111';
const INK = '#ff00ff';
const inked = (text) => `<b style="color:${INK}">${text}</b>`;

async function inkIn(path) {
  const { data, info } = await sharp(readFileSync(path))
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  return pixelsIn({ data, width: info.width }, INK);
}

describe('by default', () => {
  const desk = sharedDesk(({ site }) => ({ allow: [site.host], files: { 'cards.txt': `Card ${CARD}\n` } }));

  test('masks a card number for the model and on the disk, and says so', async () => {
    await desk.show(`<p>Card ${inked(CARD)}`);
    const [result] = await desk.act(screenshot());

    expect(pixelsIn(await pixelsOf(result), INK)).toEqual([]);
    const step = (await desk.steps()).at(-1);
    expect(step.text).toContain('card number');
    expect(await inkIn(step.screenshot)).toEqual([]);
  });

  test('leaves a number that is no card, and an address, as they are', async () => {
    await desk.show(`<p>Order ${inked('4111 1111 1111 1112')} for ann@example.com`);
    const [result] = await desk.act(screenshot());

    expect(pixelsIn(await pixelsOf(result), INK).length).toBeGreaterThan(500);
    expect(textOf(result)).toBe('');
  });

  test('masks a zoom, even one of half the number', async () => {
    await desk.show(`<p><span class=a>Card</span> ${inked(CARD)}`);
    const [x, y] = await desk.aim('a');
    const [result] = await desk.act(member('zoom', { region: [x, y - 50, x + 160, y + 50] }));

    const pixels = await pixelsOf(result);
    expect(pixels).toMatchObject({ width: 1280, height: 800 });
    expect(pixelsIn(pixels, INK)).toEqual([]);
    expect(textOf(result)).toContain('card number');
  });

  test("masks the loop's own picture and the reviewer's", async () => {
    await desk.show(
      `<form method=post><input aria-label=Card style="color:${INK}" value="${CARD}"><button class=b>Pay</button></form>`,
    );
    const { look } = await desk.run.gate.look();
    await desk.batch(await desk.click('b'));

    expect(look.notes.join()).toContain('card number');
    expect(await inkIn((await desk.steps())[0].screenshot)).toEqual([]);
    expect(await inkIn(desk.questions[0].screenshot)).toEqual([]);
    expect(desk.questions[0].values).toEqual([{ label: 'Card', value: '•••• 1111' }]);
  });

  test('masks a number that a click brings up, and follows it as the page scrolls', async () => {
    await desk.show(
      `<button class=a onclick="setTimeout(() => (out.textContent = '${CARD}'), 60)">Show</button>` +
        `<p style="margin:300px 0 2000px"><b id=out style="color:${INK}"></b>`,
    );
    const down = member('scroll', { scroll_direction: 'down', scroll_amount: 1 });
    const results = await desk.act(await desk.click('a'), screenshot(), down, screenshot());

    for (const result of [results[1], results[3]]) {
      expect(textOf(result)).toContain('card number');
      expect(pixelsIn(await pixelsOf(result), INK)).toEqual([]);
    }
  });

  test('masks a number that keeps moving', async () => {
    await desk.show(
      `<p id=p style="position:absolute">${inked(CARD)}</p>` +
        '<script>let n = 0; setInterval(() => (p.style.top = (n += 12) % 600 + "px"), 30)</script>',
    );
    const results = [];
    for (let shot = 0; shot < 12; shot++)
      results.push((await desk.act(member('wait', { duration: 0.05 }), screenshot()))[1]);
    await desk.act(key('ctrl+w'));

    for (const result of results) expect(pixelsIn(await pixelsOf(result), INK).length).toBe(0);
  });

  test('masks a number that comes and goes faster than it can be read', async () => {
    await desk.show(
      `<b id=p style="color:${INK}"></b>` +
        `<script>let on; setInterval(() => (p.textContent = (on = !on) ? '${CARD}' : ''), 25)</script>`,
    );
    const results = [];
    for (let shot = 0; shot < 8; shot++)
      results.push((await desk.act(member('wait', { duration: 0.01 }), screenshot()))[1]);
    await desk.act(key('ctrl+w'));

    for (const result of results) expect(pixelsIn(await pixelsOf(result), INK).length).toBe(0);
  });

  test('masks a card number in the text editor', async () => {
    const results = await desk.act(
      open('cards.txt'),
      screenshot(),
      key('ctrl+a'),
      type('gone'),
      screenshot(),
    );

    expect(textOf(results[1])).toContain('card number');
    expect(textOf(results[4])).toBe('');
  });
});

describe('under strict', () => {
  const desk = sharedDesk(({ site }) => ({ policy: 'strict', allow: [site.host] }));

  test('shows a page with nothing personal on it', async () => {
    await desk.show(`<p>${inked('Opening hours')}`);
    expect(pixelsIn(await desk.see(), INK).length).toBeGreaterThan(500);
  });

  test.each([
    ['a card number', CARD],
    ['personal data', 'ann.lee@example.com'],
  ])('stops the run at %s, and keeps no picture', async (_what, text) => {
    await desk.show(`<p>${text}`);
    const { results, stop } = await desk.batch(screenshot());

    expect(stop).toMatchObject({ source: 'policy' });
    expect(results[0].content.map((block) => block.type)).toEqual(['text']);
    expect(await desk.denial()).toMatchObject({ decision: 'stop', rule: 'screen', screenshot: null });
    expect((await desk.batch(key('a'))).statuses).toEqual(['error']);
  });

  test("stops the run at the loop's own picture too", async () => {
    await desk.show(`<p>${CARD}`);
    expect(await desk.run.gate.look()).toEqual({
      stop: { source: 'policy', reason: expect.stringContaining('card number') },
    });
  });
});
