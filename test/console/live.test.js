import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { click, key, member, screenshot, type } from '../support/blocks.js';
import { folder } from '../support/files.js';
import { say } from '../support/model.js';
import { serve } from '../support/pages.js';
import {
  approval,
  button,
  expectSound,
  heldTurn,
  openConsole,
  runIdOf,
  startRelay,
  startServer,
  startTask,
  statusIs,
  timeline,
  visit,
} from './support.js';

/** How many colours the live desktop shows. A canvas that got no picture has one. */
const coloursOnScreen = (page) =>
  page
    .locator('canvas')
    .first()
    .evaluate((canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width || 1, canvas.height || 1);
      return new Set(new Uint32Array(data.buffer)).size;
    });

test('starts a task, shows it live, follows it up on the same desktop, and stops it', async () => {
  const workspace = folder({ 'notes.txt': 'Stock count\n' });
  const saving = heldTurn([key('ctrl+s'), screenshot()]);
  const { server, page } = await openConsole([
    [say('I will add the line.'), key('ctrl+End'), type('Checked\n')],
    saving,
    'The line is saved.',
    [type('Signed\n'), key('ctrl+s')],
    { content: [say('Next I would')], fault: { stream: 'hang' } },
  ]);
  await page.getByText('Your runs will be listed here.').waitFor();
  expect(page.url()).not.toContain(server.token);
  await expectSound(page, 'new-task');

  await startTask(page, 'Add a line to the notes', {
    Workspace: workspace,
    'Open first': 'notes.txt',
    'Turn limit': '9',
  });
  await timeline(page).getByRole('button', { name: 'Type “Checked↵”' }).waitFor();
  await timeline(page).getByText('I will add the line.').waitFor();
  await expect.poll(() => coloursOnScreen(page)).toBeGreaterThan(20);
  expect(await page.getByRole('list', { name: 'Progress' }).innerText()).toMatch(
    /2 steps\s+1 turn\s+\$0\.\d+/,
  );
  await expectSound(page, 'running');

  saving.release();
  await statusIs(page, 'Done');
  const first = runIdOf(page);
  const [desktop] = await server.get('/v1/state').then(({ desktops }) => desktops);
  await expectSound(page, 'done');

  await page.getByLabel('Follow-up message').fill('Now sign it');
  await page.keyboard.press('Control+Enter');
  // These words are in no entry of the journal: their reply never ends.
  await timeline(page).getByText('Next I would').waitFor();
  await timeline(page).getByText('Now sign it').waitFor();
  expect((await server.get('/v1/state')).desktops).toMatchObject([{ id: desktop.id, runId: runIdOf(page) }]);
  expect(readFileSync(join(workspace, 'notes.txt'), 'utf8')).toBe('Stock count\nChecked\nSigned\n');

  await button(page, 'Stop').click();
  await statusIs(page, 'Stopped');
  expect(await server.get(`/v1/runs/${runIdOf(page)}`)).toMatchObject({
    parent: first,
    stop: { source: 'human' },
  });
  await button(page, 'Close desktop').click();
  await expect.poll(async () => (await server.get('/v1/state')).desktops).toEqual([]);
  await page.getByRole('link', { name: 'Earlier in this conversation' }).click();
  await timeline(page).getByText('The line is saved.').waitFor();
});

test('holds a send until it is decided by keyboard, and tells the model the reason for a no', async () => {
  const site = await serve(
    () => `<title>Order</title><form method="post"><label>Item <input name="item" autofocus></label>
      <button style="position: fixed; inset: 100px 0 0; width: 100%">Send</button></form>`,
  );
  onTestFinished(site.close);
  const sent = () => site.requests.filter(({ method }) => method === 'POST').map(({ body }) => body);
  const { server, page } = await openConsole([
    [type('Paper'), click(640, 500)],
    [click(640, 500), screenshot()],
    'It is sent.',
  ]);
  await startTask(page, 'Order paper', { 'Allowed hosts': site.host, 'Open first': site.url });

  await approval(page)
    .getByRole('img', { name: /target marked/ })
    .waitFor();
  expect(await approval(page).innerText()).toMatch(
    new RegExp(`"Send"[^]*${site.host}[^]*Sends data[^]*Item\\s+Paper`),
  );
  expect(await page.title()).toBe('(1) Approval waiting · deskhand');
  await expectSound(page, 'approval');
  await page.keyboard.press('Enter');
  await button(page, 'Enlarge the picture').click();
  await expectSound(page, 'approval-picture');
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  // Through the reason, where the shortcut approves nothing, to Reject.
  await page.keyboard.press('Tab');
  await page.keyboard.type('Ask again later');
  await page.keyboard.press('Control+Enter');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await timeline(page)
    .getByRole('button', { name: /Approval.*Rejected/ })
    .waitFor();
  await timeline(page)
    .getByRole('button', { name: /Approval.*Waiting/ })
    .waitFor();
  expect(JSON.stringify(server.model.lastBlocks())).toContain('Ask again later');
  expect(sent()).toEqual([]);

  await page.getByRole('link', { name: 'History' }).click();
  await page.getByRole('link', { name: /1 approval waiting/ }).click();
  await approval(page).waitFor();
  await page.keyboard.press('Control+Enter');
  await timeline(page).getByText('It is sent.').waitFor();
  expect(sent()).toEqual(['item=Paper']);
  await expect.poll(() => page.title()).toBe('deskhand');
});

