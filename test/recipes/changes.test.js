import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ScreenGuard } from '../../src/gate/screen-guard.ts';
import { readEntries } from '../../src/journal/read.ts';
import { readRecipe } from '../../src/recipes/file.ts';
import { Replayer } from '../../src/replay/row.ts';
import { startWorkstation } from '../../src/runtime.ts';
import { key, member, screenshot } from '../support/blocks.js';
import { accessTo, CODE, DONE, form, middleOf, NAME, recordForm, SAVE, startSite } from './support.js';

let site, bundle, station, replayer;
let rows = 0;

beforeAll(async () => {
  site = await startSite();
  bundle = readRecipe((await recordForm(site)).file);
  station = await startWorkstation(accessTo(site));
  replayer = new Replayer(station);
});
afterAll(() => Promise.all([station?.close(), site?.close()]));

/** Replays a new row on a version of the page. */
async function replayOn(page, { answer, timeout = 30, values, on = replayer, ...changes } = {}) {
  Object.assign(site, { page, answer, orders: [] });
  values ??= { name: `Customer ${++rows}`, code: `00${rows}` };
  return {
    values,
    ...(await on.row({ ...bundle, recipe: { ...bundle.recipe, ...changes } }, values, { timeout })),
  };
}

const gap = (height) => `<div style="height:${height}px"></div>`;
const styled = (css) => `<style>${css}</style>${form()}`;
const later = (script) => `<script>setTimeout(() => { ${script} }, 700)</script>`;
const DELETE = '<p><button formaction="/delete" name="deleted" value="yes">Delete</button>';

const SAME_CONTROLS = {
  'a banner pushes it down': `<div style="height:180px;background:gold">Notice</div>${form()}`,
  'it is far below the fold': gap(3000) + form(),
  'its fields are screens apart': form(NAME + gap(1200) + CODE + gap(1200) + SAVE),
  'its fields have changed places': form(CODE + NAME + SAVE),
  'its button is above, out of view': form(SAVE + gap(1500) + NAME + CODE),
  'another button is where Save was': form(NAME + CODE + DELETE + SAVE),
  'another field is where Name was': form(`<p><label>Search <input></label>${NAME}${CODE}${SAVE}`),
  'it is centred in a dark theme': styled('body{background:#111;color:#eee;text-align:center}'),
  'its type is huge': styled('body,input,button{font-size:48px}'),
  'it runs from right to left': `<div dir="rtl">${form()}</div>`,
  'it is far to the right': styled('form{margin-left:2500px;width:400px}'),
  'it is in a box that scrolls': `<div style="height:500px;overflow:auto">${gap(1400)}${form()}</div>`,
  'a bar lies over the foot of the page': `${gap(560)}${form()}${gap(900)}<div style="position:fixed;left:0;right:0;bottom:0;height:160px;background:#ccc">Offers</div>`,
  'its labels are spelled as required ones': form(
    NAME.replace('Name', 'NAME *') + CODE.replace('Code', 'Code:') + SAVE,
  ),
  'its fields are filled in already': form(
    (NAME + CODE).replaceAll('<input', '<input value="old text"') + SAVE,
  ),
  'its fields fill themselves when they get the focus': form(
    (NAME + CODE).replaceAll('<input', `<input onfocus="value ||= 'old text'"`) + SAVE,
  ),
  'a script draws it late': `<main></main>${later(`document.querySelector('main').innerHTML = '${form()}'`)}`,
  'a veil covers it at first': `${form()}<div id="veil" style="position:fixed;inset:0;background:#fffc">Loading</div>${later('veil.remove()')}`,
  'it is in a frame': `<iframe width="700" height="400" srcdoc='${form().replace('<form', '<form target="_top"')}'></iframe>`,
  'it is a table, with other tags': form(
    '<table><tr><td><label for="a">Name</label><td><input id="a" name="name"><td><input name="code" aria-label="Code"><td><input type="submit" value="Save"></table>',
  ),
  'it is among hundreds of links': `<nav style="float:left;width:200px">${'<a href="/x">Name</a><br>'.repeat(300)}</nav>${form()}`,
};

describe('a row arrives exactly, with no model, when the page has changed so that', () => {
  test.for(Object.entries(SAME_CONTROLS))('%s', async ([, page]) => {
    const { status, reason, values } = await replayOn(page);
    expect([status, reason]).toEqual(['done', undefined]);
    expect(site.orders).toEqual([values]);
  });
});

