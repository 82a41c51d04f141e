import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readEntries } from '../../src/journal/read.ts';
import { record } from '../../src/recipes/record.ts';
import { planReplay } from '../../src/replay/plan.ts';
import { replay } from '../../src/replay/replay.ts';
import { click, key, member, open, screenshot, tool, type } from '../support/blocks.js';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { report, startModel } from '../support/model.js';
import {
  accessTo,
  cellsOf,
  CODE,
  form,
  NAME,
  PARAMS,
  recordForm,
  recordJob,
  SAVE,
  startSite,
  writeRows,
} from './support.js';

async function siteWith(page) {
  const site = await startSite(page);
  onTestFinished(site.close);
  return site;
}
const on = (site, more) => ({ open: [`${site.url}/`], ...accessTo(site), ...more });
const ROWS = [
  { name: 'Bianchi', code: '007' },
  { name: 'Ōta', code: '42' },
];
const statusesOf = ({ rows }) => rows.map(({ status, reason }) => (reason ? `${status}: ${reason}` : status));
const replayRows = async (file, rows, options, controls) =>
  replay(await planReplay(file, { data: writeRows(rows), timeout: 30, ...options }), controls);

test("a model's run becomes a recipe that finds its fields when Tab no longer leads to them", async () => {
  const site = await siteWith(
    form(
      NAME.replace('<input', '<input autofocus') + CODE + '<p><label>Ref <input name="ref"></label>' + SAVE,
    ),
  );
  const model = await startModel([
    [member('wait', { duration: 0 }), type('Acme Ltd\t00123\tR-77\n'), screenshot()],
    'Saved.',
  ]);
  const access = ['--allow-send', site.host];
  const ran = await deskhand(
    ['run', 'Enter Acme Ltd, code 00123.', '--open', `${site.url}/`, ...access, '--json'],
    { env: model.env },
  );
  const file = join(folder(), 'order.yaml');
  const recorded = await deskhand([
    'record',
    JSON.parse(ran.stdout).runId,
    '--out',
    file,
    '--param',
    'name=Acme Ltd',
    '--param',
    'code=00123',
  ]);
  expect(recorded.stdout).toContain('the page shows "Order * saved"');
  expect(recorded.stdout).toContain('"R-77" is neither a parameter nor in the task');
  expect(readFileSync(file, 'utf8')).not.toMatch(/do: (wait|screenshot)/);

  const command = ['replay', file, '--data', writeRows(ROWS)];
  const requests = model.requests.length;
  expect(await deskhand([...command, ...access])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('R-77'),
  });
  expect(await deskhand([...command, '--confirmed'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`--allow ${site.host}`),
  });
  const refused = await deskhand([...command, '--confirmed', '--allow', site.host]);
  expect([refused.status, site.orders.length]).toEqual([3, 1]);

  site.page = form(`${NAME}<p><label>Ref <input name="ref"></label>${CODE}${SAVE}`);
  expect(await deskhand([...command, '--confirmed', ...access], { env: model.env })).toMatchObject({
    status: 0,
  });
  expect(site.orders.slice(1)).toEqual(ROWS.map((row) => ({ ...row, ref: 'R-77' })));
  expect(model.requests).toHaveLength(requests);
});

test('a login is played once, and its secret stays a placeholder', async () => {
  const site = await siteWith();
  let logins = 0;
  site.answer = ({ path, headers, body }, response) => {
    if (path === '/login' && body === 'password=open-sesame') {
      logins++;
      return response.writeHead(303, { location: '/', 'set-cookie': 'in=1' }).end();
    }
    if (!headers.cookie)
      return '<form method="post" action="/login"><label>Password <input type="password" name="password"></label></form>';
    // The second row is turned down, so the third starts in a new window.
    return body.includes('Ōta') || body.includes('code=42')
      ? ((response.statusCode = 422), 'No.')
      : undefined;
  };
  const desktop = on(site, { secrets: [`WORD@${site.host}`] });
  const driver = { secretValues: { WORD: 'open-sesame' } };
  const { file, recipe } = await recordJob({ desktop, driver }, async ({ act, at }) => {
    await act(click(...(await at('password text', 'Password'))), type('{{secret:WORD}}\n'));
    await act(click(...(await at('entry', 'Name'))), type('Acme Ltd\t00123\n'));
  });
  expect([recipe.login.length, recipe.needs.secrets]).toEqual([3, ['WORD']]);
  expect(readFileSync(file, 'utf8')).not.toContain('open-sesame');
  const summary = await replayRows(file, [...ROWS, { name: 'Third', code: '3' }], { desktop }, driver);
  expect([summary.rows.map(({ status }) => status), logins]).toEqual([['done', 'failed', 'done'], 2]);
});

