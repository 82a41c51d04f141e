// The files that users write: policies, recipes and data.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { record, replay } from '../../dist/surfaces/sdk/index.js';
import { key, type } from '../../test/support/blocks.js';
import { startExec } from '../../test/support/cli.js';
import { folder } from '../../test/support/files.js';
import { timed } from '../support/figures.js';
import { command } from '../support/surfaces.js';
import { eachOf, lines } from './inputs.js';

const EXAMPLE = join(import.meta.dirname, '../../examples/recipes/calc');
const RECIPE = join(EXAMPLE, 'recipe.yaml');

const file = (name, content) => join(folder({ [name]: content }), name);

const rule = (n) =>
  `  - { name: rule-${n}, effect: deny, path: folder-${n}, examples: { match: [{ action: open, path: folder-${n}/a }] } }`;

async function typed(steps) {
  const exec = startExec(['--workspace', folder({ 'notes.txt': '' }), '--open', 'notes.txt']);
  for (let step = 0; step < steps; step += 2) await exec.batch(type(`Line ${step}`), key('Return'));
  await exec.batch(key('ctrl+s'));
  return /run (\S+),/.exec((await exec.end()).stderr)[1];
}

/** Rows that no earlier round has sent, and a workspace to put them in. */
function job(rows, last = '') {
  const workspace = folder();
  cpSync(join(EXAMPLE, 'workspace'), workspace, { recursive: true });
  const parts = lines(rows, (n) => `${workspace.slice(-6)}-${n},Part ${n},${n % 90}`);
  return { workspace, data: file('parts.csv', `part,description,count\n${parts}${last}`) };
}

export async function documents(compare) {
  /** `prepare` makes the input of a size, and is not timed. */
  const given = (prepare, through) =>
    eachOf(through, (work) => async (size) => {
      const input = await prepare(size);
      return timed(() => work(input));
    });
  const replaying = ({ data, workspace }) => ['replay', RECIPE, '--data', data, '--workspace', workspace];
  const runs = {};

  await compare(
    'Check a policy of rules',
    100,
    given((size) => file('policy.yaml', `version: 1\nrules:\n${lines(size, rule)}`), {
      'Command line': (policy) => command(['policy', 'check', policy]),
    }),
  );
  await compare(
    'Record a run of steps',
    10,
    given(async (size) => ({ id: (runs[size] ??= await typed(size)), out: join(folder(), 'recipe.yaml') }), {
      'Command line': ({ id, out }) => command(['record', id, '--out', out]),
      Library: ({ id, out }) => record(id, { out }),
    }),
  );
  await compare(
    'Check rows of data, the last one wrong',
    5000,
    given((size) => job(size, ',Nameless,1\n'), {
      'Command line': async (input) => assert.match(await command(replaying(input), { expected: 2 }), /part/),
      Library: (input) => assert.rejects(replay(RECIPE, input), /part/),
    }),
  );
  await compare(
    'Replay rows into Calc',
    1,
    given(job, {
      'Command line': (input) => command(replaying(input)),
      Library: async (input) =>
        assert((await replay(RECIPE, input)).rows.every(({ status }) => status === 'done')),
    }),
    1,
  );
}
