import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import fc from 'fast-check';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { StripFrame } from '../../src/desktop/frame.ts';
import { Strip } from '../../src/desktop/strip.ts';
import { click, imageOf, key, screenshot, type } from '../support/blocks.js';
import { startDesk } from '../support/desk.js';
import { recorder } from '../support/recorder.js';

describe('on a screen of 1366x768', () => {
  let page, desk;
  beforeAll(async () => {
    page = await recorder();
    desk = await startDesk({ ...page.options, size: { width: 1366, height: 768 } });
  });
  afterAll(() => Promise.all([desk.close(), page.close()]));

  const FULL = 'position:fixed;inset:0';
  /** A page that turns green when `react` calls `done`. */
  const showReacting = (react, extra = '') =>
    page.show(
      `<div id="area" style="${FULL};background:#fff"></div>${extra}`,
      `const done = () => (area.style.background = '#00ff00'); area.onclick = () => { ${react} }`,
    );

  test('a screenshot has the right colours in the right places', async () => {
    await page.show(
      `<div style="${FULL};background:#123456"></div><div style="position:fixed;inset:0 auto 0 1365px;width:1px;background:#fe8001"></div>`,
    );
    const picture = await desk.see(click(5, 300));
    expect([picture.width, picture.height]).toEqual([1366, 768]);
    for (const y of [127, 128, 400, 700]) {
      expect([0, 1364, 1365].map((x) => picture.at(x, y))).toEqual(['#123456', '#123456', '#fe8001']);
    }
  });

  test('an unchanged screen is stored once', async () => {
    const stored = () => readdirSync(join(desk.run.journal.folder), { recursive: true }).length;
    const [first] = await desk.act(screenshot());
    const before = stored();
    const [second] = await desk.act(screenshot());
    expect(imageOf(second).equals(imageOf(first))).toBe(true);
    expect(stored()).toBe(before);
  });

  test.each([
    ['at once', 'done()'],
    ['after a short timer', 'setTimeout(done, 50)'],
    [
      'after a second of busy script',
      'setTimeout(() => { for (const end = Date.now() + 1000; Date.now() < end; ); done() })',
    ],
  ])('a picture shows a repaint that comes %s', async (_, react) => {
    await showReacting(react);
    expect((await desk.see(click(600, 400))).at(600, 400)).toBe('#00ff00');
  });

  test('a picture waits for a slow request', async () => {
    await showReacting("fetch('/slow').then(done)");
    expect((await desk.see(click(600, 400))).at(600, 400)).toBe('#00ff00');
  });

  test('a screen that never rests still gives a picture', async () => {
    await showReacting('done()', '<canvas id="video" style="position:fixed"></canvas>');
    await page.read(`(function draw() { const pen = window.video?.getContext('2d'); if (!pen) return 0;
      pen.fillStyle = 'hsl(' + (Date.now() % 360) + ' 50% 50%)'; pen.fillRect(0, 0, 300, 150); return requestAnimationFrame(draw) })()`);
    expect((await desk.see(click(600, 400))).at(600, 400)).toBe('#00ff00');
    await page.show('');
  });

  test('text typed after a click lands in the dialog that the click opens late', async () => {
    await showReacting(
      'setTimeout(() => box.showModal(), 50)',
      '<dialog id="box"><input id="field"></dialog>',
    );
    await desk.see(click(600, 600), type('inside'));
    expect(await page.read('field.value')).toBe('inside');
  });
});

test("a picture shows an application's menu and dialog, and text lands in that dialog", async () => {
  const desk = await startDesk({ files: { 'notes.txt': 'Text\n' }, open: ['notes.txt'] });
  onTestFinished(() => desk.close());
  const before = await desk.see();
  const differs = (picture, y) =>
    !picture.data.subarray(y * 3840, (y + 40) * 3840).equals(before.data.subarray(y * 3840, (y + 40) * 3840));
  expect(differs(await desk.see(click(20, 38)), 150)).toBe(true);
  expect(differs(await desk.see(key('Escape'), key('ctrl+shift+s')), 400)).toBe(true);
  await desk.see(key('Escape'), key('ctrl+shift+s'), key('ctrl+a'), type('Città 2.txt\n'));
  await expect.poll(() => readdirSync(desk.workspace).sort()).toEqual(['Città 2.txt', 'notes.txt']);
});

/** A frame of strips of 7 rows, with the colour that `colourAt` gives each pixel. */
function frameOf(width, height, colourAt, previous) {
  const strips = Array.from({ length: Math.ceil(height / 7) }, (_, index) => {
    const bounds = { x: 0, y: index * 7, width, height: Math.min(7, height - index * 7) };
    const pixels = Uint32Array.from({ length: width * bounds.height }, (_, at) =>
      colourAt(index * 7 * width + at),
    );
    return (previous?.strips[index] ?? new Strip(bounds)).updated(Buffer.from(pixels.buffer));
  });
  return new StripFrame(1, { width, height }, strips);
}

test('strips of any size join into a PNG of the very same pixels', async () => {
  const side = fc.integer({ min: 150, max: 260 });
  const colours = fc.array(fc.integer({ min: 0, max: 0xffffff }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(side, side, colours, async (width, height, palette) => {
      const colourAt = (at) => palette[at % palette.length];
      const picture = await frameOf(width, height, (at) => 0xff000000 + colourAt(at)).encode({
        size: { width, height },
      });
      const expected = Buffer.alloc(width * height * 3);
      for (let at = 0; at < width * height; at++) expected.writeUIntBE(colourAt(at), at * 3, 3);
      expect((await sharp(picture.bytes, { failOn: 'warning' }).raw().toBuffer()).equals(expected)).toBe(
        true,
      );
      // libpng forgives a wrong checksum at the very end. zlib does not.
      expect(inflateSync(imageData(picture.bytes))).toHaveLength(height * (width * 3 + 1));
    }),
    { numRuns: 20 },
  );
});

test('pictures take turns with the same memory, and older frames still show their own pixels', async () => {
  const size = { width: 203, height: 70 };
  const whole = { x: 0, y: 0, ...size };
  const colours = [0x102030, 0x405060, 0x405060, 0x708090, 0xa0b0c0, 0x102030, 0xd0e0f0];
  const frames = [];
  const memory = new Set();
  for (const colour of colours) {
    const frame = frameOf(size.width, size.height, () => colour, frames.at(-1));
    await frame.encode({ size });
    memory.add(frame.strips[0].rgb({ ...whole, height: 1 })[0].buffer);
    frames.push(frame);
  }
  expect(memory.size).toBe(2);

  const masks = [{ rect: { x: 0, y: 0, width: 1, height: 1 } }];
  for (const [index, frame] of frames.entries()) {
    const shown = await sharp((await frame.encode({ size, masks })).bytes)
      .raw()
      .toBuffer();
    const rest = colours[index].toString(16).repeat(size.width * size.height - 1);
    expect(shown.toString('hex')).toBe(`1f2937${rest}`);
    expect(frame.matches(frames[0], whole)).toBe(colours[index] === colours[0]);
  }
});

function imageData(png) {
  const parts = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString('latin1', at + 4, at + 8) === 'IDAT')
      parts.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  return Buffer.concat(parts);
}

test('a screen like a photograph becomes a JPEG', async () => {
  const frame = frameOf(200, 200, (at) => Math.imul(at, 2654435761) >>> 8);
  const picture = await frame.encode({ size: { width: 200, height: 200 } });
  expect([picture.mediaType, (await sharp(picture.bytes).metadata()).format]).toEqual(['image/jpeg', 'jpeg']);
});
