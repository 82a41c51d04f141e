import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { createObserver } from '../../src/desktop/accessibility/observer.ts';
import { startSite } from '../support/sites.js';
import { browsing, MARK, SECOND_MARK, STYLE } from './browsing.js';
import { SECRET } from './documents.js';
import { CARD, centreOf, coveredArea, compare, OTHER_CARD, secretPixels, signal, startRig } from './rig.js';

let rig;
beforeAll(async () => {
  rig = await startRig({ 'reports/q1.txt': 'q1' });
  await rig.open('browser');
});
afterAll(() => rig?.close());

const { show, expectCovered } = browsing(() => rig);

const atMark = async (colour = MARK) => rig.at(await rig.spot(colour));

/** Clicks, and looks again and again with no pause until the number shows. */
async function firstToShow(at) {
  let picture;
  await rig.machine.desktop.perform({ kind: 'click', button: 'left', count: 1, at, hold: [] }, signal);
  await expect
    .poll(async () => secretPixels((picture = await rig.look()).bare), { interval: 0 })
    .toBeGreaterThan(100);
  return picture;
}

describe('what a click would activate', () => {
  test.each([
    [
      'the button around an icon',
      '<button aria-label="Pay"><svg class=mark width=30 height=30></svg></button>',
      'push button',
      'Pay',
    ],
    [
      'the link around some text',
      '<a href="/x">Read <b class=mark>the terms</b></a>',
      'link',
      'Read the terms',
    ],
    [
      "a label's check box",
      '<input type=checkbox id=c><label for=c class=mark>I accept</label>',
      'check box',
      'I accept',
    ],
    [
      'the words of a scripted element',
      '<div onclick="0"><span class=mark>Delete all</span></div>',
      'static',
      'Delete all',
    ],
    [
      'a transparent button on top',
      `<button style="position:fixed;inset:0 auto auto 0;width:300px;height:99px;opacity:0;z-index:1">Buy</button>
       <button class=mark style="position:relative">Cancel</button>`,
      'push button',
      'Buy',
    ],
  ])('is %s', async (_, body, role, name) => {
    const site = await show(body);
    expect(await atMark()).toMatchObject({
      application: 'browser',
      url: `${site.url}/`,
      control: { role, name },
    });
  });

  test('is the page where it is empty', async () => {
    await show('<button>Send</button>');
    const seen = await rig.at({ x: 900, y: 600 });
    expect(seen.control.role).toBe('document web');
    expect(seen.incomplete).toBeUndefined();
  });

  test("has its own frame's address", async () => {
    const inner = await startSite(
      { '/pay': `${STYLE}<button class=mark>Pay now</button>` },
      { name: '127.0.0.1' },
    );
    const site = await show(`<iframe src="${inner.url}/pay"></iframe>
      <iframe srcdoc="<button style='background:rgb(${SECOND_MARK.join()})'>Local</button>"></iframe>`);
    expect(await atMark()).toMatchObject({ url: `${inner.url}/pay`, control: { name: 'Pay now' } });
    expect(await atMark(SECOND_MARK)).toMatchObject({ url: `${site.url}/`, control: { name: 'Local' } });
  });

  test('is the new button as soon as the page has drawn it', async () => {
    await show(`<div id=box style="height:60px"></div><button class=second id=go>Swap</button><script>
      let n = 0;
      go.onclick = () => {
        box.innerHTML = '<button>Wait</button>';
        setTimeout(() => (box.innerHTML = '<button class=mark>Buy ' + ++n + '</button>'), 30);
      };</script>`);
    const swap = await rig.spot(SECOND_MARK);
    for (let round = 1; round <= 3; round++) {
      await rig.click(swap);
      expect((await atMark()).control.name).toBe(`Buy ${round}`);
    }
  });

  test("is an option of an open select, and an item of the browser's menu", async () => {
    const site = await show(`<select class=mark><option>Keep<option class=second>Erase everything</select>
      <p><button style="width:400px;height:200px">Underneath</button>`);
    await rig.click(await rig.spot(MARK));
    expect((await atMark(SECOND_MARK)).control).toMatchObject({
      role: 'menu item',
      name: 'Erase everything',
    });
    await rig.keys('Escape');

    await rig.click({ x: 700, y: 400 }, { button: 'right' });
    const item = { x: 740, y: 420 };
    await expect.poll(async () => (await rig.at(item)).control?.role).toBe('menu item');
    await rig.keys('Down');
    expect((await rig.focus()).control.role).toBe('menu item');
    expect((await rig.at(item)).control.name).toMatch(/^Reload/);
    await rig.click(item);
    await expect.poll(() => site.requests.filter(({ url }) => url === '/')).toHaveLength(2);
  });

  test("is still on the page while one of the browser's bars is open", async () => {
    await show(`<p class=secret style="height:200px">${CARD}</p><button class=mark>Pay</button>`);
    await rig.focus();
    await rig.keys('ctrl+f');
    await expectCovered();
    const seen = await rig.focus();
    expect(seen).toMatchObject({ control: { name: 'Find' }, field: { kind: 'line' } });
    expect(seen.url).toBeUndefined();
    expect((await atMark()).control.name).toBe('Pay');
    await rig.keys('Escape');
  });

  test("is the button of a page's own question, which has the focus too", async () => {
    await show(`<button class=mark onclick="confirm('Sure?')">Ask</button><p class=secret>${CARD}`);
    await rig.focus();
    await rig.click(await rig.spot(MARK));
    await expect.poll(async () => (await rig.focus()).control?.name).toBe('OK');
    const { control } = await rig.focus();
    expect((await rig.at(centreOf(control.bounds))).control).toEqual(control);
    const { masks, bare, masked } = await rig.look();
    // The question dims the page.
    const tinted = (pixels) => pixels.where((r, g, b) => r === b && r > g + 50).length;
    expect(tinted(bare)).toBeGreaterThan(100);
    expect(tinted(masked)).toBe(0);
    const { x, y } = centreOf(control.bounds);
    expect(
      masks.filter(
        ({ rect }) => x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height,
      ),
    ).toEqual([]);
    await rig.keys('Escape');
  });
});

