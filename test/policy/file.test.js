import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { readPolicyFile } from '../../src/policy/file.ts';
import { policySchema } from '../../src/policy/schema.ts';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { load, policyFile } from './support.js';

const rule = (lines) => `version: 1\nrules:\n  - name: a\n${lines.map((line) => `    ${line}\n`).join('')}`;

test.each([
  ['extends: default\n', /:1: version is missing/],
  ['version: 2\n', /:1: version: expected 1/],
  ['version: 1\nextends: open\n', /:2: extends: .*"view-only"/],
  ['version: 1\nrule: []\n', /:2: "rule" is not a known key/],
  ['version: 1\nallow:\n  - a.test\n  - https://b.test/\n', /:4: allow\[1\]: .* is not a host/],
  ['version: 1\nreadRoutes: [POST https://a.test/x]\n', /:2: .* is not a route/],
  ['version: 1\nlabels:\n  buy: [a]\n', /:3: labels.*buy/],
  [rule(['action: click']), /:3: rules\[0\].effect is missing/],
  [rule(['effect: deny', 'aplication: calc']), /:5: rules\[0\]: "aplication" is not a known key/],
  [rule(['effect: deny', 'action: left_click']), /:5: rules\[0\].action: .*"click"/],
  [rule(['effect: deny', 'action: [type, clik]']), /:5: rules\[0\].action\[1\]: .*"click"/],
  [rule(['effect: allow', 'action: click', 'window:']), /:6: rules\[0\].window: expected string/],
  [rule(['effect: deny', 'key: ctrl+nosuchkey']), /:5: .*"nosuchkey" is not a key/],
  [rule(['effect: deny', 'host: a.test/x']), /:5: .* is not a host/],
  [rule(['effect: allow']), /:3: .*no condition/],
  [rule(['effect: allow', 'action: read']), /:5: .*under "allow"/],
  [rule(['effect: deny', 'action: send', 'path: /pay']), /:6: .*a request has no path/],
  [
    `${rule(['effect: ask', 'action: key'])}  - { name: a, effect: ask, action: type }\n`,
    /:6: .*already named/,
  ],
  [
    rule(['effect: deny', 'text: rm', 'examples:', '  match:', '    - { action: bash, text: rm -r }']),
    /:8: .*does not match/,
  ],
  [
    rule(['effect: deny', 'action: key', 'examples:', '  noMatch:', '    - { action: key }']),
    /:8: .*should not/,
  ],
  [
    rule(['effect: allow', 'action: bash', 'examples:', '  match:', '    - { action: bash, expect: allow }']),
    /:8: .*"tools" decides deny/,
  ],
])('a mistake is an error with its line: %j', async (text, message) => {
  await expect(load({ policy: policyFile(text) })).rejects.toThrow(message);
});

test('a mistyped preset is an error that lists them', async () => {
  await expect(load({ policy: 'strikt' })).rejects.toThrow(/default, strict, view-only/);
});

test('the version follows what is in force, and not how it is written', async () => {
  const version = async (options) => (await load(options)).version;
  expect(await version({ policy: policyFile('# note\nversion: 1\nallow: [SHOP.test]\n'), allow: [] })).toBe(
    await version(),
  );
  const changes = [
    {},
    { policy: 'strict' },
    { allow: [] },
    { tools: ['bash'] },
    { ceiling: 'default' },
    { isolated: false },
  ];
  changes.push(
    { policy: policyFile(rule(['effect: deny', 'text: a'])) },
    { policy: policyFile(rule(['effect: deny', 'text: b'])) },
  );
  expect(new Set(await Promise.all(changes.map(version))).size).toBe(changes.length);
});

test('the published JSON Schema is current (vitest --update writes it)', async () => {
  const schema = z.toJSONSchema(policySchema, { target: 'draft-7', io: 'input' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/policy.schema.json',
  );
});

test('every policy in the manual passes its own examples', () => {
  const manual = readFileSync(new URL('../../docs/policy.md', import.meta.url), 'utf8');
  const policies = [...manual.matchAll(/```yaml\n(.*?)```/gs)];
  expect(policies.length).toBeGreaterThan(4);
  for (const [, text] of policies) expect(readPolicyFile(policyFile(text)).examples).toBeGreaterThan(0);
});

describe('the command', () => {
  test('init writes the default policy, whose comments are valid settings, and overwrites nothing', async () => {
    const path = join(folder(), 'policy.yaml');
    expect((await deskhand(['policy', 'init', path])).status).toBe(0);
    expect((await load({ policy: path })).version).toBe((await load()).version);

    writeFileSync(path, readFileSync(path, 'utf8').replace(/^ {2}# /gm, '  '));
    expect(await deskhand(['policy', 'init', path])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('already exists'),
    });
    expect(await deskhand(['policy', 'check', path])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('1 rule, and 2 examples passed'),
    });
  });

  test('check exits with 2 and the line of a mistake', async () => {
    const path = policyFile(rule(['effect: alow', 'action: click']));
    expect(await deskhand(['policy', 'check', path])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${path}:4:`),
    });
  });
});
