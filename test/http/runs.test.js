import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { readEntries } from '../../src/journal/read.ts';
import { verifyRun } from '../../src/journal/verify.ts';
import * as schemas from '../../src/surfaces/http/schemas.ts';
import { key, member, screenshot, textOf, tool, type } from '../support/blocks.js';
import { deskhand, startDeskhand, startExec } from '../support/cli.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';
import { consoleOn, eventsOf } from '../support/server.js';
import { askingPolicy, nextApproval, serverFor, watch } from './support.js';

const move = (x) => member('mouse_move', { coordinate: [x, 10] });
const longWait = () => [member('wait', { duration: 200 })];
const events = (api, runId, headers) =>
  api.request('GET', `/v1/runs/${runId}/events`, undefined, { headers });
const untilWaiting = (runId) => expect.poll(() => readEntries(runId).at(-1).tool).toBe('wait');

/** The run's record once it has ended. */
async function ending(api, runId) {
  await eventsOf(events(api, runId));
  return api.get(`/v1/runs/${runId}`);
}

test("curl completes the acceptance task with the manual's own commands", async () => {
  const model = await startModel([[key('ctrl+End'), type('Counted\n'), key('ctrl+s')], 'Added.']);
  const { url, token } = await serverFor([], model.env);
  const manual = readFileSync(new URL('../../docs/http.md', import.meta.url), 'utf8');
  const script = [...manual.matchAll(/^```sh\n(.*?)^```/gms)].map(([, commands]) => commands).join('');
  const cwd = folder();
  const env = { PATH: process.env.PATH, URL: url, TOKEN: token };
  const { stdout } = await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { cwd, env });

  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toEqual([
    { status: 'done', files: [{ path: 'notes.txt', change: 'changed' }] },
    { status: 'done', text: 'Added.' },
  ]);
  expect(readFileSync(join(cwd, 'work/notes.txt'), 'utf8')).toBe('Stock count\nChecked\nCounted\n');
  expect(readFileSync(join(cwd, 'screen.png'), 'latin1')).toMatch(/^.PNG/);
});

test('streams a run, resumes the stream, and serves its record, pictures, diffs and undo', async () => {
  const create = tool('str_replace_based_edit_tool', {
    command: 'create',
    path: 'new.txt',
    file_text: 'one\n',
  });
  const model = await startModel([[move(20), create], 'Made the file.']);
  const server = await serverFor([], model.env);
  const workspace = folder();
  const { runId } = await server.post('/v1/runs', {
    task: 'Make a file',
    workspace,
    tools: ['editor'],
    policy: askingPolicy(),
  });
  const run = `/v1/runs/${runId}`;
  const stream = await events(server, runId);
  const approval = schemas.approval.parse(await nextApproval(server));
  expect((await server.request('GET', approval.screenshot)).headers.get('content-type')).toBe('image/png');
  const resumed = await events(server, runId, { 'last-event-id': '2' });
  await server.post(`/v1/approvals/${approval.id}`, { decision: 'approve' });
  await expect(server.post(`/v1/approvals/${approval.id}`, { decision: 'reject' })).rejects.toThrow('404');

  const live = await eventsOf(stream);
  const entries = readEntries(runId).map((data) => ({ id: String(data.seq), data }));
  expect(live.filter(({ id }) => id)).toEqual(entries);
  expect(live.flatMap(({ data }) => (data.kind === 'text' ? data.text : [])).join('')).toBe('Made the file.');
  expect((await eventsOf(resumed)).filter(({ id }) => id)).toEqual(entries.slice(3));
  expect(await eventsOf(events(server, runId, { 'last-event-id': '4' }))).toEqual(entries.slice(5));
  expect((await events(server, runId, { 'last-event-id': entries.at(-1).id })).status).toBe(204);

  const record = await server.get(run);
  expect(record).toEqual(JSON.parse((await deskhand(['runs', 'show', runId, '--json'])).stdout));
  expect(schemas.runRecord.parse(record).steps[0]).toMatchObject({ status: 'ok', reviewer: 'console' });
  expect(await server.get('/v1/runs?search=MAKE+A+FILE&status=done')).toMatchObject([{ runId }]);
  expect(await server.get(`${run}/diffs`)).toMatchObject([
    { path: 'new.txt', patch: '@@ -0,0 +1,1 @@\n+one' },
  ]);
  expect(await server.get(`${run}/verify`)).toMatchObject({ ok: true, state: 'sealed' });
  expect(await (await server.request('GET', `${run}/export`)).text()).toContain('Made the file.');
  expect(await server.post(`${run}/undo`)).toMatchObject({ status: 'undone' });
  expect(existsSync(join(workspace, 'new.txt'))).toBe(false);
});

