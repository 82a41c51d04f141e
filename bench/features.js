// Each feature through each interface that has it, at a usual size and at ten times that.
// A cell is the two medians in milliseconds. The command line's times include starting Node, but for `exec`'s batches.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { actions } from './features/actions.js';
import { documents } from './features/documents.js';
import { records } from './features/records.js';
import { tasks } from './features/tasks.js';
import { median, number } from './support/figures.js';

const INTERFACES = ['Command line', 'Library', 'HTTP', 'MCP', 'Console'];
export const COLUMNS = ['Work', 'Sizes', ...INTERFACES, 'Most growth'];

export default async function (_, { quick, row }) {
  /** `through` has a function for each interface, which does the work at a size and gives the milliseconds. */
  async function compare(work, usual, through, rounds = 3) {
    const sizes = [usual, usual * 10];
    const times = new Map(Object.keys(through).map((name) => [name, [[], []]]));
    for (let round = 0; round < (quick ? 1 : rounds); round++)
      for (const [index, size] of sizes.entries())
        for (const [name, samples] of times) samples[index].push(await through[name](size));
    const medians = (name) => times.get(name)?.map(median) ?? [];
    const growth = Math.max(...[...times.keys()].map(medians).map(([small, large]) => large / small));
    const cells = INTERFACES.map((name) => medians(name).map(number).join(' / '));
    row([work, sizes.map(number).join(' / '), ...cells, `${number(growth)}×`]);
  }

  const scratch = mkdtempSync(join(tmpdir(), 'deskhand-features-'));
  process.env.DESKHAND_TEST_SCRATCH = scratch;
  try {
    for (const features of [actions, tasks, records, documents]) await features(compare);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
