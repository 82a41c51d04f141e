import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { HIDDEN as HIDDEN_VALUE } from '../../src/actions/observation.ts';
import { startSite } from '../support/sites.js';
import { pdf, SECRET } from './documents.js';
import {
  CARD,
  compare,
  coveredArea,
  OTHER_CARD,
  plainPixels,
  secretPixels,
  signal,
  startRig,
  tintedPixels,
} from './rig.js';
import { browsing, MARK, STYLE } from './browsing.js';

/** Only a reading of the DOM can find it. */
const HIDDEN = `<p aria-hidden=true class=secret>${CARD}</p>`;

let rig;
beforeAll(async () => {
  rig = await startRig({
    'start/page.html': `<!doctype html><title>Saved page</title>${STYLE}${HIDDEN}`,
    'bill.pdf': pdf([CARD]),
    'long.pdf': pdf(['One', 'Two', 'Three', 'Four', CARD, 'Six']),
  });
});
afterAll(() => rig?.close());
const { show, expectCovered } = browsing(() => rig);

test('a browser that the file manager starts is read as well, and so is the next one', async () => {
  await rig.open('start');
  await rig.keys('ctrl+a', 'Return');
  await expect.poll(rig.title, { timeout: 60_000 }).toContain('Saved page');
  await rig.spot([255, 0, 255]);
  await expectCovered();

  await rig.keys('ctrl+shift+w');
  await expect.poll(rig.title).not.toContain('Saved page');
  await rig.machine.launcher.launch([
    'sh',
    '-c',
    'while [ -L /run/user/browser/SingletonLock ]; do sleep 0.05; done',
  ]);
  await rig.open('start/page.html');
  await rig.spot([255, 0, 255]);
  await expectCovered();
}, 120_000);