test('an option in a list is a parameter, and a form that is sent with GET counts as sent', async () => {
  const list =
    '<p><label>Country <select name="country"><option>France<option>Italy<option>United Kingdom</select></label>';
  const site = await siteWith(`<form action="/find">${NAME}${list}${SAVE}</form>`);
  const params = { name: 'Acme Ltd', country: 'Italy' };
  const { file, recipe } = await recordJob({ desktop: on(site), params }, async ({ act, at }) => {
    await act(click(...(await at('entry', 'Name'))), type('Acme Ltd'));
    await act(click(...(await at('combo box', 'Country'))), screenshot());
    await act(click(...(await at('menu item', 'Italy'))));
    await act(click(...(await at('push button', 'Save'))));
  });
  expect(recipe.end.sent).toEqual([`GET ${site.url}/find?*`]);
  const rows = [{ name: 'Brown', country: 'United Kingdom' }];
  // The site answers with its form again, as it might with an error.
  await expect(replayRows(file, rows, { desktop: accessTo(site) })).rejects.toThrow(
    'an error page could pass',
  );
  const summary = await replayRows(file, rows, { desktop: accessTo(site), confirmed: true });
  expect(statusesOf(summary)).toEqual(['done']);
  expect(site.requests.findLast(({ path }) => path.startsWith('/find')).path).toBe(
    '/find?name=Brown&country=United+Kingdom',
  );
});

test('a button on a canvas is found by its picture, and not guessed at when there are two', async () => {
  const drawn = (...places) => `${form(NAME + CODE)}<canvas width="900" height="300"></canvas><script>
    const canvas = document.querySelector('canvas'), pen = canvas.getContext('2d'), places = ${JSON.stringify(places)};
    pen.font = '20px sans-serif';
    for (const [x, y] of places) { pen.strokeRect(x, y, 90, 36); pen.fillText('Send it', x + 12, y + 25); }
    canvas.onclick = ({ offsetX, offsetY }) =>
      places.some(([x, y]) => offsetX > x && offsetX < x + 90 && offsetY > y && offsetY < y + 36) ? document.forms[0].submit() : fetch('/missed');
    </script>`;
  const site = await siteWith(drawn([20, 20]));
  const { file } = await recordJob({ desktop: on(site) }, async ({ act, at }) => {
    await act(click(...(await at('entry', 'Name'))), type('Acme Ltd\t00123'), screenshot());
    const [x, y] = await at('canvas', '');
    await act(click(x - 450 + 65, y - 150 + 38));
  });
  site.page = drawn([600, 200]);
  expect(statusesOf(await replayRows(file, [ROWS[0]], { desktop: accessTo(site) }))).toEqual(['done']);
  site.page = drawn([20, 20], [600, 200]);
  expect(statusesOf(await replayRows(file, [ROWS[1]], { desktop: accessTo(site), timeout: 1 }))).toEqual([
    expect.stringMatching(/^failed.*more than once/),
  ]);
  expect([site.orders, site.requests.filter(({ path }) => path === '/missed')]).toEqual([
    [PARAMS, ROWS[0]],
    [],
  ]);
});

