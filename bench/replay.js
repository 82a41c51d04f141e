// How fast a row of the web-form example is replayed, beside the same actions through the reference recipe.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startReplay } from './replay/rows.js';
import { rowOf, serveOrders } from './replay/site.js';
import { median } from './support/figures.js';
import { apart } from './support/plain-desktop.js';

const ROOT = join(import.meta.dirname, '..');

export default async function replay(report, { quick }) {
  const site = await serveOrders();
  const rows = Array.from({ length: quick ? 6 : 41 }, (_, index) => rowOf(index));
  await startReplay(join(ROOT, 'examples/recipes/web-form/recipe.yaml'), site, rows).ended;

  const reference = [process.execPath, join(import.meta.dirname, 'replay/reference.js'), quick ? '2' : '5'];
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
}