test('a row that goes well has no picture made of it', async () => {
  const shoot = vi.spyOn(ScreenGuard.prototype, 'shoot');
  const { status } = await replayOn(form());
  const pictures = shoot.mock.calls.length;
  shoot.mockRestore();
  expect([status, pictures]).toEqual(['done', 0]);
});

test('a slow server is waited for', async () => {
  const answer = () => new Promise((resolve) => setTimeout(resolve, 1500));
  const { status, values } = await replayOn(form(), { answer });
  expect([status, site.orders]).toEqual(['done', [values]]);
});

test('a screen of another size, whose pictures are scaled, makes no difference', async () => {
  const other = await startWorkstation({ ...accessTo(site), size: { width: 2400, height: 700 } });
  const { status, values } = await replayOn(styled('body{text-align:right}'), {
    on: new Replayer(other),
  }).finally(() => other.close());
  expect([status, site.orders]).toEqual(['done', [values]]);
});

/** Goes to the form as a person would, does `blocks`, and says where the first field then is. */
async function fieldAfter(...blocks) {
  const run = await station.begin({ surface: 'sdk' });
  await run.gate.batch([key('alt+Home'), ...blocks, screenshot()]);
  await run.end(DONE);
  return middleOf(station, 'entry', 'Name');
}

test('a window that has been moved makes no difference', async () => {
  await replayOn(form());
  const before = await fieldAfter();
  const moved = await fieldAfter(
    member('double_click', { coordinate: [700, 12] }),
    screenshot(),
    member('left_click_drag', { start_coordinate: [700, 22], coordinate: [850, 150] }),
  );
  expect(moved).not.toEqual(before);
  const { status, values } = await replayOn(form());
  expect([status, site.orders, await fieldAfter()]).toEqual(['done', [values], moved]);
  // The next row starts in a new window.
  await replayOn('', { timeout: 1 });
});

/** Reports the name of whatever the mouse is pressed on. */
const WITNESS = `<script>onmousedown = ({ target }) => fetch('/pressed/' + (target.name || target.tagName))</script>`;

describe('the row stops with both pictures, and nothing is clicked for the step, when', () => {
  test.for([
    ['the first field is gone', form(CODE + SAVE), /no entry "Name"/, []],
    ['the first field is doubled', form(NAME + NAME + CODE + SAVE), /2 times/, []],
    ['its twin is out of view', form() + gap(3000) + form(), /2 times/, []],
    [
      'a clear sheet lies over the page',
      `${form()}<button style="position:fixed;inset:0;width:100%;opacity:0">Buy</button>`,
      /"Buy"/,
      [],
    ],
    [
      'another button has taken the place of Save',
      form(NAME + CODE + DELETE),
      /no push button "Save"/,
      ['name', 'code'],
    ],
    ['the button is doubled', form(NAME + CODE + SAVE + SAVE), /2 times/, ['name', 'code']],
  ])('%s', async ([, page, why, before]) => {
    const first = site.requests.length;
    const { status, reason, expected, actual } = await replayOn(page + WITNESS, { timeout: 1 });
    expect([status, reason]).toEqual(['failed', expect.stringMatching(why)]);
    expect(
      site.requests.slice(first).flatMap(({ path }) => /^\/pressed\/(.*)/.exec(path)?.[1] ?? []),
    ).toEqual(before);
    expect([site.orders, existsSync(expected), existsSync(actual)]).toEqual([[], true, true]);
  });
});

test('a target that is swapped after it was found is caught by the gate', async () => {
  // This lookout tells of the page as it was when recorded, as one would that looked a moment too early.
  const observe = async (target, signal) => {
    const seen = await station.lookout.observe(target, signal);
    return seen.control?.name === 'Delete' ? { ...seen, control: { ...seen.control, name: 'Save' } } : seen;
  };
  const controls = (like, signal) =>
    station.lookout.controls(like.role === 'push button' ? { ...like, name: 'Delete' } : like, signal);
  const on = new Replayer({ ...station, lookout: { ...station.lookout, observe, controls } });
  const { status, reason, runId } = await replayOn(form(NAME + CODE + DELETE), { on, timeout: 2 });
  expect([status, reason, site.orders]).toEqual(['failed', expect.stringContaining('"Delete" is there'), []]);
  expect(readEntries(runId).findLast(({ type }) => type === 'outcome').status).toBe('error');
});

