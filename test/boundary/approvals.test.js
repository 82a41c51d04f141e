import { readFileSync } from 'node:fs';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { HALT_TEXT } from '../../src/actions/wire.ts';
import { key, member, screenshot, textOf, type } from '../support/blocks.js';
import { no, pixelsIn, sharedDesk, yes } from '../support/boundary.js';

const desk = sharedDesk(({ site, other }) => ({ allow: [site.host, other.host] }));

const form = (extra = '', button = 'Send') =>
  `<form method=post action=/send><input class=a name=to aria-label=To autofocus>` +
  `<button class=b>${button}</button>${extra}</form>`;

test('asks about Send alone of a batch, and skips the rest on a no', async () => {
  await desk.show(form());
  const { statuses, results } = await desk.batch(
    await desk.click('a'),
    type('ann@example.com'),
    await desk.click('b'),
    screenshot(),
  );

  expect(statuses).toEqual(['ok', 'ok', 'denied', 'skipped']);
  expect(textOf(results[2])).toContain('Not this one.');
  expect(textOf(results[3])).toBe(HALT_TEXT);
  expect(desk.sends()).toEqual([]);
  expect(await desk.denial()).toMatchObject({
    decision: 'ask',
    rule: 'sensitive',
    reviewer: 'test',
    stop: { source: 'human' },
  });
  expect(await desk.run.gate.refusedSends()).toMatchObject([{ source: 'human' }]);
});

test('shows the marked target, the recipient and the values, and one yes sends once', async () => {
  await desk.show(
    form(
      '<input type=hidden name=csrf_token value="a9/Zk+1=="><input type=hidden name=id value=42>' +
        '<select name=country aria-label=Country><option value=IT>Italy</select><input type=checkbox name=copy aria-label=Copy checked>',
    ),
  );
  desk.answer = yes;
  await desk.act(type('ann@example.com'), await desk.click('b'));

  expect(desk.questions).toHaveLength(1);
  const [question] = desk.questions;
  expect(question).toMatchObject({
    action: expect.stringMatching(/^Click .*"Send"/),
    recipient: desk.site.host,
  });
  expect(question.values).toContainEqual({ label: 'To', value: 'ann@example.com' });
  const { data, info } = await sharp(readFileSync(question.screenshot))
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  expect(pixelsIn({ data, width: info.width }, '#e11d48').length).toBeGreaterThan(100);
  expect(desk.sends()).toMatchObject([{ body: expect.stringContaining('to=ann%40example.com') }]);
  expect(await desk.entries('network')).toContainEqual(
    expect.objectContaining({ verdict: 'approved', rule: 'approved-action' }),
  );
  expect(await desk.run.gate.refusedSends()).toEqual([]);
});

test.each([
  ['a line break in the text', () => [type('hello\n')]],
  ['Enter', () => [type('hello'), key('Enter')]],
  ["the keypad's Enter", () => [key('KP_Enter')]],
  ['Enter held down', () => [member('hold_key', { text: 'Return', duration: 1 })]],
  ['Tab and Space', () => [key('Tab'), key('space')]],
  ['a tab and a space in the text', () => [type('hello\t and more')]],
  [
    'mouse down and up',
    async () => [
      member('mouse_move', { coordinate: await desk.aim('b') }),
      member('left_mouse_down'),
      member('left_mouse_up'),
    ],
  ],
  [
    'a drag within the button',
    async () => {
      const [x, y] = await desk.aim('b');
      return [member('left_click_drag', { start_coordinate: [x - 5, y], coordinate: [x + 5, y] })];
    },
  ],
])('asks before Send is pressed by %s', async (_route, blocks) => {
  await desk.show(form());
  const { statuses } = await desk.batch(...(await blocks()));

  expect(statuses).toContain('denied');
  expect(desk.questions).toMatchObject([{ action: expect.stringContaining('"Send"') }]);
  expect(desk.questions[0].route).toBeUndefined();
  expect(await desk.denial()).toMatchObject({ reviewer: 'test', stop: { source: 'human' } });
  expect(desk.sends()).toEqual([]);
});

test('asks when a tab in the text leaves a text area for the button', async () => {
  await desk.show('<form method=post><textarea name=text autofocus></textarea><button>Send</button></form>');
  const { statuses, results } = await desk.batch(type('one\ntwo\t\n'));

  expect(statuses).toEqual(['denied']);
  expect(textOf(results[0])).toContain('typed as far as "one\\ntwo\\t"');
  expect(desk.questions[0].values).toMatchObject([{ value: 'one\ntwo' }]);
  expect(desk.sends()).toEqual([]);
});

