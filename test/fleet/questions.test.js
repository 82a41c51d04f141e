import { mkdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Job } from '../../src/fleet/temporal/job.ts';
import { Questions } from '../../src/fleet/temporal/questions.ts';

test('an answer that cannot be written is told to the submitter', async () => {
  const { job, remove } = Job.create({});
  onTestFinished(remove);
  job.write('question-1', { id: '1' });
  mkdirSync(job.path('answer-1'));
  const told = new Promise((resolve) => new Questions(job, async () => ({}), resolve).look());
  expect((await told).code).toBe('EISDIR');
});
