// One long replay of the web-form example: how fast a row is, and whether memory grows with the rows.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startDeskhand } from '../test/support/cli.js';
import { descendants } from '../test/support/processes.js';
import { rowOf, serveOrders } from './replay/site.js';
import { median, megabytes, sum } from './support/figures.js';
import { apart } from './support/plain-desktop.js';

const ROOT = join(import.meta.dirname, '..');
/** Garbage comes and goes, so memory counts as flat within this share. */
const FLAT = 1.25;

export default async function replay(report, { quick }) {
  const [few, many] = quick ? [6, 18] : [200, 2000];
  const span = quick ? 3 : 50;
  const data = join(process.env.DESKHAND_HOME, 'orders.csv');
  const rows = Array.from({ length: many }, (_, index) => Object.values(rowOf(index)).join(','));
  writeFileSync(data, ['customer,part,note', ...rows].join('\n'));

  const memory = new Map([few, many].map((count) => [count, { own: [], desktop: [] }]));
  const site = await serveOrders((count) => {
    const samples = [...memory].find(([last]) => count > last - span && count <= last)?.[1];
    samples?.own.push(megabytes(child.pid));
    samples?.desktop.push(sum(descendants(child.pid).map(megabytes)));
  });
  const recipe = join(ROOT, 'examples/recipes/web-form/recipe.yaml');
  const child = startDeskhand(
    ['replay', recipe, '--data', data, '--open', `${site.url}/`, '--allow-send', site.host],
    { stdio: 'ignore' },
  );
  const [status] = await once(child, 'close');
  await site.close();
  if (status !== 0) throw new Error(`The replay ended with status ${status}, after ${site.count()} rows.`);

  const reference = [process.execPath, join(import.meta.dirname, 'replay/reference.js'), quick ? '2' : '6'];
  const theirs = JSON.parse((await promisify(execFile)('bwrap', [...apart(ROOT), ...reference])).stdout);
  const ours = site.gaps();
  report({
    work: 'A row of a web form: 3 fields, a button and the way back',
    ours,
    peer: 'reference recipe',
    theirs,
    unit: 'ms',
    target: '10×',
    met: median(theirs) >= 10 * median(ours),
  });
  for (const [part, name] of [
    ['own', "deskhand's own process"],
    ['desktop', 'The desktop and its browser'],
  ]) {
    const [early, late] = [few, many].map((count) => memory.get(count)[part]);
    report({
      work: `${name} at row ${many} (PSS)`,
      ours: late,
      peer: `itself at row ${few}`,
      theirs: early,
      unit: 'MB',
      target: 'within 25%',
      met: median(late) <= FLAT * median(early),
    });
  }
}
