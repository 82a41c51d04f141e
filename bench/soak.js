// Starts and ends many desktops in one process, and looks for whatever they leave behind.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createPool } from '../dist/fleet/pool.js';
import { click, key, member, screenshot, textOf, tool, type } from '../test/support/blocks.js';
import { serve } from '../test/support/pages.js';
import { descendants, isRunning, wordsOf } from '../test/support/processes.js';
import { megabytes, sum } from './support/figures.js';

const ACTIONS = 40;
const LANES = 16;
/** Caches and compiled code have grown to their size by the end of the first fifth. */
const PARTS = 5;
const FLAT = { heap: 5, whole: 0.2 };

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

const BLOCKS = [
  (n) => member('mouse_move', { coordinate: [200 + n, 300] }),
  (n) => click(400 + 10 * n, 400),
  () => member('cursor_position'),
  () => key('End'),
  () => type('città'),
  () => member('scroll', { coordinate: [500, 400], scroll_direction: 'down', scroll_amount: 1 }),
  () => member('zoom', { region: [0, 0, 640, 400] }),
  screenshot,
];

async function state() {
  // Closed pipes and sockets give back their descriptors and buffers a moment later.
  // So does a collection, which frees buffers in the background.
  for (let round = 0; round < 3; round++) await sleep(500).then(() => collect());
  const { heapUsed, external } = process.memoryUsage();
  return {
    descriptors: readdirSync('/proc/self/fd').length,
    heap: (heapUsed + external) / 1e6,
    whole: megabytes(process.pid),
  };
}

export default async function soak(report, { quick }) {
  const desktops = quick ? 25 : 500;
  const site = await serve(() => '<textarea autofocus style="width:100%;height:95vh"></textarea>');
  const [before, temporary] = [process.env.TMPDIR, mkdtempSync(join(tmpdir(), 'soak-'))];
  process.env.TMPDIR = temporary;
  const seen = { processes: new Set(), paths: new Set() };
  let actions = 0;

  async function one(pool, index) {
    const kinds = {
      0: { open: [site.url], allow: [site.host] },
      1: { open: ['editor'] },
      2: { tools: ['bash'] },
    };
    const options = kinds[index % (quick ? 5 : 10)] ?? {};
    const station = await pool.start(options);
    try {
      const run = await station.begin({ surface: 'sdk' });
      const blocks = Array.from({ length: ACTIONS }, (_, n) => BLOCKS[n % BLOCKS.length](n));
      if (options.tools) blocks[0] = tool('bash', { command: 'sleep 1000 &' });
      const failed = (await run.gate.batch(blocks)).results.find((result) => result.is_error);
      if (failed) throw new Error(textOf(failed));
      actions += blocks.length;
      for (const pid of descendants(process.pid)) {
        seen.processes.add(pid);
        // A janitor's arguments are the temporary folders and the cgroups that were made for a sandbox.
        const words = wordsOf(pid);
        if (words[3] === 'janitor') for (const path of words.slice(4, -1)) seen.paths.add(path);
      }
      await run.end({ status: 'done', stop: null, text: '' });
    } finally {
      await station.close();
    }
  }

  /** Empties the lists too, which would otherwise count as memory that grows. */
  function leftOver() {
    const bound = readFileSync('/proc/net/unix', 'latin1');
    const paths = [...seen.paths];
    if (paths.length === 0) throw new Error('No temporary folder was seen, so none can be looked for.');
    const found = {
      processes: new Set([...seen.processes, ...descendants(process.pid)].filter(isRunning)).size,
      sockets: paths.filter((path) => bound.includes(path)).length,
      'temporary files and cgroups':
        paths.filter((path) => existsSync(path)).length + readdirSync(temporary).length,
      'claims on workspaces': readdirSync(join(process.env.DESKHAND_HOME, 'claims-1')).length,
    };
    for (const list of Object.values(seen)) list.clear();
    return found;
  }

  const parts = [];
  try {
    for (let part = 0; part < PARTS; part++) {
      const pool = createPool({ most: LANES });
      const all = Array.from({ length: desktops / PARTS }, (_, index) => one(pool, index));
      await Promise.all(all).finally(() => pool.close());
      parts.push({ left: leftOver(), ...(await state()) });
    }
  } finally {
    await site.close();
    rmSync(temporary, { recursive: true });
    if (before === undefined) delete process.env.TMPDIR;
    else process.env.TMPDIR = before;
  }

  const [first, last] = [parts[0], parts.at(-1)];
  const none = (what, ours) =>
    report({ work: `Left over: ${what}`, ours, unit: '', target: 'none', met: ours <= 0 });
  report({ work: `Actions on ${desktops} desktops`, ours: actions, unit: '' });
  for (const what of Object.keys(first.left)) none(what, sum(parts.map(({ left }) => left[what])));
  none('descriptors, since the first fifth', last.descriptors - first.descriptors);
  const memory = (work, name, target, met) =>
    report({
      work,
      ours: last[name],
      peer: 'after the first fifth',
      theirs: first[name],
      unit: 'MB',
      target,
      met,
    });
  memory(
    'Heap and buffers at the end',
    'heap',
    `under ${FLAT.heap} MB more`,
    last.heap - first.heap < FLAT.heap,
  );
  memory(
    "deskhand's process at the end (PSS)",
    'whole',
    `under ${FLAT.whole * 100}% more`,
    last.whole < first.whole * (1 + FLAT.whole),
  );
}