test('a target that has moved by the time of the click is sought again', async () => {
  // The first answer puts the button where a field is.
  let stale = true;
  const { lookout } = station;
  const controls = async (like, signal) => {
    if (like.role !== 'push button' || !stale) return lookout.controls(like, signal);
    stale = 'told';
    return lookout.controls({ role: 'entry', name: 'Name' }, signal);
  };
  const observe = async (target, signal) => {
    const seen = await lookout.observe(target, signal);
    if (stale !== 'told') return seen;
    stale = false;
    return { ...seen, control: { role: 'push button', name: 'Save' } };
  };
  const on = new Replayer({ ...station, lookout: { ...lookout, observe, controls } });
  const { status, values, runId } = await replayOn(form(), { on });
  expect([status, site.orders]).toEqual(['done', [values]]);
  expect(readEntries(runId).some((entry) => entry.status === 'error')).toBe(true);
});

describe('a row is not done when the server answers', () => {
  const answering = (code, page) => (request, response) =>
    request.method === 'POST' ? ((response.statusCode = code), `<h1>${page}</h1>`) : undefined;
  test.for([
    ['422, which kept nothing', answering(422, 'Order 1 saved'), 'failed'],
    ['500, which may have kept it', answering(500, 'Order 1 saved'), 'unknown'],
    ['200 with an error page', answering(200, 'Order 1 saved: no, the code is wrong'), 'unknown'],
    [
      'by hanging up',
      (request, response) => (request.method === 'POST' ? response.destroy() : undefined),
      'unknown',
    ],
  ])('%s', async ([, answer, status]) => {
    expect((await replayOn(form(), { answer, timeout: 2 })).status).toBe(status);
  });
});

test('a value that the field cuts short is not sent', async () => {
  const { status, reason } = await replayOn(
    form(NAME.replace('<input', '<input maxlength="4"') + CODE + SAVE),
    { timeout: 1 },
  );
  expect([status, reason, site.orders]).toEqual(['failed', expect.stringContaining('did not take'), []]);
});

describe('an error is told from success in an answer with status 200', () => {
  const saying = (words) => (request) =>
    request.method === 'POST' ? `<h1>Orders</h1><p>${words}` : undefined;
  const page = `<p>A name is required.${form()}`;
  const values = { name: 'Trial and Error Ltd', code: '1' };
  test.for([
    ['that only fits the pattern', 'Order 1 not saved', {}, 'unknown'],
    ['under a heading that success has too', 'That code is invalid.', { shows: ['Orders'] }, 'unknown'],
    ['to a recipe that names no words', 'Errore: codice sconosciuto', { shows: undefined }, 'unknown'],
    [
      'with the words of the form and of the row',
      'A name is required.<p>Trial and Error Ltd',
      { shows: undefined },
      'done',
    ],
    ['with words that the recipe knows', '0 errors', { shows: undefined, despite: ['0 errors'] }, 'done'],
    ['that tells success', 'Order 1 saved<p>Report an error', {}, 'done'],
  ])('%s: "%s"', async ([, words, more, status]) => {
    const outcome = await replayOn(page, {
      answer: saying(words),
      values,
      end: { ...bundle.recipe.end, ...more },
    });
    expect(outcome.status, outcome.reason).toBe(status);
    if (status !== 'done') expect(outcome.reason).toContain(`The page says ${JSON.stringify(words)}`);
  });
});

