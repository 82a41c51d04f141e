import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../src/journal/disk.ts';
import { tool } from '../support/blocks.js';

export const bash = (command) => tool('bash', { command });

export const linesOf = (stdout) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A script for many conversations at once. `turnOf` gets the word `job-…` in the task, and the turn from 0. */
export function byTask(turnOf) {
  return ({ body: { messages } }) =>
    turnOf(
      /job-[\w-]+/.exec(JSON.stringify(messages[0]))[0],
      messages.filter(({ role }) => role === 'assistant').length,
    );
}

export function jobFolders() {
  const jobs = join(process.env.DESKHAND_HOME, 'jobs-1');
  return namesIn(jobs).map((name) => join(jobs, name));
}

/** The id of the process that first took a job. */
export const workerOf = (job) => Number(readFileSync(join(job, 'worker-1'), 'utf8').split(' ')[1]);
