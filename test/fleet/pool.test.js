import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Admission, defaultMost } from '../../src/fleet/admission.ts';
import { createPool } from '../../src/fleet/pool.ts';
import { claimWorkspace, WorkspaceBusyError } from '../../src/runtime/claim.ts';
import { key, open, screenshot, type } from '../support/blocks.js';
import { deskhand, startExec } from '../support/cli.js';
import { pixelsOf } from '../support/desk.js';
import { folder } from '../support/files.js';
import { descendants, isRunning, nameOf } from '../support/processes.js';

const GIB = 2 ** 30;
const never = new AbortController().signal;
const servers = () => descendants(process.pid).filter((pid) => /^X.*vnc/.test(nameOf(pid)) && isRunning(pid));

function poolOf(options) {
  const pool = createPool(options);
  onTestFinished(() => pool.close());
  return pool;
}

async function statuses(station, ...blocks) {
  const run = await station.begin({ surface: 'sdk' });
  const batch = await run.gate.batch(blocks);
  await run.end({ status: 'done', stop: null, text: '' });
  return batch.statuses;
}

describe('admission', () => {
  test('a desktop past the most waits until another has closed', async () => {
    const pool = poolOf({ most: 1 });
    const first = await pool.start({});
    const second = pool.start({});
    expect([pool.running, pool.waiting]).toEqual([1, 1]);
    await first.close();
    expect(await statuses(await second, screenshot())).toEqual(['ok']);
    expect([pool.running, pool.waiting]).toEqual([1, 0]);
  });

  test('work waits for free memory, counts what new desktops will take, and keeps its order', async () => {
    let free = 0;
    const admission = new Admission({ most: 10, freeMemory: () => free });
    const entered = [];
    for (const name of 'abcd') void admission.enter(never).then(() => entered.push(name));
    expect([admission.running, admission.waiting]).toEqual([1, 3]);
    free = 1.5 * GIB;
    await expect.poll(() => entered).toEqual(['a', 'b', 'c']);
    expect(admission.waiting).toBe(1);
    free = 8 * GIB;
    await expect.poll(() => admission.waiting).toBe(0);
  });

  test('a small machine gets fewer desktops, and always one', () => {
    expect([defaultMost(0), defaultMost(2 * GIB)]).toEqual([1, 4]);
  });

  test('a wait can be given up, and a start that fails frees its place', async () => {
    const pool = poolOf({ most: 1, warm: 0 });
    await expect(pool.start({ workspace: join(folder(), 'missing') })).rejects.toThrow('not a folder');
    await pool.start({});
    const impatient = new AbortController();
    const waiting = pool.start({}, { signal: impatient.signal });
    impatient.abort();
    await expect(waiting).rejects.toThrow('aborted');
    expect([pool.running, pool.waiting]).toEqual([1, 0]);
  });

  test('closing refuses those that wait, and leaves no process', async () => {
    const pool = poolOf({ most: 2 });
    await pool.start({});
    const ends = Promise.allSettled([pool.start({}), pool.start({})]);
    await pool.close();
    expect((await ends).map(({ reason }) => reason.message)).toEqual(
      Array(2).fill(expect.stringContaining('shutting down')),
    );
    expect(descendants(process.pid).filter(isRunning)).toEqual([]);
  });
});

test('a desktop that has closed leaves no descriptor open', async () => {
  const pool = poolOf({ warm: 0 });
  const descriptors = () => readdirSync('/proc/self/fd').length;
  async function once() {
    const station = await pool.start({});
    await statuses(station, screenshot());
    await station.close();
  }
  await once();
  const before = descriptors();
  for (let count = 0; count < 3; count++) await once();
  await expect.poll(descriptors).toBeLessThanOrEqual(before);
});

