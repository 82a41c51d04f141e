// What the observer adds to an action and to a picture, on screens full of text. Each sample of `masks`
// follows a change: a key typed, a scroll that brings a screen of new text, or the focus moved.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseChord } from '../dist/actions/keys.js';
import { createObserver } from '../dist/desktop/accessibility/observer.js';
import { findCardNumbers } from '../dist/policy/sensitive-text.js';
import { startMachine } from '../dist/runtime/machine.js';
import { sheet, text } from '../test/observer/documents.js';
import { median, timed } from './support/figures.js';

const CARD = '4111 1111 1111 1111';
const MIDDLE = { x: 500, y: 400 };
const signal = new AbortController().signal;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const sentence = (n) =>
  `Order ${n} left the warehouse on day ${n % 28} and was paid ${n % 10 ? 'by transfer' : `with ${CARD}`}.`;
const page = (paragraphs) =>
  `<!doctype html><title>Orders</title><input autofocus style="position:fixed;right:0">${times(
    paragraphs,
    (n) => `<div><a href="#${n}">No. ${n}</a> ${sentence(n)} <b>Checked</b> by the desk.</div>`,
  ).join('')}`;

const SCREENS = [
  ['a page of 200 paragraphs', 'short.html', () => page(200)],
  ['a page of 4,000 paragraphs', 'long.html', () => page(4000)],
  ['the editor, 50,000 lines', 'orders.txt', () => times(50_000, sentence).join('\n')],
  ['Writer, 3,000 paragraphs', 'orders.fodt', () => text(times(3000, sentence))],
  [
    'Calc, 3,000 full rows',
    'orders.fods',
    () => sheet(times(3000, (n) => times(15, (c) => (c === 3 && n % 10 === 0 ? CARD : `${n}-${c}`)))),
  ],
];

export default async function (report, { quick }) {
  const rounds = quick ? 4 : 20;
  const workspace = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  for (const [, file, content] of SCREENS) writeFileSync(join(workspace, file), content());
  const machine = await startMachine({ workspace });
  const { desktop, opener } = machine;
  const observer = createObserver(machine.sources);
  const act = async (action) => {
    await desktop.perform(action, signal);
    await desktop.settle('picture', signal);
  };
  const key = (chord) => act({ kind: 'key', chord: parseChord(chord), repeat: 1 });
  const masks = async () => {
    const found = await observer.masks(findCardNumbers, signal, await desktop.frame());
    if (found.length === 0 || found.some(({ unread }) => unread)) throw new Error('The screen was not read.');
  };
  const sample = async (change, work) => {
    const samples = [];
    for (let round = 0; round < rounds; round++) {
      await change(round);
      samples.push(await timed(work));
    }
    return samples;
  };
  const scroll = (round) =>
    act({ kind: 'scroll', direction: round % 8 < 4 ? 'down' : 'up', amount: 6, at: MIDDLE, hold: [] });

  try {
    for (const [screen, file] of SCREENS) {
      await opener.open(opener.classify(file), signal);
      await desktop.settle('picture', signal);
      const figure = (work, ours, limit) =>
        report({
          work: [work, screen].join(': '),
          ours,
          unit: 'ms',
          ...(limit && { target: `under ${limit} ms`, met: median(ours) < limit }),
        });
      const typeKey = () => key('x');
      figure('Masks, first look', await timed(masks));
      figure('Masks after a key', await sample(typeKey, masks), 20);
      figure('Observe the focus', await sample(typeKey, () => observer.observe('focus', signal)), 10);
      figure('Observe a point', await sample(typeKey, () => observer.observe(MIDDLE, signal)), 10);
      figure('Masks after a scroll', await sample(scroll, masks));
      const typing = await timed(async () => {
        await desktop.perform({ kind: 'type', text: 'plain text'.repeat(100) }, signal);
        await desktop.settle('input', signal);
      });
      figure('Type 1,000 characters, observed', typing, 1000);
      // Moving the focus changes a page's styles, after which Chromium describes all of it again.
      figure('Masks after Tab', await sample((round) => key(round % 2 ? 'shift+Tab' : 'Tab'), masks), 20);
      await key('Escape');
    }
  } finally {
    observer.close();
    await machine.close();
    rmSync(workspace, { recursive: true, force: true });
  }
}
