// Many desktops on one machine: what each kind costs, how soon a warm one acts, and what running at once gains.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createPool } from '../dist/fleet/pool.js';
import { runInPool } from '../dist/fleet/tasks.js';
import { startStandin } from '../dist/standin/server.js';
import { prepareTask } from '../dist/tasks/prepare.js';
import { click, key, member, open, screenshot, textOf, type } from '../test/support/blocks.js';
import { serve } from '../test/support/pages.js';
import { descendants } from '../test/support/processes.js';
import { median, megabytes, nanoseconds, sum, timed } from './support/figures.js';
import { PAGE } from './support/page.js';

const TURN_MS = 2000;
const TURNS = 8;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const total = (measure) => sum(descendants(process.pid).map(measure));

function workspaceIn(root, note) {
  const workspace = mkdtempSync(join(root, 'w-'));
  writeFileSync(join(workspace, 'note.txt'), note);
  return workspace;
}

async function withPool(options, work) {
  const pool = createPool(options);
  try {
    return await work(pool);
  } finally {
    await pool.close();
  }
}

/** A desktop with an open run. `act` throws unless every block succeeds. */
async function desk(pool, options = {}) {
  const station = await pool.start(options);
  const { gate } = await station.begin({ surface: 'sdk' });
  async function act(...blocks) {
    const failed = (await gate.batch(blocks)).results.find((result) => result.is_error);
    if (failed) throw new Error(textOf(failed));
  }
  return { ...station, act };
}

const sideBySide = (report, count, root) =>
  withPool({ most: count, warm: 0 }, async (pool) => {
    const own = megabytes(process.pid);
    const desks = await Promise.all(
      times(count, (index) => desk(pool, { workspace: workspaceIn(root, `Note ${index}\n`) })),
    );
    for (const { act } of desks) await act(screenshot());
    const each = (total(megabytes) + megabytes(process.pid) - own) / count;
    const work = `Each of ${count} desktops without applications, with its part of deskhand's process (PSS)`;
    report({ work, ours: each, unit: 'MB', target: '80 MB', met: each <= 80 });

    const lineOf = (index) => `Desktop ${index}: città, 東京, Привет\n`;
    await Promise.all(
      desks.map(({ act }, index) =>
        act(open('note.txt'), key('ctrl+End'), type(lineOf(index)), key('ctrl+s'), screenshot()),
      ),
    );
    const exact = desks.filter(
      ({ workspace }, index) =>
        readFileSync(join(workspace, 'note.txt'), 'utf8') === `Note ${index}\n${lineOf(index)}`,
    );
    report({
      work: `Files edited exactly by ${count} desktops at once`,
      ours: exact.length,
      unit: 'files',
      target: 'all',
      met: exact.length === count,
    });
  });

/** The first desktop of a kind pays for the libraries that the later ones share. */
async function kind(report, name, options, { more, turns }) {
  await withPool({ most: more + 1, warm: 0 }, async (pool) => {
    const start = async () => {
      const started = await desk(pool, options);
      await started.act(screenshot());
      return started;
    };
    const used = () => (total(nanoseconds) + nanoseconds(process.pid)) / 1e6;
    const first = await start();
    await sleep(2000);
    const [alone, before] = [total(megabytes), used()];
    for (let count = 0; count < more; count++) await start();
    await sleep(2000);
    const started = used();
    const line = (what, ours, unit) => report({ work: `${name}: ${what}`, ours, unit });
    line('memory of the first', alone, 'MB');
    line('memory of each further one', (total(megabytes) - alone) / more, 'MB');
    line(
      'threads',
      total((pid) => Number(/^Threads:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))[1])) /
        (more + 1),
      '',
    );
    line('CPU to start', (started - before) / more, 'ms');
    for (let turn = 0; turn < turns; turn++)
      await first.act(
        click(100, 200 + 10 * (turn % 2)),
        ...(options.open ? [type('Invoice 2041')] : []),
        screenshot(),
      );
    line('CPU for a turn', (used() - started) / turns, 'ms');
  });
}

async function firstAction(report, rounds, name, block) {
  const samples = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const warm of [0, 1]) {
      await withPool({ warm }, async (pool) => {
        await pool.warmed();
        await sleep(500);
        samples[warm].push(await timed(async () => (await desk(pool)).act(block())));
      });
    }
  }
  const [theirs, ours] = samples;
  report({
    work: `From asking for a warm desktop to ${name}`,
    ours,
    peer: 'a cold one',
    theirs,
    unit: 'ms',
    target: '3×',
    met: median(theirs) / median(ours) >= 3,
  });
}

async function atOnce(report, count, root) {
  const model = await startStandin(
    async ({ body }) => {
      await sleep(TURN_MS);
      const turn = body.messages.filter(({ role }) => role === 'assistant').length + 1;
      return turn < TURNS ? [click(600, 300), type(`Line ${turn}\n`), key('ctrl+s')] : 'Done.';
    },
    { keepBodies: false },
  );
  async function task(pool) {
    const clientOptions = { apiKey: 'none', baseURL: model.url };
    const options = { task: 'Write.', workspace: workspaceIn(root, ''), open: ['note.txt'] };
    const { status, turns, stop } = await runInPool(pool, await prepareTask(options, { clientOptions }), {});
    if (status !== 'done' || turns !== TURNS)
      throw new Error(`A task ended as ${status} after ${turns} turns: ${stop?.reason}`);
  }
  try {
    const ours = await timed(() => withPool({}, (pool) => Promise.all(times(count, () => task(pool)))));
    const theirs = await timed(() =>
      withPool({}, async (pool) => {
        for (let done = 0; done < count; done++) await task(pool);
      }),
    );
    report({
      work: `${count} tasks of ${TURNS} turns in the editor, at ${TURN_MS / 1000} s a turn, at once`,
      ours: ours / 1000,
      peer: 'one after another',
      theirs: theirs / 1000,
      unit: 's',
      ...(count === 16 && { target: '10×', met: theirs / ours >= 10 }),
    });
  } finally {
    await model.close();
  }
}

export default async function fleet(report, { quick }) {
  const root = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  const site = await serve(() => PAGE);
  try {
    await firstAction(report, quick ? 3 : 20, 'its first screenshot', screenshot);
    await firstAction(report, quick ? 3 : 20, "the pointer's position", () => member('cursor_position'));
    await sideBySide(report, quick ? 4 : 20, root);
    const kinds = {
      'No application': {},
      Editor: { open: ['editor'] },
      Browser: { open: [site.url], allow: [site.host] },
      Calc: { open: ['calc'] },
      Writer: { open: ['writer'] },
    };
    for (const [name, options] of Object.entries(kinds))
      await kind(report, name, options, quick ? { more: 2, turns: 2 } : { more: 4, turns: 20 });
    await atOnce(report, quick ? 2 : 16, root);
  } finally {
    await site.close();
    rmSync(root, { recursive: true });
  }
}
