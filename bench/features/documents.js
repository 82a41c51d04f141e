// The files that users write: policies, recipes and data. Only the command line takes them all.
import { join } from 'node:path';
import { key, type } from '../../test/support/blocks.js';
import { startExec } from '../../test/support/cli.js';
import { folder } from '../../test/support/files.js';
import { timed } from '../support/figures.js';
import { command } from '../support/surfaces.js';
import { lines } from './inputs.js';

const RECIPE = join(import.meta.dirname, '../../examples/recipes/calc');

const rule = (n) =>
  `  - { name: rule-${n}, effect: deny, path: folder-${n}, examples: { match: [{ action: open, path: folder-${n}/a }] } }`;

async function typed(steps) {
  const exec = startExec(['--workspace', folder({ 'notes.txt': '' }), '--open', 'notes.txt']);
  for (let step = 0; step < steps; step += 2) await exec.batch(type(`Line ${step}`), key('Return'));
  await exec.batch(key('ctrl+s'));
  return /run (\S+),/.exec((await exec.end()).stderr)[1];
}

export async function documents(compare) {
  const onCommandLine = (work, usual, argsOf, expected) =>
    compare(work, usual, {
      async 'Command line'(size) {
        const args = await argsOf(size);
        return timed(() => command(args, { expected }));
      },
    });
  const file = (name, content) => join(folder({ [name]: content }), name);

  await onCommandLine('Check a policy of rules', 100, (size) => [
    'policy',
    'check',
    file('policy.yaml', `version: 1\nrules:\n${lines(size, rule)}`),
  ]);
  const runs = {};
  await onCommandLine('Record a run of steps', 10, async (size) => [
    'record',
    (runs[size] ??= await typed(size)),
    '--out',
    join(folder(), 'recipe.yaml'),
  ]);
  await onCommandLine(
    'Check rows of data, the last one wrong',
    5000,
    (size) => {
      const data = file(
        'parts.csv',
        `part,description,count\n${lines(size, (n) => `${n},Part ${n},${n % 90}`)},,1\n`,
      );
      return [
        'replay',
        join(RECIPE, 'recipe.yaml'),
        '--data',
        data,
        '--workspace',
        join(RECIPE, 'workspace'),
      ];
    },
    2,
  );
}