describe('masks', () => {
  test('cover text that screen readers are not told of', async () => {
    await show(`${HIDDEN}<div inert class=secret>${CARD}</div>
      <p role=img aria-label=Card class=secret>${CARD}</p><a href=/ aria-label=Open class=secret><b>${CARD}</b></a>
      <p aria-hidden=true><input class=secret value="${CARD}"><select class=secret><option>${CARD}</select>
      <input id=hint placeholder="${CARD}"><img class=secret src=data:, alt="${CARD}">
      <div aria-hidden=true><template shadowrootmode=closed><b style="color:${SECRET}">${CARD}</b></template></div>
      <p id=made aria-hidden=true class=secret>1111 1111</p><svg aria-hidden=true height=30><text y=20 fill="${SECRET}">${CARD}</text></svg>
      <p id=initial class=secret>  4111
         1111   1111
         1111</p>
      <style>#made::before { content: '4111 ' } #made::after { content: ' 1111' } #initial::first-letter { font-size: 2em }
      #hint::placeholder { color: ${SECRET} }</style>`);
    await expectCovered();
  });

  test('cover what was behind a modal dialog from the start', async () => {
    await show(
      `<p class=secret>${CARD}</p><dialog id=box class=plain>Sure?</dialog><script>box.showModal()</script>`,
    );
    await expectCovered();
  });

  test('cover only the number in a sentence, and only its paragraph in a text area', async () => {
    await show(`<p>Some words before the number ${CARD} and a good many more of them after it.</p>
      <textarea rows=20 cols=80>Dear Ann,\n\n${CARD}\n\nYours</textarea>`);
    const masks = await rig.masks();
    expect(masks).toHaveLength(2);
    expect(coveredArea(masks)).toBeLessThan(10_000);
  });

  test('fit the number in a sentence, in a padded and scaled frame of another site inside a frame', async () => {
    // A highlight colours the number and leaves the sentence one text.
    const page = `<!doctype html>${STYLE}<style>::highlight(card) { color: ${SECRET} }</style>
      <p id=line aria-hidden=true class=plain style="margin:900px 0;white-space:pre">Paid with  ${CARD}  today</p><script>
      const range = new Range();
      range.setStart(line.firstChild, 11);
      range.setEnd(line.firstChild, 11 + ${CARD.length});
      CSS.highlights.set('card', new Highlight(range));
      (onresize = onload = () => scrollTo(0, 870))();</script>`;
    const inner = await startSite({ '/': page }, { name: '127.0.0.1' });
    await show(`<iframe style="margin:40px;padding:30px" width=900 height=400 src=/middle></iframe>`, {
      '/middle': `<iframe style="border:20px solid;margin:50px;scale:1.2" width=600 src="${inner.url}"></iframe>`,
    });
    await rig.spot([255, 0, 255]);
    await expectCovered();
  });

  test('leave alone what is not drawn, but not what escapes the box that would cut it off', async () => {
    await show(`<p hidden>${CARD}<p style="visibility:hidden">${CARD}</p><details><summary>More</summary>${CARD}</details>
      <div style="height:30px;overflow:auto"><p style="margin-top:60px">${CARD}</p></div>
      <input type=password value="${CARD}"><input type=hidden value="${CARD}"><select><option>None<option>${CARD}</select>`);
    expect(await rig.masks()).toEqual([]);
    await show(`<div style="height:9px;overflow:hidden" class=secret><p style="position:absolute;top:90px">${CARD}</p>
      <p style="position:fixed;top:190px">${CARD}</p></div>`);
    await expectCovered();
  });

  const closed = (html) =>
    `<div id=host></div><script>const root = host.attachShadow({ mode: 'closed' }); root.innerHTML = '${html}'; field = root.firstChild</script>`;
  test.each([
    ['an e-mail field, which quotes it', (card) => `<input type=email id=field value="${card}">`],
    [
      "a pattern, which has the field's title",
      (card) => `<input id=field pattern=x value=y title="Not ${card}">`,
    ],
    [
      "a field in a closed shadow root, in the page's words",
      (card) => `${closed('<select></select>')}<script>field.setCustomValidity('Not ${card}')</script>`,
    ],
    [
      'a custom element',
      (card) => `<x-field id=own tabindex=0>Card</x-field><script>
        customElements.define('x-field', class extends HTMLElement { static formAssociated = true; });
        field = own.attachInternals(); field.setValidity({ customError: true }, 'Not ${card}')</script>`,
    ],
  ])("cover the browser's complaint about %s", async (_, form) => {
    const below = ({ y }) => y > 125 && y < 700;
    const pictures = [];
    for (const card of [CARD, OTHER_CARD]) {
      await show(
        `${form(card)}<script>setInterval(() => document.body.matches(':focus-within') || field.reportValidity(), 300)</script>`,
      );
      let picture;
      const words = async () => (picture = await rig.glance()).bare.where((r) => r < 90).filter(below).length;
      await expect.poll(words).toBeGreaterThan(150);
      pictures.push(picture);
    }
    const { changed, leaked } = compare(...pictures, below);
    expect(changed).toBeGreaterThan(100);
    expect(leaked).toBe(0);
  });

  test('leave a complaint that holds nothing to hide', async () => {
    await show(`<input required id=field><script>field.reportValidity()</script>`);
    await expect.poll(async () => (await rig.focus()).field?.kind).toBe('line');
    expect(await rig.masks()).toEqual([]);
  });

  test('cover both pages of a split view', async () => {
    await show(`${HIDDEN}<a class=mark href=/side>Side</a>`, { '/side': `${STYLE}<br><br><br>${HIDDEN}` });
    await rig.click(await rig.spot(MARK), { button: 'right' });
    await expect.poll(async () => (await rig.machine.windows.visible())[0].type).toBe('popup');
    await expect
      .poll(async () => {
        await rig.keys('Down');
        return (await rig.focus()).control?.name;
      })
      .toContain('split view');
    await rig.keys('Return');
    await expect.poll(() => rig.masks()).toHaveLength(2);
    await expectCovered();
    await rig.keys('ctrl+w');
  });

  test('belong to the window and the tab in front', async () => {
    await show(HIDDEN);
    await rig.keys('ctrl+n');
    await show('<p class=plain>Nothing here');
    expect(await rig.masks()).toEqual([]);
    await show(`<br><br><br>${HIDDEN}`);
    await expectCovered();
    await rig.keys('ctrl+t');
    expect(await rig.masks()).toEqual([]);
    await rig.keys('ctrl+shift+w');
    await expect.poll(rig.title).toContain('Page');
    await expectCovered();
  });

  test('stay, and leave the rest in view, while the page waits for the next one', async () => {
    const site = await show(`${HIDDEN}<p class=plain>Wait</p><a class=mark href=/never>Next</a>`, {
      '/never': () => {},
    });
    await expectCovered();
    const at = await rig.spot(MARK);
    await rig.machine.desktop.perform({ kind: 'click', button: 'left', count: 1, at, hold: [] }, signal);
    await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/never');
    const masks = await rig.masks();
    expect(masks.map(({ unread }) => unread)).toEqual([undefined]);
    await rig.keys('Escape');
  });

  test.each([
    ['the page', false],
    ["another site's frame", true],
  ])('cover what screen readers are not told of, and appears while %s waits', async (_, framed) => {
    const body = `${STYLE}${HIDDEN}<p class=plain>Please wait</p><input class=plain value=Ann><p id=late aria-hidden=true class=secret>&nbsp;</p>
      <a class=mark href=/never onclick="late.textContent = '${OTHER_CARD}'">Next</a>`;
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const routes = { '/never': () => held };
    const site = framed
      ? await startSite({ '/': body, ...routes }, { name: '127.0.0.1' })
      : await show(body, routes);
    if (framed) await show(`<p>Outside</p><iframe width=600 height=400 src="${site.url}"></iframe>`);
    const at = await rig.spot(MARK);
    await expectCovered();
    const before = secretPixels((await rig.look()).bare);
    await rig.machine.desktop.perform({ kind: 'click', button: 'left', count: 1, at, hold: [] }, signal);
    await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/never');

    let picture;
    await expect
      .poll(async () => secretPixels((picture = await rig.glance()).bare))
      .toBeGreaterThan(before + 100);
    release('Arrived');
    await expect.poll(async () => secretPixels((await rig.glance()).bare)).toBe(0);
    expect(secretPixels(picture.masked)).toBe(0);
    expect(plainPixels(picture.masked)).toBe(plainPixels(picture.bare));
    expect(coveredArea(picture.masks)).toBeLessThan(60_000);
  });

  test('follow a change in the address bar after it has long looked the same', async () => {
    await show(
      `<script>onkeydown = () => history.replaceState(0, '', '/?card=${CARD.replaceAll(' ', '-')}')</script>`,
    );
    for (const until = Date.now() + 500; Date.now() < until;) await rig.look();
    await rig.keys('x');
    await expect.poll(async () => (await rig.look()).masks.length).toBeGreaterThan(0);
  });

  test("cover a number in the browser's PDF viewer", async () => {
    await rig.keys('ctrl+l');
    await rig.type('file:///workspace/bill.pdf#toolbar=0\n');
    await expect.poll(rig.title).toContain('bill.pdf');
    await rig.spot([255, 0, 255]);
    await rig.settle();
    await expectCovered();
    expect(coveredArea(await rig.masks())).toBeLessThan(100_000);
  });

  test("cover the PDF viewer's thumbnail of a page with a number, and no other", async () => {
    await rig.keys('ctrl+l');
    await rig.type('file:///workspace/long.pdf\n');
    await expect.poll(rig.title).toContain('long.pdf');
    await expect.poll(async () => tintedPixels((await rig.look()).bare)).toBeGreaterThan(10);
    const { masked, masks } = await rig.look();
    expect(tintedPixels(masked)).toBe(0);
    expect(masks).toHaveLength(1);
    expect(coveredArea(masks)).toBeLessThan(40_000);
  });
});

