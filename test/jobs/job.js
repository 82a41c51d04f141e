import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { screenshot } from '../support/blocks.js';
import { reviewedDesk, YES } from '../support/reviewed.js';

/** A desk with the default policy and a reviewer who approves. Any block that fails, fails the test. */
export async function startJob(options, driver) {
  const desk = await reviewedDesk(options, YES, driver);
  const read = (name) => {
    const path = join(desk.workspace, name);
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  };
  return {
    ...desk,
    /** One turn of a model: a batch, and the picture that follows it. */
    turn: (...blocks) => desk.act(...blocks, screenshot()),
    file: (name) => expect.poll(() => read(name)),
    /** Checks that nothing was refused or dropped, and how often a person was asked. */
    async finish({ questions }) {
      const stopped = ({ verdict }) => !['allowed', 'held', 'approved'].includes(verdict);
      expect(desk.traffic().filter(stopped)).toEqual([]);
      expect(await desk.run.gate.refusedSends()).toEqual([]);
      expect(desk.questions.map(({ action }) => action)).toHaveLength(questions);
    },
  };
}
