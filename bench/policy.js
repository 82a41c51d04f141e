// One decision under a policy of 1,000 rules, of every kind of condition.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { decide, decideRequest } from '../dist/policy/decide.js';
import { loadPolicy } from '../dist/policy/load.js';
import { median } from './support/figures.js';

const RULES = 1000;
const KINDS = [
  (n) => ({ action: 'click', control: `*archive ${n}*` }),
  (n) => ({ host: `*.site${n}.test` }),
  (n) => ({ text: `*account*${n}-closed*` }),
  (n) => ({ application: 'browser', window: `*report ${n}*` }),
  (n) => ({ path: `private/${n}` }),
];

export default async function (report, { quick }) {
  const file = join(process.env.DESKHAND_HOME, 'policy.json');
  const rules = Array.from({ length: RULES }, (_, n) => ({
    name: `rule-${n}`,
    effect: 'deny',
    ...KINDS[n % KINDS.length](n),
  }));
  writeFileSync(file, JSON.stringify({ version: 1, allow: ['shop.test'], rules }));
  const policy = await loadPolicy({ policy: file, isolated: true });

  const page = { application: 'browser', window: 'Your cart - Chromium', url: 'https://shop.test/cart' };
  const click = { kind: 'click', button: 'left', count: 1, hold: [] };
  const letter = { kind: 'type', text: 'Please credit the account as agreed. '.repeat(28).slice(0, 1000) };
  const send = { ...page, control: { role: 'push button', name: 'Send' } };
  const area = { ...page, field: { kind: 'document' } };
  const request = { method: 'GET', url: page.url, sends: false };
  const cases = [
    { work: 'a click on Send', expected: 'ask', run: () => decide(policy, click, send) },
    { work: 'typing 1,000 characters', expected: 'allow', run: () => decide(policy, letter, area) },
    { work: 'a request', expected: 'allow', run: () => decideRequest(policy, request) },
  ];
  for (const { work, expected, run } of cases) {
    const ours = Array.from({ length: quick ? 100 : 5000 }, () => {
      const start = performance.now();
      const { effect } = run();
      if (effect !== expected) throw new Error(`${work} was decided as ${effect}.`);
      return performance.now() - start;
    });
    report({
      work: `Deciding ${work}, 1,000 rules`,
      ours,
      unit: 'ms',
      target: 'under 1 ms',
      met: median(ours) < 1,
    });
  }
}
