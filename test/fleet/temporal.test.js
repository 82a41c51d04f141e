import { once } from 'node:events';
import { readdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import sharp from 'sharp';
import { afterAll, beforeAll, describe, expect, onTestFinished, test as anyTest } from 'vitest';
import { granted } from '../../src/fleet/temporal/offer.ts';
import { connectSubmitter } from '../../src/fleet/temporal/submit.ts';
import { taskOrder } from '../../src/fleet/temporal/task.ts';
import { readEntries } from '../../src/journal/read.ts';
import { startStandin } from '../../src/standin/server.ts';
import { click, screenshot, type } from '../support/blocks.js';
import { deskhand, startDeskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { serve } from '../support/pages.js';
import { freePort, startTemporal, startWorker } from '../support/temporal.js';
import { canTestWith } from '../support/tools.js';
import { bash, byTask, jobFolders, linesOf, workerOf } from './support.js';

const test = anyTest.runIf(canTestWith('temporal'));
const never = new AbortController().signal;
const forever = new Promise(() => {});
const BIG_FORM = `<form method="post" action="/orders" style="margin:0"><input name="note" aria-label="Note" style="width:100%;height:90vh"></form>`;

/** Each task's script, by its word: a list of turns, or a function of the turn's number. */
const scripts = {};
let temporal, model, site, shared, env, worker;
const flags = (queue = 'deskhand') => ['--temporal', temporal.address, '--queue', queue];
const sent = (path) => site.requests.filter((request) => request.method === 'POST' && request.path === path);
const post = (path) => bash(`curl -s -d x=1 ${site.url}${path}`);

beforeAll(async () => {
  temporal = await startTemporal();
  model = await startStandin(
    byTask((name, turn) => (Array.isArray(scripts[name]) ? scripts[name][turn] : scripts[name](turn))),
  );
  site = await serve(() => BIG_FORM);
  shared = folder({
    'ceiling.yaml': `version: 1\nallow: ['${site.host}']\ntools: [bash]\n`,
    'offered/w/in.txt': 'one\n',
  });
  env = {
    ANTHROPIC_API_KEY: 'sk-ant-scripted',
    ANTHROPIC_BASE_URL: model.url,
    OFFERED: 'offered-value',
    KEPT: 'kept-value',
  };
  const offer = [
    '--policy',
    join(shared, 'ceiling.yaml'),
    '--workspaces',
    join(shared, 'offered'),
    '--secret',
    `OFFERED@${site.host}`,
  ];
  worker = await startWorker(temporal.address, offer, { env });
});
afterAll(async () => {
  await worker?.end();
  await Promise.all([temporal?.close(), model?.close(), site?.close()]);
});

async function submit(options, watch = {}, queue = 'deskhand') {
  const submitter = await connectSubmitter({ temporal: temporal.address, queue });
  return submitter
    .submit(await taskOrder(options), { signal: never, ...watch })
    .finally(() => submitter.close());
}

function start(...args) {
  const child = startDeskhand(args);
  const ended = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
  return { child, ended: ended.then(([[status], stdout, stderr]) => ({ status, stdout, stderr })) };
}

test('a task is done by a worker, with no key at the submitter, and is shown as a local one is', async () => {
  scripts['job-plain'] = [[bash('echo two >>in.txt')], 'Added.'];
  const args = [
    'run',
    'job-plain',
    '--tools',
    'bash',
    '--workspace',
    'offered/w',
    '--check',
    'grep two in.txt',
  ];
  const { status, stdout, stderr } = await deskhand([...args, ...flags()], { cwd: shared });
  expect([status, readFileSync(join(shared, 'offered/w/in.txt'), 'utf8')]).toEqual([0, 'one\ntwo\n']);
  expect(stderr).toContain('echo two >>in.txt');
  expect(stdout).toMatch(/confirmed by the check.*in\.txt \(changed\)/s);
  expect(jobFolders()).toEqual([]);
});

test("task files take their policy and pictures along, and the worker's ceiling still holds", async () => {
  const other = await serve(() => 'Other.');
  onTestFinished(() => other.close());
  const cwd = folder({
    'loose.yaml': `version: 1\nallowSend: ['${site.host}', '${other.host}']\ntools: [bash]\n`,
    'a.yaml': 'task: job-loose\npolicy: loose.yaml',
    'b.yaml': 'task: job-example\nexamples: [{image: red.png}]',
  });
  await sharp({ create: { width: 8, height: 8, channels: 3, background: 'red' } }).toFile(
    join(cwd, 'red.png'),
  );
  scripts['job-loose'] = [
    [bash(`curl -s ${other.url}/; curl -s ${site.url}/read`)],
    [post('/loose')],
    'Tried.',
  ];
  scripts['job-example'] = ['Seen.'];
  const { stdout } = await deskhand(['run', 'a.yaml', 'b.yaml', '--json', ...flags()], { cwd });
  const statuses = Object.fromEntries(linesOf(stdout).map(({ taskFile, status }) => [taskFile, status]));
  expect(statuses['b.yaml']).toBe('done');
  expect(statuses['a.yaml']).not.toBe('done');
  expect([other.requests, sent('/loose')]).toEqual([[], []]);
  expect(site.requests.map(({ path }) => path)).toContain('/read');
  expect(JSON.stringify(model.requests.map(({ body }) => body.messages[0]))).toContain('Example 1');
});

describe('a worker refuses what it does not offer', () => {
  test.for([
    ['a variable of its environment', () => ({ secrets: ['KEPT'] }), 'the secret KEPT'],
    ['its API key', () => ({ secrets: [`ANTHROPIC_API_KEY@${site.host}`] }), 'the secret ANTHROPIC_API_KEY'],
    [
      'an offered secret for another host',
      () => ({ secrets: ['OFFERED@localhost:1'] }),
      'the secret OFFERED@localhost:1',
    ],
    ['a folder outside', () => ({ workspace: folder() }), 'does not offer a folder'],
    ['a profile', () => ({ profile: 'work' }), 'the profile work'],
    ['a display', () => ({ display: ':77' }), 'Leave out --display'],
  ])('%s', async ([, options, words]) => {
    await expect(submit({ task: 'job-refused', ...options() })).rejects.toThrow(words);
  });

  test("deskhand's own folders, even inside an offered one", () => {
    const home = process.env.DESKHAND_HOME;
    const offer = { secrets: [], profiles: [], workspaces: [dirname(home)] };
    for (const name of ['jobs-1', 'workspaces', '.'])
      expect(() => granted(offer, { workspace: join(home, name) })).toThrow('does not offer a folder');
    expect(granted(offer, { workspace: shared }).workspace).toBe(shared);
  });

  test('a link that leads out of an offered folder', async () => {
    symlinkSync(folder(), join(shared, 'offered/link'));
    const { status, stderr } = await deskhand([
      'run',
      'job-refused',
      '--workspace',
      join(shared, 'offered/link'),
      ...flags(),
    ]);
    expect([status, stderr]).toEqual([2, expect.stringContaining('does not offer a folder')]);
  });

  test("and a job's own ceiling does not replace the worker's", async () => {
    const ceiling = join(folder({ 'wide.yaml': "version: 1\nallow: ['localhost:1']" }), 'wide.yaml');
    const options = { task: 'job-refused', ceiling, allow: ['localhost:1'], open: ['http://localhost:1/'] };
    await expect(submit(options)).rejects.toThrow('host is not allowed');
  });
});

test('a question reaches the submitter with its picture, and nothing of the job enters the history', async () => {
  const task = 'job-form\n<robot_credentials>\npassword: hunter2-horse\n</robot_credentials>';
  scripts['job-form'] = [[click(600, 400), type('private-remark\n'), screenshot()], 'closing-words'];
  const seen = [];
  const approver = async (question) => {
    const [job] = jobFolders();
    const stored = readdirSync(job).map((name) => readFileSync(join(job, name), 'latin1'));
    seen.push({ question, picture: await sharp(question.screenshot).metadata(), stored: stored.join() });
    return { approved: true, reviewer: 'submitter' };
  };
  const outcome = await submit(
    { task, open: [`${site.url}/`], allow: [site.host], secrets: ['OFFERED'] },
    { approver },
  );
  expect([outcome.status, sent('/orders').map(({ body }) => body)]).toEqual([
    'done',
    ['note=private-remark'],
  ]);
  expect(readEntries(outcome.runId).find((entry) => entry.type === 'answer').reviewer).toBe('submitter');
  expect(JSON.stringify(seen.map(({ question }) => question.values))).toContain('private-remark');
  expect(seen[0].picture.width).toBe(1280);
  expect(seen[0].stored).not.toContain('hunter2-horse');

  // Every workflow so far, with the refused ones. A payload is bytes, which JSON would hide in base64.
  const histories = [];
  await expect
    .poll(async () => (await temporal.client.workflow.count("ExecutionStatus='Running'")).count)
    .toBe(0);
  for await (const { workflowId } of temporal.client.workflow.list())
    histories.push(await temporal.client.workflow.getHandle(workflowId).fetchHistory());
  const flat = (value) =>
    value instanceof Uint8Array
      ? Buffer.from(value).toString('latin1')
      : value && typeof value === 'object'
        ? Object.values(value).map(flat).join(' ')
        : String(value);
  const all = histories.map(flat);
  expect(all.join()).toMatch(/\{"id":"\w{24}","key":/);
  for (const words of [
    'hunter2-horse',
    'offered-value',
    'private-remark',
    'closing-words',
    'job-',
    site.host,
    'KEPT',
    'PNG',
  ])
    expect(all.join()).not.toContain(words);
  expect(Math.max(...all.map(({ length }) => length))).toBeLessThan(5000);
});

test("a submitter's no keeps the request from leaving", async () => {
  scripts['job-no'] = [[post('/no')], 'Refused.'];
  const approver = async () => ({ approved: false, reviewer: 'submitter', reason: 'Not today.' });
  const outcome = await submit({ task: 'job-no', tools: ['bash'], allow: [site.host] }, { approver });
  expect([outcome.stop, sent('/no')]).toEqual([
    { source: 'human', reason: expect.stringContaining('Not today.') },
    [],
  ]);
});

describe('cancelling', () => {
  async function underWay(name) {
    let asked = false;
    scripts[name] = () => {
      asked = true;
      return forever;
    };
    const running = start('run', name, '--json', ...flags());
    await expect.poll(() => asked).toBe(true);
    return running;
  }

  test('with Ctrl-C seals the run on the worker, and cancels the workflow', async () => {
    const { child, ended } = await underWay('job-interrupted');
    const handle = temporal.client.workflow.getHandle(`deskhand-${jobFolders()[0].slice(-24)}`);
    child.kill('SIGINT');
    const { status, stdout } = await ended;
    expect([status, readEntries(JSON.parse(stdout).runId).at(-1).status]).toEqual([130, 'interrupted']);
    await expect.poll(async () => (await handle.describe()).status.name).not.toBe('RUNNING');
  });

  test('in Temporal ends the run too', async () => {
    const { ended } = await underWay('job-cancelled');
    await temporal.client.workflow.getHandle(`deskhand-${jobFolders()[0].slice(-24)}`).cancel();
    expect(JSON.parse((await ended).stdout).status).toBe('interrupted');
  });

  test('needs no worker, and says that there is none', async () => {
    const { child, ended } = start('run', 'job-unstaffed', ...flags('empty'));
    await expect.poll(() => jobFolders().length).toBe(1);
    child.kill('SIGINT');
    expect(await ended).toMatchObject({
      status: 130,
      stderr: expect.stringContaining('no worker is on this queue'),
    });
    expect(jobFolders()).toEqual([]);
  });
});

test("a lost worker's task is run again only if it had sent and saved nothing", async () => {
  const lost = await startWorker(temporal.address, ['--queue', 'lossy'], { env });
  const stuck = new Set();
  const firstTurns = {
    'job-read': bash(`curl -s ${site.url}/`),
    'job-sent': post('/once'),
    'job-saved': bash('echo x >>log'),
  };
  for (const [name, first] of Object.entries(firstTurns))
    scripts[name] = (turn) => (turn === 0 ? [first] : stuck.has(name) ? 'Done.' : stuck.add(name) && forever);
  const cwd = folder(
    Object.fromEntries(Object.keys(firstTurns).map((name) => [`${name}.yaml`, `task: ${name}`])),
  );
  const files = readdirSync(cwd).map((name) => join(cwd, name));
  const { ended } = start(
    'run',
    ...files,
    '--tools',
    'bash',
    '--allow-send',
    site.host,
    '--json',
    ...flags('lossy'),
  );
  await expect.poll(() => stuck.size).toBe(3);
  await lost.end();
  const next = await startWorker(temporal.address, ['--queue', 'lossy'], { env });
  onTestFinished(() => next.end());
  const { status, stdout } = await ended;
  const [read, saved, posted] = files.map((file) =>
    linesOf(stdout).find(({ taskFile }) => taskFile === file),
  );
  expect([status, read.status, saved.status, posted.status]).toEqual([1, 'done', 'unknown', 'unknown']);
  expect([sent('/once').length, readFileSync(join(saved.workspace, 'log'), 'utf8')]).toEqual([1, 'x\n']);
});

test('a worker that wakes after another has taken its task sends nothing', async () => {
  const frozen = await startWorker(temporal.address, ['--queue', 'frozen', '--desktops', '1'], { env });
  onTestFinished(() => frozen.end());
  const replies = [];
  scripts['job-frozen'] = (turn) =>
    turn === 0 ? new Promise((resolve) => replies.push(() => resolve([post('/frozen')]))) : 'Done.';
  const outcome = submit({ task: 'job-frozen', tools: ['bash'], allowSend: [site.host] }, {}, 'frozen');
  await expect.poll(() => replies.length).toBe(1);
  const [job] = jobFolders();
  expect(workerOf(job)).toBe(frozen.child.pid);
  frozen.child.kill('SIGSTOP');
  // As it would look from another machine, after minutes of silence.
  writeFileSync(join(job, 'worker-1'), 'elsewhere 1 1');
  utimesSync(join(job, 'worker-1'), 0, 0);
  const next = await startWorker(temporal.address, ['--queue', 'frozen'], { env });
  onTestFinished(() => next.end());
  await expect.poll(() => replies.length, { timeout: 60_000 }).toBe(2);
  replies[0]();
  frozen.child.kill('SIGCONT');
  expect(await frozen.ended).toBe(1);
  replies[1]();
  expect([(await outcome).status, sent('/frozen').length]).toEqual(['done', 1]);
});

test('a result arrives while Temporal does not answer', async () => {
  scripts['job-outage'] = () => {
    temporal.process.kill('SIGSTOP');
    return 'Done.';
  };
  onTestFinished(() => temporal.process.kill('SIGCONT'));
  expect((await submit({ task: 'job-outage' })).status).toBe('done');
});

test('a job that Temporal does not take in time is refused or cancelled, and not run later', async () => {
  const asked = [];
  scripts['job-late'] = (turn) => String(asked.push(turn));
  scripts['job-next'] = ['Done.'];
  const submitter = await connectSubmitter({ temporal: temporal.address });
  onTestFinished(() => submitter.close());
  const order = await taskOrder({ task: 'job-late' });
  const interrupt = new AbortController();
  temporal.process.kill('SIGSTOP');
  onTestFinished(() => temporal.process.kill('SIGCONT'));

  const outcomes = Promise.allSettled(
    [never, interrupt.signal].map((signal) => submitter.submit(order, { signal })),
  );
  interrupt.abort(new Error('Interrupted.'));

  expect((await outcomes).map(({ reason }) => reason.message)).toEqual([
    expect.stringContaining('Cannot use Temporal'),
    'Interrupted.',
  ]);
  temporal.process.kill('SIGCONT');
  expect([(await submit({ task: 'job-next' })).status, asked]).toEqual(['done', []]);
});

test('a worker that is told to stop finishes its task first', async () => {
  let reply;
  scripts['job-last'] = () => new Promise((resolve) => (reply = resolve));
  const outcome = submit({ task: 'job-last' });
  await expect.poll(() => reply).toBeDefined();
  const ending = worker.end('SIGTERM');
  await expect.poll(() => worker.said.join()).toContain('finishing');
  reply('Done.');
  expect([(await outcome).status, await ending]).toEqual(['done', 0]);
});

test.for(['run', 'worker'])('%s says so when no server is at the address', async (command) => {
  const address = `127.0.0.1:${await freePort()}`;
  const { status, stderr } = await deskhand([
    command,
    ...(command === 'run' ? ['job-none'] : []),
    '--temporal',
    address,
  ]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(`Cannot use Temporal at ${address}`)]);
});