describe('the focus', () => {
  test("gives a field's value and selection, and the button that Enter would press", async () => {
    await show(`<form><input class=mark aria-label=To value="😀 "><button type=button>Clear</button>
      <div style="height:3000px"></div><button>Send</button></form>`);
    await rig.click(await rig.spot(MARK));
    await rig.keys('End');
    await rig.type('Ann');
    await rig.keys('shift+Left', 'shift+Left');
    expect(await rig.focus()).toMatchObject({
      control: { role: 'entry', name: 'To' },
      field: { kind: 'line', value: '😀 Ann', selection: [4, 6] },
      submits: { role: 'push button', name: 'Send' },
    });
  });

  test('tells credentials, lines and documents apart', async () => {
    const fields = [
      ['<input type=password value=hunter2 class=mark>', 'credential'],
      ['<input name=password value=shown>', 'credential'],
      ['<input name=otpCode>', 'credential'],
      ['<label>Verification code <input></label>', 'credential'],
      ['<label>Код из СМС <input></label>', 'credential'],
      ['<label>Postal code <input></label>', 'line'],
      ['<input type=search placeholder="Search passwords">', 'line'],
      ['<input type=number>', 'line'],
      ['<textarea></textarea>', 'document'],
      ['<div contenteditable>Text</div>', 'document'],
      ['<button>Go</button>', undefined],
    ];
    await show(fields.map(([html]) => html).join('<br>'));
    await rig.click(await rig.spot(MARK));
    for (const [html, kind] of fields) {
      const { field } = await rig.focus();
      expect(field?.kind, html).toBe(kind);
      if (kind === 'credential') expect(field).toEqual({ kind });
      await rig.keys('Tab');
    }
  });

  test('is in the address bar, which is on no page', async () => {
    await show('<input autofocus>');
    await rig.keys('ctrl+l');
    await rig.type('file:///etc/pass');
    const seen = await rig.focus();
    expect(seen.field).toEqual({ kind: 'address', value: 'file:///etc/pass', selection: [16, 16] });
    expect(seen.url).toBeUndefined();
    await rig.keys('Escape', 'Escape');
  });

  test("is in the browser's file dialog", async () => {
    await show('<input type=file class=mark>');
    await rig.click(await rig.spot(MARK));
    await expect
      .poll(async () => (await rig.focus()).field)
      .toMatchObject({ kind: 'path', folder: '/workspace' });
    await rig.keys('ctrl+l');
    await rig.type('../etc/passwd');
    expect(await rig.focus()).toMatchObject({
      application: 'browser',
      field: { kind: 'path', value: '../etc/passwd', folder: '/workspace' },
      path: '/workspace/../etc/passwd',
    });
    const [cancel] = await rig.observer.controls({ role: 'push button', name: 'Cancel' }, signal);
    await rig.keys('ctrl+a', 'BackSpace');
    await rig.click(centreOf(cancel.bounds));
    await expect.poll(rig.title).toContain('Page');
  });
});

