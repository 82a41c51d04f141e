import { writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../src/errors.ts';
import { addressOf, pathOfAddress } from '../../src/policy/address.ts';
import { decide } from '../../src/policy/decide.ts';
import { readPolicyFile } from '../../src/policy/file.ts';
import { matchesHost, parseHostPattern } from '../../src/policy/hosts.ts';
import { parseRoute } from '../../src/policy/requests.ts';
import { click, load, open, policyFile } from './support.js';

const spelledWith = (...bits) => fc.string({ unit: fc.constantFrom(...bits), maxLength: 10 });
// prettier-ignore
const addresses = spelledWith(
  'a', 'B', '.', '*', '*.', ':', '80', '0x7f', '[', ']', '::1', '/', '\\', '@', '%', '%2e', 'é', '。', 'xn--', ' ', '\0',
  '\ud800', 'file:', 'http://',
);

/** Undefined for a refusal. Any other error fails the test. */
function attempt(read) {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

test('any host pattern is refused, or has one spelling and matches its own host', () => {
  fc.assert(
    fc.property(addresses, (text) => {
      attempt(() => parseRoute(`POST ${text}/${text}`));
      const pattern = attempt(() => parseHostPattern(text));
      if (!pattern) return;
      expect(parseHostPattern(pattern.text)).toEqual(pattern);
      expect(matchesHost(pattern, `http://${pattern.text.replace('*', 'a')}`)).toBe(true);
    }),
    { examples: [['*.127.0.0.1'], ['*.[::1]']] },
  );
});

test('nothing in the address bar is allowed to reach a host that the policy does not name', async () => {
  const policy = await load();
  fc.assert(
    fc.property(addresses, (opens) => {
      const address = addressOf(opens);
      const { effect } = decide(policy, open, { opens });
      if (address && pathOfAddress(address) === undefined) expect(effect).toBe('deny');
    }),
  );
});

test('any damage to a policy file gives a policy or a message with its name', () => {
  const path = policyFile('');
  const text = `version: 1
allow: [shop.test, '*.cdn.test:443']
readRoutes: [POST shop.test/search]
labels: { pay: [checkout] }
rules:
  - name: a
    effect: deny
    action: [key, open]
    key: ctrl+p
    examples:
      noMatch:
        - { action: open, url: 'https://shop.test/', path: a/b }
        - { action: send, url: 'https://shop.test/' }
`;
  const noise = spelledWith(
    ...'\n :-[]{},&*!|>\'"#%?(\\0a~'.split(''),
    '<<: ',
    '!!set ',
    '!!binary ',
    '__proto__',
    'null',
  );
  const edits = fc.array(fc.tuple(fc.nat(text.length), fc.nat(12), noise), { maxLength: 2 });
  fc.assert(
    fc.property(edits, (changes) => {
      writeFileSync(
        path,
        changes.reduce((now, [at, cut, put]) => now.slice(0, at) + put + now.slice(at + cut), text),
      );
      let outcome;
      try {
        outcome = readPolicyFile(path);
      } catch (error) {
        outcome = error;
      }
      expect(
        outcome instanceof UsageError ? outcome.message.includes(path) : Array.isArray(outcome.rules),
      ).toBe(true);
    }),
  );
});

test.each(['.', '~', './pay/', 'pay//2027', 'other/../pay', '/workspace/./pay'])(
  'a rule on the path %s covers what lies there',
  async (path) => {
    const policy = await load({ policy: policyFile({ rules: [{ name: 'no', effect: 'deny', path }] }) });
    expect(decide(policy, open, { paths: ['/workspace/pay/2027/june.ods'] })).toMatchObject({
      effect: 'deny',
      rule: 'no',
    });
  },
);

test.each(['pay', '/srv/work/pay'])(
  'a rule on the path %s holds on a display that sees the real folder',
  async (path) => {
    const rules = [{ name: 'no', effect: 'deny', path }];
    const policy = await load({ policy: policyFile({ rules }), isolated: false, workspace: '/srv/work' });
    const facts = { control: { role: 'push button', name: 'Open' }, paths: ['/srv/work/pay/june.ods'] };
    expect(decide(policy, click(), facts)).toMatchObject({ effect: 'deny', rule: 'no' });
  },
);