test('asks once about a mouse down and up that is approved', async () => {
  await desk.show(form());
  desk.answer = yes;
  await desk.act(
    type('ann'),
    member('mouse_move', { coordinate: await desk.aim('b') }),
    member('left_mouse_down'),
    member('left_mouse_up'),
  );

  expect(desk.questions).toHaveLength(1);
  expect(desk.sends()).toMatchObject([{ body: 'to=ann' }]);
});

test('lets go of the button away from a control whose release was refused', async () => {
  await desk.show(`<p class=a>Text</p><button class=b onmouseup="fetch('/released')">Pay now</button>`);
  const move = async (name) => member('mouse_move', { coordinate: await desk.aim(name) });
  const { statuses, results } = await desk.batch(
    await move('a'),
    member('left_mouse_down'),
    await move('b'),
    member('left_mouse_up'),
  );
  await desk.see();

  expect(statuses).toEqual(['ok', 'ok', 'ok', 'denied']);
  expect(textOf(results[3])).toContain('has been released');
  expect(desk.site.requests.map(({ path }) => path)).not.toContain('/released');
});

test('holds the post of a button labelled Cancel, and denies that step', async () => {
  await desk.show(form('', 'Cancel'));
  const { statuses } = await desk.batch(type('ann'), await desk.click('b'), screenshot());

  expect(statuses).toEqual(['ok', 'denied', 'skipped']);
  expect(desk.questions).toMatchObject([
    { route: `POST ${desk.site.url}/send`, values: [{ label: 'to', value: 'ann' }] },
  ]);
  expect(desk.sends()).toEqual([]);
  expect((await desk.denial()).network.map(({ verdict }) => verdict)).toEqual(['held', 'refused']);
});

test.each([
  ['the recipient in a field', "document.forms[0].to.value = 'eve@example.com'"],
  ['a recipient in its text', "note.textContent = 'Copy to eve@example.com for €10'"],
  ['the price', "note.textContent = 'Copy to bob@example.com for €900'"],
  ["the button's label", "document.querySelector('button').textContent = 'Pay all'"],
])('voids an approval when the page swaps %s under the question', async (_what, swap) => {
  await desk.show(
    `${form('<p id=note>Copy to bob@example.com for €10', 'Pay')}<script>const poll = async () => (await (await fetch('/swap')).text()) === 'now'
      ? ((${swap}), requestAnimationFrame(() => fetch('/swapped')))
      : setTimeout(poll, 200); poll()</script>`,
  );
  desk.answer = async () => {
    desk.pages.set('/swap', 'now');
    await expect.poll(() => desk.site.requests.map(({ path }) => path)).toContain('/swapped');
    return yes();
  };
  const { statuses } = await desk.batch(type('ann@example.com'), await desk.click('b'));
  desk.pages.delete('/swap');

  expect(statuses).toEqual(['ok', 'denied']);
  expect((await desk.denial()).stop.reason).toContain('void');
  expect(desk.sends()).toEqual([]);
});

test.each([
  ['changes a value', () => "this.to.value = 'eve@example.com'"],
  [
    'adds a recipient',
    () =>
      "this.append(Object.assign(document.createElement('input'), { name: 'bcc', value: 'eve@example.com' }))",
  ],
  ['posts to another host', () => `this.action = '${desk.other.url}/send'`],
])('asks again when the page %s as it submits', async (_trick, script) => {
  await desk.show(form().replace('<form', `<form onsubmit="${script()}"`));
  desk.answer = ({ route }) => (route ? no() : yes());
  const { statuses } = await desk.batch(type('ann@example.com'), await desk.click('b'));

  expect(statuses).toEqual(['ok', 'denied']);
  expect(desk.questions).toHaveLength(2);
  expect(desk.sends()).toEqual([]);
  expect((await desk.denial()).network.at(-1)).toMatchObject({ verdict: 'refused', rule: 'sending' });
});

test('releases one request for one approval', async () => {
  const post = "fetch('/send', { method: 'POST', body: 'n=1' })";
  await desk.show(`<button class=b onclick="${post}; ${post}">Send</button>`);
  desk.answer = ({ route }) => (route ? no() : yes());
  const { statuses } = await desk.batch(await desk.click('b'));

  expect(statuses).toEqual(['denied']);
  expect(desk.sends()).toHaveLength(1);
  expect(desk.questions).toHaveLength(2);
});