test('a question that is open when the browser is first seen can be answered, with the rest covered', async () => {
  await show(`<button class=mark onclick="alert('Hello')">Ask</button>`);
  await rig.click(await rig.spot(MARK));
  await expect.poll(async () => (await rig.focus()).control?.name).toBe('OK');
  const late = createObserver(rig.machine.sources);
  onTestFinished(() => late.close());
  const { control } = await late.observe('focus', signal);
  expect((await late.observe(centreOf(control.bounds), signal)).control.name).toBe('OK');
  expect((await late.observe({ x: 50, y: 600 }, signal)).incomplete).toBe(true);
  const covered = coveredArea(await late.masks(() => [], signal));
  expect(covered).toBeGreaterThan(800_000);
  expect(covered).toBeLessThan(1280 * 760);
  await rig.keys('Escape');
});

test("lists a form's values, without its password", async () => {
  await show(`<input aria-label=Elsewhere value=no><form>
    <label>To <input value="ann@example.com"></label><input type=password aria-label=Password value=hunter2>
    <input name=subject value=Hi><textarea aria-label=Text>Hello</textarea><select aria-label=Speed><option>Slow<option selected>Fast</select>
    <label><input type=checkbox checked>Copy me</label>
    <label><input type=radio name=r>Cash</label><label><input type=radio name=r checked>Card</label>
    <input type=date aria-label=Day value=2027-03-15><input type=time aria-label=Hour><input type=file aria-label=Agenda id=file>
    <input type=submit value="Next: review"><div contenteditable aria-label=Note>One<p>Two <b>words</b></p></div>
    <button class=mark>Send</button></form><script>
    const files = new DataTransfer(); files.items.add(new File([''], 'agenda.txt')); file.files = files.files;</script>`);
  expect(await rig.observer.form(await rig.spot(MARK), signal)).toEqual([
    { label: 'To', value: 'ann@example.com' },
    { label: 'Password', value: '(hidden)' },
    { label: 'subject', value: 'Hi' },
    { label: 'Text', value: 'Hello' },
    { label: 'Speed', value: 'Fast', choice: true },
    { label: 'Copy me', value: 'checked', choice: true },
    { label: 'Card', value: 'selected', choice: true },
    { label: 'Day', value: '03/15/2027' },
    { label: 'Hour', value: '' },
    { label: 'Agenda', value: 'agenda.txt' },
    { label: 'Note', value: 'One\nTwo words' },
  ]);
});

test('finds controls by role and name, below the fold too', async () => {
  await show(
    '<button class=mark>Edit</button><a href=/>Edit</a><div style="height:3000px"></div><button>Edit</button>',
  );
  const [first, second, ...rest] = await rig.observer.controls({ role: 'push button', name: 'Edit' }, signal);
  expect(first).toEqual((await atMark()).control);
  expect(second.bounds.y).toBeGreaterThan(3000);
  expect(rest).toEqual([]);
});

