// How soon a desktop and the command line are ready, and what an idle desktop costs.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { member, screenshot } from '../test/support/blocks.js';
import { MAIN, startExec } from '../test/support/cli.js';
import { descendants } from '../test/support/processes.js';
import { median, megabytes, nanoseconds, sum, timed } from './support/figures.js';
import { apart, PLAIN_DESKTOP } from './support/plain-desktop.js';
import { pause } from './support/work.js';

const run = promisify(execFile);

async function ourStart() {
  let exec;
  const time = await timed(() => (exec = startExec()).batch(member('cursor_position')));
  await exec.end();
  return time;
}

/** The script times itself, so that the namespaces around it do not count against it. */
async function plainStart() {
  const script = `start=$(date +%s%N); (${PLAIN_DESKTOP}); echo $(($(date +%s%N) - start))`;
  const child = spawn('bwrap', [...apart(join(import.meta.dirname, '..')), 'sh', '-c', script]);
  const [[elapsed]] = await Promise.all([once(child.stdout, 'data'), once(child, 'exit')]);
  return Number(elapsed) / 1e6;
}

export default async function start(report, { quick }) {
  const rounds = quick ? 3 : 20;
  const [ours, theirs] = [[], []];
  for (let round = 0; round < rounds; round++) {
    ours.push(await pause().then(ourStart));
    theirs.push(await pause().then(plainStart));
  }
  const met = median(theirs) / median(ours) >= 2;
  report({
    work: 'From starting `exec` to its first result',
    ours,
    peer: 'shell script',
    theirs,
    unit: 'ms',
    target: '2×',
    met,
  });

  const exec = startExec();
  await exec.batch(screenshot());
  await sleep(2000);
  const desktop = descendants(exec.child.pid);
  const memory = sum(desktop.map(megabytes));
  report({ work: 'Idle desktop (PSS)', ours: memory, unit: 'MB', target: '80 MB', met: memory <= 80 });
  report({ work: "deskhand's own process (PSS)", ours: megabytes(exec.child.pid), unit: 'MB' });
  const used = () => sum([exec.child.pid, ...desktop].map(nanoseconds));
  const before = used();
  const span = await timed(() => sleep(quick ? 2000 : 20_000));
  const percent = (used() - before) / 1e4 / span;
  report({
    work: 'Idle desktop and deskhand',
    ours: percent,
    unit: '% of a core',
    target: 'under 1%',
    met: percent < 1,
  });
  await exec.end();

  // They take turns, so that a busy moment of the machine falls on all of them alike.
  const commands = [
    ['-e', ''],
    [MAIN, '--help'],
    [MAIN, 'runs', 'list'],
  ].map((words) => ({ words, samples: [] }));
  for (let round = 0; round < rounds * 3; round++)
    for (const { words, samples } of commands) samples.push(await timed(() => run(process.execPath, words)));
  const [{ samples: empty }, ...others] = commands;
  for (const {
    words: [, ...args],
    samples,
  } of others) {
    const within = median(samples) <= 2 * median(empty);
    report({
      work: `\`${args.join(' ')}\``,
      ours: samples,
      peer: 'empty Node',
      theirs: empty,
      unit: 'ms',
      target: 'at most twice',
      met: within,
    });
  }
}