test('a follow-up goes to the same conversation and desktop, and to a new desktop once that is closed', async () => {
  const model = await startModel([[move(77)], 'First.', [member('cursor_position')], 'Second.', 'Third.']);
  const server = await serverFor([], model.env);
  const first = await ending(server, (await server.post('/v1/runs', { task: 'Move' })).runId);
  const followUp = async ({ runId }, message) =>
    ending(server, (await server.post(`/v1/runs/${runId}/messages`, { message })).runId);

  const second = await followUp(first, 'Where is it?');
  expect(second).toMatchObject({
    status: 'done',
    parent: first.runId,
    steps: [{ text: expect.stringContaining('77') }],
  });
  expect(JSON.stringify(model.requests.at(-1).body.messages)).toMatch(/First\..*Where is it\?/);
  const [desktop] = await server.get('/v1/desktops');
  expect(desktop).toMatchObject({ runId: second.runId, state: 'idle' });
  await server.delete(`/v1/desktops/${desktop.id}`);
  expect(await followUp(second, 'More')).toMatchObject({ text: 'Third.', workspace: first.workspace });
  expect(JSON.stringify(model.lastBlocks())).toContain('new desktop');
});

test('keeps the desktop after a stop, and after a message that it refuses', async () => {
  const model = await startModel([[move(77), ...longWait()], [member('cursor_position')], 'There.']);
  const server = await serverFor([], model.env);
  const { runId } = await server.post('/v1/runs', { task: 'Move' });
  const send = (message) => server.post(`/v1/runs/${runId}/messages`, { message });
  await untilWaiting(runId);
  await server.post(`/v1/runs/${runId}/stop`);
  await expect(send('<robot_credentials>password: new-password</robot_credentials>')).rejects.toThrow(
    /400.*without the secret/,
  );
  const { steps } = await ending(server, (await send('Where is it?')).runId);
  expect(steps[0].text).toContain('77');
});

test("a follow-up does not inherit a secret that another process's run had", async () => {
  const model = await startModel(['Done.']);
  const env = { ...model.env, WITHHELD: 'withheld-value' };
  const { runId } = JSON.parse(
    (await deskhand(['run', 'Go', '--secret', 'WITHHELD', '--json'], { env })).stdout,
  );
  const server = await serverFor([], env);
  await expect(server.post(`/v1/runs/${runId}/messages`, { message: 'More' })).rejects.toThrow(
    /403.*WITHHELD/,
  );
});

test('queues runs up to the limit, refuses more, and stops both kinds', async () => {
  const model = await startModel([longWait(), 'Done.']);
  const server = await serverFor(['--desktops', '1', '--queue', '2'], model.env);
  const start = (options) => server.post('/v1/runs', { task: 'Go', ...options });
  const first = await start();
  await untilWaiting(first.runId);
  await expect(start({ workspace: '/no/such/folder' })).rejects.toThrow('400');
  const [second, third] = [await start(), await start()];
  expect([first, second, third].map(({ queued }) => queued)).toEqual([false, true, true]);
  await expect(start()).rejects.toThrow('429');
  await expect(server.post('/v1/desktops')).rejects.toThrow('429');
  await expect(server.post(`/v1/runs/${first.runId}/messages`, { message: 'More' })).rejects.toThrow('409');
  expect(await server.get(`/v1/runs/${third.runId}`)).toMatchObject({ status: 'running', queued: true });

  const stream = await events(server, third.runId);
  for (const { runId } of [second, first]) {
    await server.post(`/v1/runs/${runId}/stop`);
    expect(await server.get(`/v1/runs/${runId}`)).toMatchObject({
      status: 'stopped',
      stop: { source: 'human' },
    });
  }
  expect((await eventsOf(stream)).at(-1).data).toMatchObject({ type: 'end', status: 'done' });
  // The third run's desktop is idle, and gives way.
  await server.post('/v1/desktops');
  expect(await server.get('/v1/state')).toMatchObject({ desktops: [{ surface: 'http' }], queued: [] });
});

