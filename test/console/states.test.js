import { expect, onTestFinished, test } from 'vitest';
import { member, open, screenshot } from '../support/blocks.js';
import { startExec } from '../support/cli.js';
import { folder } from '../support/files.js';
import {
  approval,
  button,
  expectSound,
  heldTurn,
  openConsole,
  startServer,
  startTask,
  statusIs,
  timeline,
  visit,
} from './support.js';

test('asks for the token, refuses a wrong one, and keeps the right one and the theme', async () => {
  const server = await startServer([]);
  const page = await visit(server.url);
  await page.getByText('This console needs its token').waitFor();
  await expectSound(page, 'no-token');
  await page.getByLabel('Token').fill('wrong');
  await page.keyboard.press('Enter');
  await page.getByText('That token was refused').waitFor();

  await page.getByLabel('Token').fill(server.link);
  await page.keyboard.press('Enter');
  await button(page, 'Theme: system. Change to light').click();
  await button(page, 'Theme: light. Change to dark').click();
  await page.reload();
  await button(page, 'Start').waitFor();
  expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe('dark');
});

test('says so when the page loads but the server does not answer, and goes on when it does', async () => {
  const server = await startServer([]);
  const page = await visit(server.url);
  await page.route('**/v1/**', (route) => route.abort());
  await page.goto(server.link);
  await page.getByText('The server is not answering').waitFor();
  await expectSound(page, 'server-gone');
  await page.unrouteAll();
  await button(page, 'Start').waitFor();
});

test('names the cause when a task is refused, keeps what was typed, and knows no made-up run', async () => {
  const { server, page } = await openConsole([]);
  await page.getByText('More settings').click();
  await startTask(page, 'Tidy up', { Policy: 'lenient' });
  expect(await page.getByRole('alert').innerText()).toContain('lenient');
  expect(await page.getByRole('textbox', { name: 'Task', exact: true }).inputValue()).toBe('Tidy up');
  await expectSound(page, 'refused-task');
  await page.goto(`${server.url}/#/runs/nothing`);
  await page.getByText('There is no such run').waitFor();
});

test('shows what the server adds to every task', async () => {
  const { page } = await openConsole(
    [],
    ['--allow-send', '127.0.0.1:9', '--tools', 'bash', '--check', 'test -f done'],
  );
  await page.getByText('The server adds 127.0.0.1:9.').waitFor();
  expect(await page.getByLabel('Shell').isChecked()).toBe(true);
  expect(await page.getByLabel('Check', { exact: true }).getAttribute('placeholder')).toBe('test -f done');
});

test('shows a run that waits for a desktop, and stops it there', async () => {
  const server = await startServer([heldTurn('Never.')], ['--desktops', '1']);
  await server.post('/v1/runs', { task: 'Hold the only desktop' });
  const page = await visit(server.link);
  await startTask(page, 'Wait in line');
  await page.getByText('Waiting for a desktop').waitFor();
  await expectSound(page, 'queued');
  await button(page, 'Stop').click();
  await page.getByText('The run did not start').waitFor();
  expect((await server.get('/v1/state')).queued).toEqual([]);
});

test('offers the demo where there is no key, and runs it to its verdict', async () => {
  const { page } = await openConsole();
  expect(await button(page, 'Start').isDisabled()).toBe(true);
  await expectSound(page, 'no-key');
  await button(page, 'Run the demo').click();

  await approval(page).getByText('Open salaries.txt').waitFor();
  await expectSound(page, 'demo');
  await button(page, 'Approve').click();
  await page.getByText('Run 3 of 3').waitFor();
  await button(page, 'Reject').click();
  await page.getByRole('heading', { name: 'The demo passed' }).waitFor();
  expect(await page.getByRole('img', { name: 'Passed' }).count()).toBe(7);
  await expectSound(page, 'demo-result');
});

test('opens straight at the run of a command that asks through the console', async () => {
  const workspace = folder({
    'a.txt': '',
    'policy.yaml': 'version: 1\nrules:\n  - { name: careful, effect: ask, action: open }\n',
  });
  const exec = startExec([
    '--approve',
    'console',
    '--workspace',
    workspace,
    '--policy',
    `${workspace}/policy.yaml`,
  ]);
  onTestFinished(() => exec.end());
  const link = new Promise((resolve) =>
    exec.child.stderr.on('data', (text) => /http:\S+/.test(text) && resolve(/http:\S+/.exec(text)[0])),
  );
  const results = exec.batch(open('a.txt'));
  const page = await visit(await link);
  await statusIs(page, 'Needs approval');
  expect(await page.getByRole('link', { name: 'New task' }).count()).toBe(0);
  await button(page, 'Approve').click();
  expect((await results)[0].is_error).toBeUndefined();
  await exec.end();
  await page.getByText('The command that served this page may have ended.').waitFor();
  await statusIs(page, 'Done');
});

test('follows a run of another process, and calls its last step unknown once that process is killed', async () => {
  const server = await startServer();
  const exec = startExec([], { env: { DESKHAND_HOME: server.home } });
  onTestFinished(() => void exec.child.kill('SIGKILL'));
  await exec.batch(screenshot());
  const page = await visit(server.link);
  await page.getByRole('link', { name: 'Command line session' }).click();
  await page.getByRole('img', { name: 'Last picture' }).waitFor();

  const waiting = exec.batch(member('wait', { duration: 200 }));
  await timeline(page).getByRole('button', { name: 'Wait 200 s' }).waitFor();
  expect(await button(page, 'Stop').count()).toBe(0);
  exec.child.kill('SIGKILL');
  await expect(waiting).rejects.toThrow('exec ended');
  await statusIs(page, 'Interrupted');
  await timeline(page).getByRole('button', { name: 'Wait 200 s Unknown' }).waitFor();
  await expectSound(page, 'interrupted');
});