describe('warm screens', () => {
  test('a task gets the screen that was started ahead, which ends with it', async () => {
    const pool = poolOf();
    await pool.warmed();
    const [spare] = servers();
    const station = await pool.start({});
    await expect.poll(() => servers().length).toBe(2);
    await station.close();
    expect(isRunning(spare)).toBe(false);
    expect(servers().length).toBe(1);
  });

  test('a warm desktop looks as a cold one does', async () => {
    const [warm, cold] = [poolOf(), poolOf({ warm: 0 })];
    const look = async (pool) => {
      const run = await (await pool.start({})).begin({ surface: 'sdk' });
      return (await pixelsOf((await run.gate.batch([screenshot()])).results[0])).data;
    };
    await warm.warmed();
    const expected = await look(cold);
    expect((await look(warm)).equals(expected)).toBe(true);
  });

  test('a spare that has died, or has another size, is not handed out', async () => {
    const pool = poolOf();
    await pool.warmed();
    const small = await pool.start({ size: { width: 640, height: 480 } });
    expect(small.description.view.screen).toEqual({ width: 640, height: 480 });
    await small.close();
    process.kill(servers()[0], 'SIGKILL');
    await expect.poll(() => descendants(process.pid).map(nameOf)).not.toContain('bwrap');
    expect(await statuses(await pool.start({}), screenshot())).toEqual(['ok']);
  });
});

test('desktops side by side share no clipboard, and one crash costs one task', async () => {
  const pool = poolOf({ warm: 0 });
  const start = () => pool.start({ workspace: folder({ 'note.txt': '' }), open: ['note.txt'] });
  const doomed = await start();
  const [server] = servers();
  const other = await start();
  await statuses(doomed, type('first'), key('ctrl+a'), key('ctrl+c'));
  await statuses(other, key('ctrl+v'), type('second'));
  process.kill(server, 'SIGKILL');
  expect(await statuses(doomed, open('editor'))).toEqual(['error']);
  await statuses(other, key('ctrl+s'));
  expect(readFileSync(join(other.workspace, 'note.txt'), 'utf8')).toBe('second');
});

describe('one workspace', () => {
  test('is refused to a second desktop, by any path into or around it, until the first closes', async () => {
    const root = folder({ 'a/in/x': '', 'ab/x': '' });
    symlinkSync(join(root, 'a'), join(root, 'link'));
    const pool = poolOf({ warm: 0 });
    const first = await pool.start({ workspace: join(root, 'a') });
    for (const path of ['a', 'link', 'a/in', '.'])
      await expect(pool.start({ workspace: join(root, path) })).rejects.toThrow(WorkspaceBusyError);
    await pool.start({ workspace: join(root, 'ab') });
    await first.close();
    await pool.start({ workspace: join(root, 'a/in') });
  });

  test('is shared within a team, and with no one else', async () => {
    const workspace = folder();
    const releases = await Promise.all([claimWorkspace(workspace, 'one'), claimWorkspace(workspace, 'one')]);
    await expect(claimWorkspace(workspace, 'two')).rejects.toThrow('in use by another run');
    await expect(claimWorkspace(workspace)).rejects.toThrow('in use by another run');
    for (const release of releases) release();
  });

  test('goes to just one of several processes, and is free as soon as that is killed', async () => {
    const workspace = folder();
    const env = { DESKHAND_HOME: folder() };
    mkdirSync(join(workspace, 'inside'));
    const execs = [workspace, workspace, join(workspace, 'inside')].map((path) =>
      startExec(['--workspace', path], { env }),
    );
    const answers = await Promise.allSettled(execs.map((exec) => exec.batch(screenshot())));
    const refusals = answers.flatMap(({ reason }) => reason?.message ?? []);
    const winner = execs[answers.findIndex(({ status }) => status === 'fulfilled')];
    winner.child.kill('SIGKILL');
    await winner.ended;
    expect(refusals).toEqual(Array(2).fill(expect.stringMatching(/another run.* folder of its own/)));
    expect((await deskhand(['exec', '--workspace', workspace], { env })).status).toBe(0);
    expect(readdirSync(join(env.DESKHAND_HOME, 'claims-1'))).toEqual([]);
  });
});
