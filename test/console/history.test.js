import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { click, key, open, screenshot, type } from '../support/blocks.js';
import { folder } from '../support/files.js';
import { say } from '../support/model.js';
import { button, expectSound, openConsole, runIdOf, startTask, statusIs, timeline } from './support.js';

test('finds an old run, steps through it, shows its diff, exports it, undoes it and sees damage', async () => {
  const workspace = folder({ 'notes.txt': 'Stock count\n' });
  const notes = join(workspace, 'notes.txt');
  const { server, page } = await openConsole([
    [say('I will add the line.'), click(320, 600), type('Checked\n'), key('ctrl+s'), screenshot()],
    [open('/etc/passwd'), key('ctrl+a')],
    'The line is saved.',
  ]);
  await page.getByRole('link', { name: 'History' }).click();
  await page.getByText('No runs yet').waitFor();
  await expectSound(page, 'history-empty');

  const task = {
    task: 'Add a line to the notes',
    workspace,
    open: ['notes.txt'],
    check: 'grep Checked notes.txt',
  };
  const { runId } = await server.post('/v1/runs', task);
  await page.getByRole('cell', { name: 'Done' }).waitFor();
  await expectSound(page, 'history');
  await page.getByLabel('Search tasks').fill('invoices');
  await page.getByText('No run matches').waitFor();
  await page.getByLabel('Search tasks').fill('NOTES');
  await page.getByRole('table').getByRole('link', { name: task.task }).click();

  await timeline(page)
    .getByRole('button', { name: /^Click/ })
    .click();
  const mark = await page.getByRole('img', { name: 'The pointer acted at 320, 600' }).boundingBox();
  const picture = await page.getByRole('img', { name: 'Where this step was aimed' }).boundingBox();
  expect((mark.x + mark.width / 2 - picture.x) / picture.width).toBeCloseTo(320 / 1280, 2);
  expect((mark.y + mark.height / 2 - picture.y) / picture.height).toBeCloseTo(600 / 800, 2);
  await expectSound(page, 'stepping');
  await button(page, 'Next').click();
  await page.getByRole('heading', { name: 'Step 2: Type' }).waitFor();
  for (let press = 0; press < 3; press++) await page.getByRole('slider').press('ArrowRight');
  await page.getByRole('heading', { name: 'Step 5: Open Denied' }).waitFor();

  await page.getByRole('tab', { name: 'Files' }).click();
  expect(await page.locator('[data-sign="+"] code').innerText()).toBe('Checked');
  await expectSound(page, 'files');
  await page.keyboard.press('ArrowRight');
  await page.getByText('The journal verifies.').waitFor();
  await expectSound(page, 'record');

  await button(page, 'Export').click();
  await expectSound(page, 'export');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^CSV/ }).click(),
  ]);
  expect(download.suggestedFilename()).toBe(`${runId}.csv`);
  expect(readFileSync(await download.path(), 'utf8')).toContain('left_click');

  writeFileSync(notes, 'Edited since\n');
  await button(page, 'Undo').click();
  await page.getByText('1 file changed since the run.').waitFor();
  await expectSound(page, 'undo');
  await button(page, 'Cancel').click();
  expect(readFileSync(notes, 'utf8')).toBe('Edited since\n');
  writeFileSync(notes, 'Stock count\nChecked\n');
  await button(page, 'Undo').click();
  await button(page, 'Undo 1 change').click();
  await page.locator('[data-sign="-"] code').getByText('Checked').waitFor();
  await page.getByRole('link', { name: 'The run that was undone' }).click();
  expect(readFileSync(notes, 'utf8')).toBe('Stock count\n');

  const journal = join(server.home, 'runs', runId, 'journal.jsonl');
  await statusIs(page, 'Done');
  writeFileSync(journal, readFileSync(journal, 'utf8').replace('I will add', 'I did add'));
  await page.getByRole('tab', { name: 'Record' }).click();
  await page.getByText('The journal is damaged.').waitFor();

  writeFileSync(journal, readFileSync(journal, 'utf8').replace('"content":[', '"content":['.repeat(2)));
  await page.reload();
  await page.getByText('The run could not be read').waitFor();
  await page.getByText('The journal is damaged.').waitFor();
  await expectSound(page, 'damaged');
});

test('shows markup in a task, a window title, a file and the model’s words as text', async () => {
  const markup = (where) => `<img src=${where} onerror=alert(1)><i>${where}`;
  const name = `${markup('title')}.txt`;
  const { server, page } = await openConsole([
    [say(`${markup('model')}\u202e`), type(markup('typed')), key('ctrl+s'), screenshot()],
    'Done.',
  ]);
  const expectText = async (place, where) => {
    await place.getByText(markup(where)).first().waitFor();
    expect(await page.locator('i, img[onerror]').count()).toBe(0);
  };
  await startTask(page, markup('task'), { Workspace: folder({ [name]: '' }), 'Open first': name });
  await statusIs(page, 'Done');

  await expectText(page.getByRole('heading', { level: 1 }), 'task');
  await expectText(page.getByRole('navigation', { name: 'Runs' }), 'task');
  await expectText(timeline(page), 'model');
  expect(await timeline(page).innerText()).toContain('model\\u202e');
  await timeline(page).getByRole('button', { name: /^Type/ }).click();
  await expectText(page.getByRole('region', { name: 'Details' }), 'title');
  await page.getByRole('tab', { name: 'Files' }).click();
  await expectText(page.locator('.patch'), 'typed');
  expect((await server.get(`/v1/runs/${runIdOf(page)}`)).task).toBe(markup('task'));
  await page.getByRole('link', { name: 'History' }).click();
  await expectText(page.getByRole('table'), 'task');
});
