// `npm run bench [-- NAME... --quick]`: runs the benchmarks one after another, and prints a table for each.
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { median, number, percentile } from './support/figures.js';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const all = readdirSync(import.meta.dirname).flatMap((file) => /^(?!main\.)(.+)\.js$/.exec(file)?.[1] ?? []);
const unknown = positionals.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". There are: ${all.join(', ')}.`);
  process.exit(2);
}

function figure(samples, unit) {
  if (samples === undefined) return '';
  const tail = Array.isArray(samples) && samples.length > 1 ? ` (${number(percentile(samples, 95))})` : '';
  return `${number(median(samples))}${tail} ${unit}`;
}

const COMPARISON = ['Work', 'deskhand', 'Compared with', 'Theirs', 'Ratio', 'Target'];
const row = (cells) => console.log(`| ${cells.join(' | ')} |`);

function report({ work, ours, peer = '', theirs, unit, target = '', met }) {
  const ratio = theirs === undefined || !median(ours) ? '' : `${number(median(theirs) / median(ours))}×`;
  const verdict = met === undefined ? '' : met ? ': met' : ': **missed**';
  row([work, figure(ours, unit), peer, figure(theirs, unit), ratio, target + verdict]);
}

// Loading extra certificates would add the same 25 ms to every start of Node, and flatter the ratios.
delete process.env.NODE_EXTRA_CA_CERTS;
const home = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
process.env.DESKHAND_HOME = home;
process.on('exit', () => rmSync(home, { recursive: true, force: true }));

console.log(
  `${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.versions.node}.`,
);
console.log('Figures are medians, with the 95th percentile in brackets. The ratio is theirs over ours.');
for (const name of positionals.length > 0 ? positionals : all) {
  const { default: benchmark, COLUMNS = COMPARISON } = await import(`./${name}.js`);
  console.log(`\n### ${name}\n`);
  row(COLUMNS);
  row(COLUMNS.map(() => '---'));
  await benchmark(report, { quick: values.quick === true, row });
}