test('lets a person type only between taking over and handing back, and records none of the keys', async () => {
  const workspace = folder({ 'notes.txt': '' });
  const notes = () => readFileSync(join(workspace, 'notes.txt'), 'utf8');
  const stale = heldTurn([type('stale')]);
  const { server, page } = await openConsole([stale, [type(' model'), key('ctrl+s'), screenshot()], 'Done.']);
  await startTask(page, 'Wait for me', { Workspace: workspace, 'Open first': 'notes.txt' });
  await expect.poll(() => coloursOnScreen(page)).toBeGreaterThan(20);
  await page.locator('.glass').click();
  await page.keyboard.type('watching');
  // Taken over before that, the model would first see the screen afterwards, and its reply would not be stale.
  await expect.poll(() => server.model.requests.length).toBe(1);

  await button(page, 'Take over').click();
  await page.getByText('You have the desktop.').waitFor();
  await statusIs(page, 'Paused');
  stale.release();
  const onlooker = await visit(server.link);
  await onlooker.getByRole('link', { name: 'Wait for me' }).click();
  await onlooker.getByText('Someone else has the desktop').waitFor();
  expect(await button(onlooker, 'Take over').isDisabled()).toBe(true);
  await onlooker.close();
  await expectSound(page, 'takeover');
  await page.reload();
  await page.locator('canvas:focus').waitFor();
  await page.keyboard.type('zebra');
  await page.keyboard.press('Control+s');
  await expect.poll(notes).toBe('zebra');

  await page.keyboard.press('F8');
  await page.keyboard.press('Enter');
  await statusIs(page, 'Done');
  await timeline(page)
    .getByText(/handed the desktop back/)
    .waitFor();
  expect(notes()).toBe('zebra model');
  const journal = readFileSync(join(server.home, 'runs', runIdOf(page), 'journal.jsonl'), 'utf8');
  expect(journal).toContain('took over the desktop');
  expect(journal).not.toContain('zebra');
});

test('says that the line is down, then catches up with nothing lost or doubled', async () => {
  const meanwhile = heldTurn([say('Second.'), key('End')]);
  const server = await startServer([[say('First.'), key('Home')], meanwhile, heldTurn('Never.')]);
  const relay = await startRelay(server.url);
  const page = await visit(`${relay.url}/#token=${server.token}`);
  await startTask(page, 'Press two keys', { 'Open first': 'editor' });
  await expect.poll(() => server.model.requests.length).toBe(2);
  await timeline(page).getByText('First.').waitFor();

  relay.cut();
  await page.getByText('Reconnecting…', { exact: true }).waitFor();
  meanwhile.release();
  await expect.poll(() => server.model.requests.length).toBe(3);
  await expectSound(page, 'reconnecting');
  expect(await timeline(page).innerText()).not.toContain('Second.');

  relay.mend();
  await timeline(page).getByRole('button', { name: 'Press End' }).waitFor();
  expect((await timeline(page).innerText()).match(/First|Home|Second|End/g)).toEqual([
    'First',
    'Home',
    'Second',
    'End',
  ]);
  await page.getByText('Reconnecting…', { exact: true }).waitFor({ state: 'detached' });
  await expect.poll(() => coloursOnScreen(page)).toBeGreaterThan(20);
});

test('allows a route for the rest of the run, when the reviewer ticks it', async () => {
  const site = await serve(
    () => `<title>Draft</title><button autofocus style="position: fixed; inset: 0; width: 100%"
      onclick="fetch('/draft', { method: 'POST', body: 'text' })">Next</button>`,
  );
  onTestFinished(site.close);
  const { page } = await openConsole([[click(640, 500)], [click(640, 520)], 'Done.']);
  await startTask(page, 'Go on twice', { 'Allowed hosts': site.host, 'Open first': site.url });
  await approval(page)
    .getByRole('checkbox', { name: /POST.*\/draft/ })
    .check();
  await button(page, 'Approve').click();
  await statusIs(page, 'Done');
  expect(site.requests.filter(({ method }) => method === 'POST')).toHaveLength(2);
  expect(
    await timeline(page)
      .getByRole('button', { name: /^Approval/ })
      .count(),
  ).toBe(1);
});

test('keeps to the end of 2,000 steps until the person scrolls, with only the rows in view in the page', async () => {
  const server = await startServer();
  const { id } = await server.post('/v1/desktops', {});
  const addSteps = async (count) => {
    for (let done = 0; done < count; done += 50)
      await server.post(
        `/v1/desktops/${id}/batches`,
        Array.from({ length: 50 }, () => member('cursor_position')),
      );
  };
  const page = await visit(server.link);
  await page.getByRole('link', { name: 'HTTP API session' }).click();
  const row = (number) => timeline(page).locator(`[aria-posinset="${number}"]`);

  await addSteps(1950);
  await row(1950).waitFor();
  expect(await timeline(page).getByRole('listitem').count()).toBeLessThan(60);
  await timeline(page).hover();
  await page.mouse.wheel(0, -1e6);
  await row(1).waitFor();
  await addSteps(50);
  await statusIs(page, '2000 steps');
  expect(await timeline(page).evaluate(({ scrollTop }) => scrollTop)).toBe(0);
  await button(page, 'Latest').click();
  await row(2000).waitFor();

  const width = async () => (await page.locator('.glass').boundingBox()).width;
  const before = await width();
  await button(page, 'Enlarge the screen').click();
  expect(await width()).toBeGreaterThan(before);
  await expectSound(page, 'enlarged');
  await button(page, 'Show the timeline').click();
  await row(2000).waitFor();
});