describe('a field with autocomplete="one-time-code"', () => {
  const CODE = 'autocomplete="section-a One-Time-Code"';

  test('is a credential at the focus, in a closed shadow root and in frames too', async () => {
    const other = await startSite({ '/': `<input ${CODE}><input>` }, { name: '127.0.0.1' });
    await show(`<input class=mark ${CODE}><input><div><template shadowrootmode=closed><input ${CODE}></template></div>
      <iframe srcdoc='<input ${CODE}>'></iframe><iframe src="${other.url}"></iframe>`);
    await rig.click(await rig.spot(MARK));
    for (const kind of ['credential', 'line', 'credential', 'credential', 'credential', 'line']) {
      expect((await rig.focus()).field.kind).toBe(kind);
      await rig.keys('Tab');
    }
  });

  test('keeps its value out of an observation and a form', async () => {
    await show(
      `<form><input aria-label=Name value=Ann><input aria-label=Digits class=mark ${CODE} value=481516></form>`,
    );
    const at = await rig.spot(MARK);
    expect((await rig.at(at)).field).toEqual({ kind: 'credential' });
    const values = await rig.observer.form(at, signal);
    expect(values.map(({ value }) => value)).toEqual(['Ann', HIDDEN_VALUE]);
  });
});

describe('the pipe that pages are read through', () => {
  test('shows neither to a page nor as a bar', async () => {
    await show(
      `<body class=mark style="margin:0"><script>document.title += ' ' + navigator.webdriver</script>`,
    );
    expect(await rig.title()).toContain(' false');
    const [top] = (await rig.look()).bare.where((r, g, b) => r === 0 && g === 0 && b === 255);
    expect(top.y).toBeLessThan(100);
  });

  /** The tools would be a window of their own, or take a part of the page's. */
  async function expectNoTools(open) {
    await show(`<body class=mark><script>onresize = () => (document.title = 'Resized')</script>`);
    const before = (await rig.machine.windows.all()).length;
    await open();
    await rig.keys('Escape', 'Escape');
    expect(await rig.title()).not.toMatch(/Resized|DevTools|Ran/);
    expect(await rig.machine.windows.all()).toHaveLength(before);
  }

  const expectRefusal = () => expect.poll(async () => (await rig.focus()).control?.name).toBe('OK');

  test.each(['F12', 'ctrl+shift+i', 'ctrl+shift+j', 'ctrl+shift+c'])('gives %s no tools to open', (chord) =>
    expectNoTools(async () => {
      await rig.keys(chord);
      await expectRefusal();
    }),
  );

  test("gives the page's menu no tools to open", () =>
    expectNoTools(async () => {
      await rig.click({ x: 300, y: 150 }, { button: 'right' });
      await rig.keys('Up');
      expect((await rig.focus()).control.name).toBe('Inspect');
      await rig.keys('Return');
      await expectRefusal();
    }));

  test.each([
    'devtools://devtools/bundled/inspector.html',
    'chrome://inspect',
    "javascript:document.title='Ran'",
  ])('does not open %s', (address) =>
    expectNoTools(async () => {
      await rig.keys('ctrl+l');
      await rig.type(`${address}\n`);
      if (address.startsWith('javascript:')) return;
      await expect.poll(() => rig.observer.pageText(signal)).toContain('This page is blocked');
    }),
  );
});