test('never interleaves batches, and cancels one whose caller has gone', async () => {
  const server = await serverFor();
  const workspace = folder();
  const { id, runId } = await server.post('/v1/desktops', { workspace });
  await expect(server.post('/v1/desktops', { workspace })).rejects.toThrow('409');
  const batch = (blocks, options) => server.post(`/v1/desktops/${id}/batches`, blocks, options);
  const probe = (x) => [move(x), member('wait', { duration: 0.05 }), member('cursor_position')];
  const places = [111, 222, 333, 444];
  const answers = await Promise.all(places.map((x) => batch(probe(x))));
  expect(answers.map((results) => Number(/\d+/.exec(textOf(results[2]))))).toEqual(places);

  const caller = new AbortController();
  const abandoned = batch([...longWait(), move(555)], caller).catch(() => {});
  await untilWaiting(runId);
  const flood = Array.from({ length: 32 }, () => batch([]).catch(({ message }) => message));
  expect(await Promise.race(flood)).toMatch(/^429/);
  caller.abort();
  await Promise.all([abandoned, ...flood]);
  expect(textOf((await batch([member('cursor_position')]))[0])).not.toContain('555');
});

test('reclaims idle desktops, and says so afterwards', async () => {
  const model = await startModel(['Done.']);
  const server = await serverFor(['--idle', '1'], model.env);
  const { id, runId } = await server.post('/v1/desktops');
  await ending(server, (await server.post('/v1/runs', { task: 'Go' })).runId);
  await expect.poll(() => server.get('/v1/desktops')).toEqual([]);
  await expect(server.post(`/v1/desktops/${id}/batches`, [screenshot()])).rejects.toThrow(
    /410.*without a batch/,
  );
  expect(await server.get(`/v1/runs/${runId}`)).toMatchObject({
    status: 'stopped',
    stop: { source: 'limit' },
  });
});

test('SIGTERM seals every journal, and answers those who wait', async () => {
  const model = await startModel([longWait()]);
  const server = await serverFor(['--desktops', '2'], model.env);
  const desktop = await server.post('/v1/desktops', { policy: askingPolicy() });
  const { runId } = await server.post('/v1/runs', { task: 'Wait' });
  await server.post('/v1/runs', { task: 'Queue' });
  const batch = server.post(`/v1/desktops/${desktop.id}/batches`, [move(5)]);
  const stream = await events(server, runId);
  await Promise.all([
    nextApproval(server),
    untilWaiting(runId),
    watch(server, desktop.id),
    server.request('GET', '/v1/state/events'),
  ]);

  expect(await server.close()).toEqual({ status: 0, stderr: '' });
  expect(await batch).toMatchObject([{ is_error: true }]);
  expect((await eventsOf(stream)).at(-1).data).toMatchObject({ type: 'end' });
  for (const id of [runId, desktop.runId]) {
    expect(await verifyRun(id)).toMatchObject({ ok: true, state: 'sealed' });
    expect(readEntries(id).at(-1).status).toBe('interrupted');
  }
});

