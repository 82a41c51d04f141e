// Whether memory grows with the rows: 2,000 of them in one process, on two desktops, into a form of one field.
import { join } from 'node:path';
import { serve } from '../test/support/pages.js';
import { descendants } from '../test/support/processes.js';
import { startReplay } from './replay/rows.js';
import { median, megabytes, sum } from './support/figures.js';

/** Garbage comes and goes, so memory counts as flat within this share. */
const FLAT = 1.25;
/** It answers in place, so that a row loads one page and not two. */
const FORM = `<!doctype html><title>Parts</title><form><input name="part" aria-label="Part" autofocus></form><h1></h1>
<script>onsubmit = async (event) => {
  event.preventDefault();
  const answer = await fetch('/orders', { method: 'POST', body: event.target.part.value });
  document.querySelector('h1').textContent = await answer.text();
}</script>`;

export default async function replayMemory(report, { quick }) {
  const [few, many, span] = quick ? [8, 24, 4] : [200, 2000, 50];
  const rows = Array.from({ length: many }, (_, index) => ({ part: String(index).padStart(6, '0') }));
  const memory = new Map([few, many].map((count) => [count, { own: [], desktops: [] }]));
  const parts = [];
  const site = await serve(({ method, body }) => {
    if (method !== 'POST') return FORM;
    const count = parts.push(body);
    const samples = [...memory].find(([last]) => count > last - span && count <= last)?.[1];
    samples?.own.push(megabytes(pid));
    samples?.desktops.push(sum(descendants(pid).map(megabytes)));
    return `Part ${body} saved`;
  });
  const recipe = join(import.meta.dirname, 'replay/one-field.yaml');
  const { pid, ended } = startReplay(recipe, site, rows, '--parallel', '2');
  await ended;
  if (String(parts.toSorted((a, b) => a - b)) !== String(rows.map(({ part }) => part)))
    throw new Error('The rows did not arrive exactly, each once.');

  for (const [part, name] of [
    ['own', "deskhand's own process"],
    ['desktops', 'Two desktops and their browsers'],
  ]) {
    const [early, late] = [few, many].map((count) => memory.get(count)[part]);
    report({
      work: `${name} at row ${many} (PSS)`,
      ours: late,
      peer: `the same at row ${few}`,
      theirs: early,
      unit: 'MB',
      target: 'within 25%',
      met: median(late) <= FLAT * median(early),
    });
  }
}
