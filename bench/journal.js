import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { showRun } from '../dist/journal/read.js';
import { verifyRun } from '../dist/journal/verify.js';
import { startJournal } from '../dist/journal/write.js';
import { startWorkstation } from '../dist/runtime.js';
import { click, screenshot } from '../test/support/blocks.js';
import { serve } from '../test/support/pages.js';
import { median, timed } from './support/figures.js';

const MAIN = join(import.meta.dirname, '../dist/surfaces/cli/main.cjs');
const SIZE = { width: 1280, height: 800 };
const DONE = { status: 'done', stop: null, text: '' };

const begin = (workspace) =>
  startJournal({
    surface: 'sdk',
    workspace,
    view: { screen: SIZE, picture: SIZE },
    policyVersion: 'bench',
    options: {},
  });

async function samples(count, work) {
  const times = [];
  while (times.length < count) times.push(await timed(work));
  return times;
}

/** The time spent in the journal's own methods, during real clicks on a page of text that each one changes. */
async function shareOfAStep(report, workspace, quick) {
  const text = Array.from({ length: 900 }, () => randomBytes(3).toString('hex')).join(' ');
  const site = await serve(() => `<body onclick="count.textContent++"><h1 id="count">0</h1><p>${text}`);
  const station = await startWorkstation({ workspace, open: [site.url], allow: [site.host] });
  try {
    const { journal, gate } = await station.begin({ surface: 'sdk' });
    let spent = 0;
    let depth = 0;
    for (const name of ['append', 'store', 'commit']) {
      const method = journal[name].bind(journal);
      journal[name] = (argument) => {
        // `commit` calls `append`, which must not count twice.
        if (depth > 0) return method(argument);
        const start = performance.now();
        const stop = () => void (spent += performance.now() - start);
        depth++;
        const result = method(argument);
        depth--;
        if (name === 'commit') return result.then(stop);
        stop();
        return result;
      };
    }
    const [own, shares] = [[], []];
    for (let round = -3; round < (quick ? 10 : 100); round++) {
      spent = 0;
      const whole = await timed(async () => {
        const { statuses } = await gate.batch([click(round % 2 ? 300 : 600, 300), screenshot()]);
        if (statuses.some((status) => status !== 'ok')) throw new Error(`A step was ${statuses.join(', ')}.`);
      });
      if (round < 0) continue;
      own.push(spent);
      shares.push((100 * spent) / (whole - spent));
    }
    report({ work: 'Journal time in a click with its settled picture', ours: own, unit: 'ms' });
    report({
      work: 'What that adds to the rest',
      ours: shares,
      unit: '%',
      target: 'at most 10%',
      met: median(shares) <= 10,
    });
  } finally {
    await station.close();
    await site.close();
  }
}

async function longRuns(report, workspace, quick) {
  const [short, long] = quick ? [100, 1000] : [1000, 10_000];
  const ids = new Map();
  for (const steps of [short, long]) {
    const journal = await begin(workspace);
    for (let step = 1; step <= steps; step++) {
      const call = {
        toolUseId: `toolu_${step}`,
        requestId: null,
        tool: 'left_click',
        input: { coordinate: [1, 2] },
      };
      journal.append({
        type: 'intent',
        step,
        ...call,
        policyVersion: 'bench',
        decision: 'allow',
        rule: 'default',
      });
      const stored = journal.store({ bytes: randomBytes(30_000), mediaType: 'image/png', ...SIZE });
      journal.append({ type: 'outcome', step, status: 'ok', text: 'OK', stop: null, screenshot: stored });
    }
    ids.set(steps, (await journal.end(DONE)).runId);
  }
  for (const [name, read] of Object.entries({ verify: verifyRun, show: showRun })) {
    const few = await samples(5, () => read(ids.get(short)));
    const many = await samples(5, () => read(ids.get(long)));
    const work = (steps) => `\`${name}\`, ${steps.toLocaleString('en')} steps with a 30 kB picture each`;
    report({ work: work(short), ours: few, unit: 'ms' });
    report({
      work: work(long),
      ours: many,
      unit: 'ms',
      target: 'linear: at most 15× the row above',
      met: median(many) <= 15 * median(few),
    });
  }
}