test('an edit through the menu is recorded with its file as a parameter', async () => {
  const workspace = folder({ 'a.txt': 'one\n', 'b c.txt': 'two\nlines\n' });
  const params = { file: 'a.txt', note: 'seen' };
  const { file, runId } = await recordJob({ desktop: { workspace }, params }, async ({ act, at }) => {
    await act(open('a.txt'), click(600, 400), key('ctrl+End'), type('seen'));
    await act(click(...(await at('menu', 'File'))), screenshot());
    await act(click(...(await at('menu item', 'Save'))));
  });
  const summary = await replayRows(
    file,
    [
      { file: 'missing.txt', note: 'x' },
      { file: 'b c.txt', note: 'read' },
    ],
    { desktop: { workspace } },
  );
  expect(statusesOf(summary)).toEqual([expect.stringMatching(/^failed.*no file/), 'done']);
  expect(readFileSync(join(workspace, 'b c.txt'), 'utf8')).toBe('two\nlines\nread');

  await expect(record(runId, { out: file, params })).rejects.toThrow('already exists');
  await expect(record(runId, { out: `${file}2`, params: { note: 'see' } })).rejects.toThrow('never typed');
  await expect(record(summary.rows[0].runId, { out: `${file}2` })).rejects.toThrow('ended as failed');
});

test('a run in Calc is recorded, and a click on one fixed cell waits to be confirmed', async () => {
  const workspace = folder({
    'stock.fods': readFileSync(new URL('../../examples/recipes/calc/workspace/stock.fods', import.meta.url)),
  });
  const job = {
    desktop: { workspace, open: ['stock.fods'] },
    params: { part: '0042', what: 'Wing nut', price: '1.25' },
  };
  const { file } = await recordJob(job, ({ act }) =>
    act(key('ctrl+End'), key('Home'), key('Down'), type("'0042\tWing nut\t"), type('1.25\n'), key('ctrl+s')),
  );
  const rows = [
    { part: '7', what: '1/2', price: '3.5' },
    { part: 'A-1', what: '=B1', price: '20' },
  ];
  expect(statusesOf(await replayRows(file, rows, { desktop: { workspace } }))).toEqual(['done', 'done']);
  expect(cellsOf(join(workspace, 'stock.fods')).slice(2)).toEqual([
    ['7', '1/2', '#3.5'],
    ['A-1', '=B1', '#20'],
  ]);

  const { recipe } = await recordJob({ ...job, params: { part: 'B-9' } }, ({ act }) =>
    act(click(90, 450), type('B-9\n'), key('ctrl+s')),
  );
  expect(recipe.steps[0].unconfirmed).toMatch(/^Every row would be typed into the cell A\d+/);
});

test('a value reaches the shell as text, whatever the quotes around it', async () => {
  const workspace = folder();
  const desktop = { workspace, tools: ['bash'] };
  const { file } = await recordJob({ desktop, params: { word: 'plum' } }, ({ act }) =>
    act(tool('bash', { command: `printf '%s|' plum 'a plum' "it's plum" > out.txt` })),
  );
  const word = `$(touch made) '"; touch made`;
  expect(statusesOf(await replayRows(file, [{ word }], { desktop, confirmed: true }))).toEqual(['done']);
  expect([readdirSync(workspace), readFileSync(join(workspace, 'out.txt'), 'utf8')]).toEqual([
    ['out.txt'],
    `${word}|a ${word}|it's ${word}|`,
  ]);
});

test('--heal has the model do the broken step once, and proposes a new version beside the old', async () => {
  const site = await siteWith();
  const { file } = await recordForm(site);
  const written = readFileSync(file, 'utf8');
  const desktop = accessTo(site);
  site.page = form(
    NAME + '<label style="position:fixed;inset:40% 0 0 0">Part <input name="code"></label>' + SAVE,
  );

  const unsure = await startModel([[report('failed', 'I cannot tell which field is meant.')], 'No.']);
  const failed = await replayRows(
    file,
    [ROWS[0]],
    { desktop, heal: {}, timeout: 2 },
    { clientOptions: unsure.clientOptions },
  );
  expect([statusesOf(failed), failed.proposed]).toEqual([
    [expect.stringMatching(/^failed.*no entry "Code"/)],
    [],
  ]);

  const model = await startModel([[click(600, 600)], 'The field is now called Part.']);
  const summary = await replayRows(
    file,
    ROWS,
    { desktop, heal: {}, timeout: 2, job: 'same' },
    { clientOptions: model.clientOptions },
  );
  expect([statusesOf(summary), site.orders, model.requests.length]).toEqual([['done', 'done'], ROWS, 2]);
  expect([readFileSync(file, 'utf8'), summary.proposed]).toEqual([
    written,
    [join(dirname(file), 'job.v2.yaml')],
  ]);
  const [last] = readEntries(summary.rows[0].runId);
  expect(readEntries(last.parent)[0]).toMatchObject({ surface: 'run', policyVersion: last.policyVersion });

  expect(statusesOf(await replayRows(summary.proposed[0], [PARAMS], { desktop }))).toEqual(['done']);
});