test('plays the demo with no key, and puts its questions to the console', async () => {
  const server = await serverFor();
  expect(schemas.info.parse(await server.get('/v1/info'))).toMatchObject({ hasKey: false, canStart: true });
  await expect(server.post('/v1/runs', { task: 'Go' })).rejects.toThrow(/400.*no API key/);
  await server.post('/v1/demo');
  await expect(server.post('/v1/demo')).rejects.toThrow('409');
  for (const decision of ['approve', 'reject'])
    await server.post(`/v1/approvals/${(await nextApproval(server)).id}`, { decision });
  await expect.poll(async () => (await server.get('/v1/state')).demo.status).not.toBe('running');
  const { demo } = schemas.state.parse(await server.get('/v1/state'));
  expect(demo).toMatchObject({ status: 'passed', error: null });
  expect(demo.scenes).toHaveLength(3);
});

test("follows another process's run, and leaves stopping it to that process", async () => {
  const server = await serverFor();
  const exec = startExec();
  await exec.batch(move(1));
  const [{ runId }] = await server.get('/v1/runs?surface=exec&status=running');
  const stream = await events(server, runId);
  await expect(server.post(`/v1/runs/${runId}/stop`)).rejects.toThrow('409');
  await exec.batch(move(2));
  await exec.end();
  expect((await eventsOf(stream)).map(({ data }) => data)).toEqual(readEntries(runId));
});

test('exec --approve console shows its desktop, takes the answer, and ends while it is watched', async () => {
  const exec = startExec(['--approve', 'console', '--policy', askingPolicy()]);
  const api = await consoleOn(exec.child.stderr);
  const batch = exec.batch(move(5));
  const { id } = await nextApproval(api);
  await watch(api, (await api.get('/v1/desktops'))[0].id);
  await api.request('GET', '/v1/state/events');
  await expect(api.post('/v1/desktops')).rejects.toThrow('403');
  await api.post(`/v1/approvals/${id}`, { decision: 'reject', reason: 'Not there.' });
  expect(textOf((await batch)[0])).toContain('Not there.');
  expect((await exec.end()).status).toBe(0);
});

test("run --approve console streams the model's words, and stops from there", async () => {
  const model = await startModel([[move(5)], [{ type: 'text', text: 'Waiting now.' }, ...longWait()]]);
  const child = startDeskhand(['run', 'Go', '--approve', 'console', '--policy', askingPolicy()], {
    env: model.env,
  });
  const closed = new Promise((resolve) => child.on('close', resolve).stdout.resume());
  const api = await consoleOn(child.stderr);
  const { id, runId } = await nextApproval(api);
  const stream = await events(api, runId);
  await api.post(`/v1/approvals/${id}`, { decision: 'approve' });
  await untilWaiting(runId);
  await api.post(`/v1/runs/${runId}/stop`);

  const seen = (await eventsOf(stream)).map(({ data }) => data);
  expect(seen.flatMap(({ kind, text }) => (kind === 'text' ? text : [])).join('')).toBe('Waiting now.');
  expect(seen.at(-1)).toMatchObject({ type: 'end', status: 'stopped', stop: { source: 'human' } });
  expect(await closed).toBe(3);
});

test('replay --approve console shows its desktop, and takes the answer', async () => {
  const rules = 'version: 1\nrules:\n  - name: commands ask\n    effect: ask\n    action: bash\n';
  const recipe =
    'format: 1\nid: make\nsteps:\n  - do: bash\n    command: echo made > out.txt\nend:\n  files: [out.txt]\n';
  const [cwd, workspace] = [folder({ 'policy.yaml': rules, 'recipe.yaml': recipe }), folder()];
  const flags = [
    '--approve',
    'console',
    '--policy',
    'policy.yaml',
    '--tools',
    'bash',
    '--workspace',
    workspace,
  ];
  const child = startDeskhand(['replay', 'recipe.yaml', ...flags], { cwd });
  const closed = new Promise((resolve) => child.on('close', resolve).stdout.resume());
  const api = await consoleOn(child.stderr);
  const { id, runId } = await nextApproval(api);
  expect(await api.get('/v1/desktops')).toMatchObject([{ runId, surface: 'replay', state: 'running' }]);
  await api.post(`/v1/approvals/${id}`, { decision: 'approve' });
  expect(await closed).toBe(0);
  expect(readFileSync(join(workspace, 'out.txt'), 'utf8')).toBe('made\n');
});
