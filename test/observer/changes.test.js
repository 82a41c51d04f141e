import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { browsing } from './browsing.js';
import { SECRET } from './documents.js';
import { CARD, coveredArea, secretPixels, startRig } from './rig.js';

const MIDDLE = { x: 700, y: 400 };
const FIELD = '<input autofocus value=- style="position:fixed;right:0;top:0;width:300px">';
const rows = (count) =>
  Array.from({ length: count }, (_, n) =>
    n % 20 === 10 ? `<div class=secret>${CARD}</div>` : `<div class=plain>Row ${n}</div>`,
  ).join('');
const onKey = (code) => `<script>onkeydown = ({ key }) => { if (key === 'y') { ${code} } }</script>`;

let rig;
beforeAll(async () => {
  rig = await startRig();
  await rig.open('browser');
});
afterAll(() => rig?.close());
const { show, expectCovered } = browsing(() => rig);

/** How often the browser is asked to describe the whole page during `work`. */
async function snapshotsDuring(work) {
  const [{ page }] = await rig.machine.sources.browser.tabs(await rig.machine.windows.focused());
  const asked = vi.spyOn(page, 'call');
  await work();
  const count = asked.mock.calls.filter(([method]) => method === 'DOMSnapshot.captureSnapshot').length;
  asked.mockRestore();
  return count;
}

/** Shows a page, and takes the pictures after which its snapshot is kept. */
async function showKept(body) {
  await show(body);
  await rig.keys('End', 'space');
  await expect.poll(() => snapshotsDuring(rig.look)).toBe(0);
}

describe('a long page', () => {
  test('is not described again after typing', async () => {
    await showKept(`${FIELD}<style>input { color: ${SECRET} }</style>${rows(1000)}`);
    const snapshots = await snapshotsDuring(async () => {
      for (const group of CARD.split(/(?= )/)) {
        await rig.type(group);
        await rig.look();
      }
      await expectCovered();
    });
    expect(snapshots).toBe(0);
  });

  test.each([
    ['at its own size', [], []],
    ['zoomed', ['ctrl++', 'ctrl++'], ['ctrl+0']],
  ])('is not described again after a scroll, %s', async (_, zoom, back) => {
    await showKept(`${FIELD}${rows(1000)}`);
    await rig.keys(...zoom);
    await rig.scroll(MIDDLE, 1);
    await rig.look();
    const snapshots = await snapshotsDuring(async () => {
      for (let round = 0; round < 3; round++) {
        await rig.scroll(MIDDLE, 7);
        await expectCovered();
      }
    });
    await rig.keys(...back);
    expect(snapshots).toBe(0);
  });
});

describe('a page that was read before', () => {
  test.each([
    ['a text changes', '<p id=p class=secret>-</p>', `p.firstChild.data = '${CARD}'`],
    ['another field is filled', '<input id=p class=secret value=->', `p.value = '${CARD}'`],
    [
      'a text in a closed shadow root changes',
      `<p id=p class=secret></p><script>const root = p.attachShadow({ mode: 'closed' }); root.append('-')</script>`,
      `root.firstChild.data = '${CARD}'`,
    ],
    [
      'a text in a closed shadow root changes on top of the field',
      `<p id=p class=secret style="position:fixed;top:0;left:1000px;margin:0;font-size:13px"></p><script>const root = p.attachShadow({ mode: 'closed' }); root.append('-')</script>`,
      `root.firstChild.data = '${CARD}'`,
    ],
    [
      'a rule adds generated content',
      '<p id=p class=secret></p>',
      `document.styleSheets[0].insertRule('#p::after { content: "${CARD}" }')`,
    ],
    [
      'a part scrolls',
      `<div id=p style="height:60px;overflow:hidden"><p class=secret style="margin:900px 0">${CARD}</p></div>`,
      'event.preventDefault(); p.scrollTop = 890',
    ],
    [
      'a frame scrolls',
      `<iframe id=p srcdoc="<p style='margin:900px 0;font-size:18px;color:${SECRET}'>${CARD}</p>"></iframe>`,
      'event.preventDefault(); p.contentWindow.scrollTo(0, 890)',
    ],
    [
      'it scrolls under something sticky',
      `<p class=secret style="position:sticky;top:50px;margin-top:900px">${CARD}</p><p style="height:3000px">End`,
      'event.preventDefault(); scrollTo(0, 1500)',
    ],
  ])('is covered when, at a key, %s', async (_, body, change) => {
    await showKept(`${FIELD}${body}${onKey(change)}`);
    await rig.keys('y');
    await expectCovered();
  });

  test('is covered when an animation that began earlier slides a number in', async () => {
    await show(`<p class=secret style="animation:slide 4s steps(1) both">${CARD}</p>
      <style>@keyframes slide { from { transform: translateX(-900px) } }</style>`);
    let picture;
    await expect.poll(async () => secretPixels((picture = await rig.look()).bare)).toBeGreaterThan(100);
    expect(secretPixels(picture.masked)).toBe(0);
  });
});

describe('text that a page drops', () => {
  const masksOf = async () => rig.masks(await rig.machine.desktop.frame());
  const every = (code) => `<script>setInterval(() => { ${code} }, 20)</script>`;

  test('is noticed in a closed shadow root, whatever the page does to its own globals', async () => {
    await show(`<p id=watcher>-</p><script>const root = watcher.attachShadow({ mode: 'closed' }); root.append('-');
      MutationObserver.prototype.observe = requestAnimationFrame = () => {}; let on;</script>
      ${every(`root.firstChild.data = (on = !on) ? '${CARD}' : '-'`)}`);
    await expect.poll(async () => (await masksOf()).some(({ fleeting }) => fleeting)).toBe(true);
  });

  const blinking = `<p id=p class=secret>${CARD}</p><script>const text = p.firstChild; let on;</script>`;
  test.each([
    ['rewritten', `${blinking}${every(`text.data = (on = !on) ? '-' : '${CARD}'`)}`],
    ['taken out and put back', `${blinking}${every('(on = !on) ? text.remove() : p.append(text)')}`],
    ['hidden and shown', `${blinking}${every('p.hidden = on = !on')}`],
    [
      'animated',
      `${blinking}<style>p { animation: blink 40ms infinite } @keyframes blink { 50%, to { visibility: hidden } }</style>`,
    ],
  ])('is covered in every frame that shows it while it is %s', async (_, body) => {
    await show(body);
    for (let showing = 0; showing < 8;) {
      const { bare, masked } = await rig.glance();
      if (secretPixels(bare) > 0) showing++;
      expect(secretPixels(masked)).toBe(0);
    }
  });

  test('covers no more than the number while a page keeps writing it anew', async () => {
    await show(`<p id=p></p>${every(`p.innerHTML = '<b>${CARD}</b> at ' + Date.now()`)}`);
    for (let round = 0; round < 5; round++) {
      const masks = await masksOf();
      expect(masks).toHaveLength(1);
      expect(coveredArea(masks)).toBeLessThan(10_000);
    }
  });
});