describe('what is typed is read back from', () => {
  const steps = (role, text) => [
    { do: 'left_click', target: { role, name: 'It', offset: [12, 10] } },
    { do: 'type', text, in: { page: `${site.url}/` } },
    ...(text.endsWith('\n') ? [] : [{ do: 'left_click', target: { role: 'push button', name: 'Save' } }]),
  ];
  const input = (more) => `<input name="it" aria-label="It" ${more}>`;
  const OPTIONS = '<option>France<option>Nigeria<option>Italy';
  test.for([
    ['a field for numbers', input('type="number" step="any"'), 'spin button', '{{it}}', '12.5', 'A7'],
    [
      'a field with suggestions',
      input('role="combobox" maxlength="4"'),
      'combo box',
      '{{it}}',
      'Rome',
      'Milano',
    ],
    ['a field that Enter sends', input('maxlength="4"'), 'entry', '{{it}}\n', 'Rome', 'Milano'],
    [
      'a field that Tab leads to',
      `<input aria-label="It"><input name="it" maxlength="4">`,
      'entry',
      '\t{{it}}',
      'Rome',
      'Milano',
    ],
    [
      'a text area with no name',
      `<input aria-label="It"><textarea name="it" maxlength="4"></textarea>`,
      'entry',
      '\t{{it}}',
      'Rome',
      'Milano',
    ],
    [
      'an open list',
      `<select name="it" aria-label="It">${OPTIONS}</select>`,
      'combo box',
      '{{it}}\n\t\n',
      'Italy',
      'Niger',
    ],
  ])('%s', async ([, control, role, text, good, bad]) => {
    const replayed = (it, timeout) =>
      replayOn(form(control + SAVE), { steps: steps(role, text), values: { it }, timeout });
    expect([(await replayed(good)).reason, site.orders]).toEqual([undefined, [{ it: good }]]);
    expect([(await replayed(bad, 2)).reason, site.orders]).toEqual([
      expect.stringContaining('did not take'),
      [],
    ]);
  });

  test('a date', async () => {
    const page = form(`<input aria-label="It"><input name="it" type="date">${SAVE}`);
    const replayed = (it, timeout) =>
      replayOn(page, { steps: steps('entry', '\t{{it}}'), values: { it }, timeout });
    expect([(await replayed('03/03/2027')).reason, site.orders]).toEqual([undefined, [{ it: '2027-03-03' }]]);
    expect([(await replayed('45/45/2027', 2)).reason, site.orders]).toEqual([
      expect.stringContaining('did not take'),
      [],
    ]);
  });

  test('nothing on a canvas, which stops the row unless the step says to go on', async () => {
    const page = form(`<input aria-label="It"><canvas tabindex="0"></canvas>${SAVE}`);
    const [click, type, save] = steps('entry', '\t{{code}}');
    const { reason } = await replayOn(page, { steps: [click, type, save], timeout: 1 });
    expect([reason, site.orders]).toEqual([expect.stringContaining('does not tell what it holds'), []]);
    expect((await replayOn(page, { steps: [click, { ...type, readBack: false }, save] })).status).toBe(
      'done',
    );
  });
});

test('text that replaces what a text area holds leaves none of it', async () => {
  const target = { role: 'entry', name: 'It', field: 'document' };
  const steps = [
    { do: 'type', text: '{{it}}', replace: true, target, in: { page: `${site.url}/` } },
    bundle.recipe.steps.at(-1),
  ];
  for (const it of ['new', '']) {
    await replayOn(form(`<textarea name="it" aria-label="It">a draft</textarea>${SAVE}`), {
      steps,
      values: { it },
    });
    expect(site.orders).toEqual([{ it }]);
  }
});

test.for([
  ['rounds it', 'value = Math.round(value)', 'failed'],
  ['empties it', "value = ''", 'failed'],
  ['drops its last zero', 'value = Number(value)', 'done'],
  ['shows it as a tag', "parentNode.after(value); value = ''", 'done'],
])('when a field that is left %s', async ([, script, expected]) => {
  const page = form(NAME.replace('<input', `<input onblur="${script}"`) + CODE + SAVE);
  const { status, reason } = await replayOn(page, { values: { name: '12.50', code: '7' } });
  expect([status, site.orders.length], reason).toEqual([expected, expected === 'done' ? 1 : 0]);
});

test('a placeholder in a cell is typed as it stands', async () => {
  const values = { name: '{{secret:KEY}} and {{{secret:X}}', code: '{{name}}' };
  expect([(await replayOn(form(), { values })).status, site.orders]).toEqual(['done', [values]]);
});

test('windows and tabs do not pile up, and a page cannot ask to stay', async () => {
  const page = `${form()}<script>onbeforeunload = (event) => event.preventDefault()</script>`.replace(
    '<form',
    '<form target="_blank"',
  );
  for (let row = 0; row < 3; row++) expect((await replayOn(page)).status).toBe('done');
  const signal = new AbortController().signal;
  const tabs = await station.lookout.controls(
    { role: 'page tab', name: (name) => name.startsWith('Orders') },
    signal,
  );
  expect(tabs).toHaveLength(2);
});
