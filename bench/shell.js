// A command's round trip. deskhand's includes the sandbox, the policy and a journal entry synced to disk.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { textOf, tool } from '../test/support/blocks.js';
import { startExec } from '../test/support/cli.js';
import { median, timed } from './support/figures.js';

/** The way of Anthropic's reference tool: a lasting bash, whose output is searched for a sentinel every 0.2 s. */
function startPolledShell() {
  const bash = spawn('bash', ['--norc']);
  let output = '';
  bash.stdout.setEncoding('utf8').on('data', (chunk) => (output += chunk));
  return {
    async run(command) {
      output = '';
      bash.stdin.write(`${command}; echo '<<done>>'\n`);
      do await sleep(200);
      while (!output.includes('<<done>>'));
      return output.slice(0, output.indexOf('<<done>>')).trimEnd();
    },
    end: () => bash.stdin.end(),
  };
}

async function roundTrips(count, command, run) {
  const samples = [];
  // The first starts the shell, and is not counted.
  for (let n = 0; n <= count; n++) {
    samples.push(
      await timed(async () => {
        const output = await run(command(n));
        if (output !== String(n)) throw new Error(`${command(n)} gave ${output}`);
      }),
    );
  }
  return samples.slice(1);
}

export default async function (report, { quick }) {
  const exec = startExec(['--tools', 'bash']);
  const polled = startPolledShell();
  const throughExec = async (command) => textOf((await exec.batch(tool('bash', { command })))[0]);
  try {
    for (const [work, command] of [
      ['A shell builtin through `exec`', (n) => `echo ${n}`],
      ['A pipeline of two programs through `exec`', (n) => `seq ${n} | wc -l`],
    ]) {
      const ours = await roundTrips(quick ? 5 : 200, command, throughExec);
      const theirs = await roundTrips(quick ? 2 : 20, command, (text) => polled.run(text));
      const met = median(theirs) >= 10 * median(ours);
      report({
        work,
        ours,
        peer: "the reference's way, polled every 0.2 s",
        theirs,
        unit: 'ms',
        target: '10× as fast',
        met,
      });
    }
  } finally {
    polled.end();
    await exec.end();
  }
}