test.for([
  [
    'typed another value',
    (steps) => [{ ...steps[1], target: { ...steps[1].target, name: 'Gone' } }],
    [type('Other')],
  ],
  [
    'picked something else',
    (steps) => [{ ...steps[0], target: { role: 'link', name: '{{name}}' } }],
    [click(600, 600)],
  ],
])('a row is not sent when the model that was to heal it has %s', async ([, broken, blocks]) => {
  const site = await siteWith(form(NAME.replace('<input', '<input autofocus') + CODE + SAVE));
  const { recipe } = await recordForm(site);
  const steps = [...broken(recipe.steps), recipe.steps.at(-1)];
  const file = join(folder({ 'job.yaml': JSON.stringify({ ...recipe, steps }) }), 'job.yaml');
  const { clientOptions, requests } = await startModel([blocks, 'Done.']);
  const { rows } = await replayRows(
    file,
    [ROWS[0]],
    { desktop: accessTo(site), heal: {}, timeout: 2 },
    { clientOptions },
  );
  expect([rows[0].status, site.orders, requests.length]).toEqual(['failed', [], 2]);
});

test('boxes and toggles end as they were recorded, or as the row says, however the page sets them', async () => {
  const box = (name, more) => `<p><input type="checkbox" name="${name}" aria-label="${name}" ${more}>`;
  const page = ({ gift = '', news = 'checked', fast = false, note = '' }) =>
    form(`${box('gift', gift)}${box('news', news)}<input type="hidden" name="fast" value="${fast}">
      <p><button type="button" aria-pressed="${fast}" onclick="form.fast.value = ariaPressed = ariaPressed !== 'true'">Fast</button>
      <p><textarea name="note" aria-label="Note">${note}</textarea>${SAVE}`);
  const site = await siteWith(page({}));
  const { recipe } = await recordJob(
    { desktop: on(site), params: { note: 'Hello' } },
    async ({ act, at }) => {
      await act(click(...(await at('check box', 'gift'))), type('\t '));
      await act(click(...(await at('toggle button', 'Fast'))), type('\tHello'));
      await act(click(...(await at('push button', 'Save'))));
    },
  );
  expect(recipe.steps.flatMap(({ checked }) => checked ?? [])).toEqual([true, false, true]);
  recipe.steps[0].checked = '{{gift}}';
  recipe.params.gift = { example: 'yes' };
  const file = join(folder({ 'job.yaml': JSON.stringify(recipe) }), 'job.yaml');
  const replayed = async (rows, timeout = 30) =>
    statusesOf(await replayRows(file, rows, { desktop: accessTo(site), timeout }));

  site.page = page({ gift: 'checked', news: '', fast: true, note: 'a draft' });
  expect(
    await replayed([
      { gift: 'Yes', note: 'a' },
      { gift: '', note: 'b' },
    ]),
  ).toEqual(['done', 'done']);
  await expect(replayed([{ gift: 'maybe', note: 'c' }])).rejects.toThrow('"maybe" is neither yes nor no');
  site.page = page({ gift: 'onclick="return false"' });
  expect(await replayed([{ gift: 'x', note: 'd' }], 3)).toEqual([
    expect.stringMatching(/^failed.*did not become checked/),
  ]);
  expect(site.orders).toEqual([
    { gift: 'on', fast: 'true', note: 'Hello' },
    { gift: 'on', fast: 'true', note: 'a' },
    { fast: 'true', note: 'b' },
  ]);
});