async function manyRuns(report, workspace, quick) {
  const count = quick ? 200 : 10_000;
  const times = await samples(count, async () => (await begin(workspace)).end(DONE));
  const [first, last] = [times.slice(0, 100), times.slice(-100)];
  const runs = `${count.toLocaleString('en')} runs`;
  report({ work: 'Start and seal a run, the first 100 on a workspace', ours: first, unit: 'ms' });
  report({
    work: `The same, the last 100 of ${runs}`,
    ours: last,
    unit: 'ms',
    target: 'at most 2× the row above',
    met: median(last) <= 2 * median(first),
  });
  for (const flags of [[], ['--status', 'failed']]) {
    const ours = await samples(5, () =>
      promisify(execFile)(process.execPath, [MAIN, 'runs', 'list', ...flags]),
    );
    const work = `\`${['runs list', ...flags].join(' ')}\` over ${runs}, from process start`;
    report({ work, ours, unit: 'ms', target: 'under 1 s', met: median(ours) < 1000 });
  }
}

async function largeWorkspace(report, workspace, quick) {
  const [files, fileBytes] = [quick ? 1000 : 20_000, 50_000];
  const pathOf = (n) => join(workspace, `folder-${n % 100}`, `file-${n}`);
  for (let n = 0; n < 100; n++) mkdirSync(join(workspace, `folder-${n}`));
  for (let n = 0; n < files; n++) writeFileSync(pathOf(n), randomBytes(fileBytes));
  // A file that was written within the last tick of the clock is always read again.
  await sleep(50);
  const history = join(process.env.DESKHAND_HOME, 'history');
  const stored = () =>
    readdirSync(history, { recursive: true }).reduce(
      (sum, path) => sum + statSync(join(history, path)).size,
      0,
    );
  const read = () => Number(/rchar: (\d+)/.exec(readFileSync('/proc/self/io', 'utf8'))[1]);
  async function snapshot() {
    let journal;
    const readBefore = read();
    const ms = await timed(async () => {
      journal = await begin(workspace);
      await journal.commit({ type: 'note', topic: 'bench', text: 'The snapshot is durable.' });
    });
    const bytesRead = read() - readBefore;
    await journal.end(DONE);
    return { ms, bytesRead, bytesStored: stored() };
  }

  const first = await snapshot();
  for (let n = 0; n < 10; n++) appendFileSync(pathOf(n), 'changed');
  const second = await snapshot();
  const whole = files * fileBytes;
  const small = (bytes) => ({
    ours: bytes / 1e6,
    unit: 'MB',
    target: 'under 5% of the workspace',
    met: bytes < whole / 20,
  });
  report({
    work: `First snapshot of ${files.toLocaleString('en')} files, ${whole / 1e6} MB`,
    ours: first.ms,
    unit: 'ms',
  });
  report({ work: 'Second snapshot, 10 files changed', ours: second.ms, unit: 'ms' });
  report({ work: 'What it reads, the earlier listing included', ...small(second.bytesRead) });
  report({ work: 'What it stores', ...small(second.bytesStored - first.bytesStored) });
}

export default async function (report, { quick }) {
  const home = process.env.DESKHAND_HOME;
  for (const measure of [shareOfAStep, longRuns, manyRuns, largeWorkspace]) {
    const [state, workspace] = ['state', 'files'].map((name) =>
      mkdtempSync(join(tmpdir(), `deskhand-bench-${name}-`)),
    );
    process.env.DESKHAND_HOME = state;
    try {
      await measure(report, workspace, quick);
    } finally {
      process.env.DESKHAND_HOME = home;
      for (const folder of [state, workspace]) rmSync(folder, { recursive: true, force: true });
    }
  }
}