describe('masks', () => {
  test('cover a number however the page lays it out, and leave the words beside it', async () => {
    const inner = await startSite({ '/': `${STYLE}<p class=secret>${CARD}` }, { name: '127.0.0.1' });
    await show(`<p><span class=plain>😀😀 Card</span> <span class=secret>${CARD}</span> <span class=plain>expires</span>
      <p class=secret><b>41</b>11 <a href=/ class=secret>1111</a> <code>1111</code> <span id=x>1111</span>
      <p class=secret style="width:110px">${CARD}</p>
      <div style="display:flex;gap:20px"><span>12</span><span class=secret>4111111111111111</span></div>
      <p><input class=secret value="${CARD}"> <input class=secret style="width:90px" value="${CARD}">
      <p>${CARD.split(' ')
        .map((group) => `<input class=secret size=4 value=${group}>`)
        .join(' ')}
      <p><textarea class=secret>\n\n${CARD}</textarea> <select class=secret><option>${CARD}</select>
      <button class=secret aria-label=Saved>${CARD}</button>
      <p><label class=secret><input type=radio>${CARD}</label></p><table><tr><th>Card<td class=secret>${CARD}</table><iframe src="${inner.url}" height=70></iframe>`);
    await expectCovered();
  });

  test('follow a scroll, and find what is fixed inside a part that is off the screen', async () => {
    const rows = Array.from({ length: 400 }, (_, row) =>
      row === 45 ? `<div class=secret>${CARD}</div>` : `<div class=plain>Row ${row}</div>`,
    );
    await show(
      `${rows.join('')}<footer>End<p class=secret style="position:fixed;top:0;right:9px">${CARD}</p></footer>`,
    );
    await expectCovered();
    await rig.scroll({ x: 600, y: 400 }, 6);
    await expectCovered();
    expect(await rig.masks()).toHaveLength(2);
  });

  test('cover what is typed into a field, a long text area and an editor', async () => {
    await show(
      `<input class=secret autofocus><textarea class=secret>${'\n'.repeat(50)}</textarea><div class=secret contenteditable></div>`,
    );
    for (let field = 0; field < 3; field++) {
      await rig.keys('ctrl+End');
      await rig.type(CARD.slice(0, -1));
      await rig.masks();
      await rig.type(CARD.slice(-1));
      await expectCovered();
      await rig.keys('Tab');
    }
  });

  test.each([
    ['a new element', `out.innerHTML = '<b>${CARD}</b>'`],
    ['changed text', `out.firstChild.data = '${CARD}'`],
    ["a field's value", `field.value = '${CARD}'`],
    ['an element that moves in', `drawer.style.left = '400px'`],
  ])('cover %s in the first picture that shows it, 0 to 100 ms after a click', async (_, reveal) => {
    await show(`<button class=mark id=go>Show</button><p id=clock>0</p><p class=secret id=out>-</p>
      <input class=secret id=field><p class=secret id=drawer style="position:fixed;left:-999px">${CARD}</p><script>
      let delay = -20;
      go.onclick = () => {
        // Having just sent one change, Chromium holds the next back for longest.
        clock.textContent = delay += 20;
        setTimeout(() => { ${reveal} }, delay);
      };
      onkeydown = () => { out.textContent = '-'; field.value = ''; drawer.style.left = '-999px'; };</script>`);
    const at = await rig.spot(MARK);

    for (let round = 0; round <= 5; round++) {
      await expect.poll(async () => secretPixels((await rig.look()).bare)).toBeLessThan(100);
      const picture = await firstToShow(at);
      expect(secretPixels(picture.masked)).toBeLessThan(20);
      expect(coveredArea(picture.masks)).toBeLessThan(20_000);
      await rig.keys('x');
    }
  });

  test.each([
    ['of the same site', 'localhost', ''],
    ['of another site', '127.0.0.1', ''],
    ['that is still loading', 'localhost', '<script src="/never"></script>'],
  ])('cover the first picture of a new page %s', async (_, name, tail) => {
    const next = await startSite(
      {
        '/': `${STYLE}<p>${'Some words. '.repeat(30)}<p class=secret>${CARD}</p>${tail}`,
        '/never': () => {},
      },
      { name },
    );
    for (let round = 0; round < 3; round++) {
      await show(`<a class=mark href="${next.url}/?${round}">Next</a>`);
      await rig.masks();
      expect(secretPixels((await firstToShow(await rig.spot(MARK))).masked)).toBe(0);
    }
  });

  test('cover the options of an open select', async () => {
    await show(
      `<select class=mark><option>Choose a card<option class=secret style="background:white">${CARD}</select>`,
    );
    await rig.click(await rig.spot(MARK));
    await expectCovered();
    await rig.keys('Down');
    expect((await rig.focus()).control).toMatchObject({ role: 'menu item', name: CARD });
    await rig.keys('Escape');
  });

  test('are none on a blank page', async () => {
    await show('');
    expect(await rig.masks()).toEqual([]);
    await rig.keys('ctrl+l');
    await rig.type('about:blank\n');
    await expect.poll(rig.title).toContain('about:blank');
    expect(await rig.masks()).toEqual([]);
    expect((await rig.at({ x: 600, y: 400 })).incomplete).toBeUndefined();
  });

  test('stay in place behind a modal dialog', async () => {
    await show(`<p class=secret>${CARD}</p><button class=mark onclick="box.showModal()">Edit</button>
      <dialog id=box class=plain>Are you sure?</dialog>`);
    await expectCovered();
    await rig.click(await rig.spot(MARK));
    expect((await rig.focus()).control.role).toBe('dialog');
    await expectCovered();
  });

  test('cover what changed while its tab was behind another', async () => {
    await show(`<p class=secret id=out>Nothing</p><script>
      document.onvisibilitychange = () => document.hidden && (out.firstChild.data = '${CARD}');</script>`);
    await rig.masks();
    await rig.keys('ctrl+t', 'ctrl+w');
    await expectCovered();
  });

  test('cover a zoomed page, a scaled element and a frame that the edge cuts', async () => {
    await show(`<p class=secret style="transform:scale(1.4);transform-origin:0">${CARD}</p>
      <iframe style="position:fixed;top:90vh;height:400px" srcdoc="<b style='color:${SECRET}'>${CARD}</b><p style='height:300px'>"></iframe>
      <iframe width=1 height=1 style="border:0;pointer-events:none" srcdoc=x></iframe>`);
    await expectCovered();
    await rig.keys('ctrl++', 'ctrl++');
    await expectCovered();
    await rig.keys('ctrl+0');
    // The bubble that tells the zoom closes on a timer, and would differ between the next test's pictures.
    const reset = { role: 'push button', name: (name) => name.startsWith('Reset') };
    await expect.poll(() => rig.observer.controls(reset, signal)).toEqual([]);
  });

  test("cover the tab, the title, the panel's button and the address bar", async () => {
    await show(`<script>let n = 0; onkeydown = () => {
      document.title = ['${CARD}', '${OTHER_CARD}'][n++];
      history.replaceState(0, '', '/?card=' + document.title.replaceAll(' ', '-'));
    }</script>`);
    const pictures = [];
    for (const card of [CARD, OTHER_CARD]) {
      await rig.keys('x');
      await expect.poll(rig.title).toContain(card);
      await rig.settle();
      pictures.push(await rig.look());
    }
    const { changed, leaked } = compare(...pictures);
    expect(changed).toBeGreaterThan(500);
    expect(leaked).toBe(0);
  });
});

test('a page that hangs is covered whole and reported as incomplete, until it answers again', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const site = await show(
    `<button class=mark id=go>Go</button><p class=secret id=out></p><script>go.onclick = () => {
      out.textContent = '${CARD}';
      requestAnimationFrame(() => setTimeout(() => { const x = new XMLHttpRequest(); x.open('GET', '/held', false); x.send(); }));
    }</script>`,
    { '/held': () => held },
  );
  const at = await rig.spot(MARK);
  await rig.machine.desktop.perform({ kind: 'click', button: 'left', count: 1, at, hold: [] }, signal);
  await expect.poll(() => site.requests.map(({ url }) => url)).toContain('/held');
  const [point, focus, { masks, masked }] = await Promise.all([rig.at(at), rig.focus(), rig.look()]);
  release('done');

  expect(point).toMatchObject({ application: 'browser', incomplete: true });
  expect(focus).toMatchObject({ application: 'browser', incomplete: true });
  expect(masks.some(({ unread }) => unread)).toBe(true);
  expect(secretPixels(masked)).toBe(0);
  await expect.poll(async () => (await rig.at(at)).control?.name).toBe('Go');
  await expectCovered();
});
