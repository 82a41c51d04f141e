import fc from 'fast-check';
import { expect, test } from 'vitest';
import { UsageError } from '../../src/errors.ts';
import { loadSecrets } from '../../src/gate/secrets.ts';

const holding = (value) => loadSecrets(['P'], { P: value });
const values = fc
  .string({ unit: 'grapheme', minLength: 6, maxLength: 24 })
  .filter((value) => value.length <= 512 && !/\p{Cc}/u.test(value));

test.each([
  ['as it is', (text) => text],
  ['in an address', encodeURIComponent],
  ['in an address twice over', (text) => encodeURIComponent(encodeURIComponent(text))],
  ['in a form', (text) => new URLSearchParams({ text }).toString()],
  ['in JSON', JSON.stringify],
  [
    'in ASCII JSON',
    (text) => text.replace(/[^\w]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  ],
  ['in HTML', (text) => Array.from(text, (character) => `&#${character.codePointAt(0)};`).join('')],
  ['in hex', (text) => Buffer.from(text).toString('hex').toUpperCase()],
  ['in wrapped base64', (text) => Buffer.from(text).toString('base64').replace(/.{12}/g, '$&\n')],
  ['in base64 for addresses', (text) => Buffer.from(text).toString('base64url')],
])('finds a secret %s, wherever it stands', (_how, encode) => {
  fc.assert(
    fc.property(values, fc.string({ maxLength: 5 }), (value, before) => {
      const secrets = holding(value);
      const redacted = secrets.redact(encode(`${before}${value}!`));
      expect(redacted).toContain('{{secret:P}}');
      expect(secrets.heldBy(redacted.replaceAll('{{secret:P}}', '\0'))).toEqual([]);
    }),
    { numRuns: 40 },
  );
});

test('leaves its own placeholder, and all other text, as it is', () => {
  const secrets = loadSecrets(['PASSWORD'], { PASSWORD: 'password' });
  expect(secrets.redact(secrets.redact('a password, a passport'))).toBe('a {{secret:PASSWORD}}, a passport');
});

test('leaves nothing of two secrets that overlap', () => {
  expect(loadSecrets(['A', 'B'], { A: 'abcdef', B: 'defghi' }).redact('<abcdefghi>')).toBe('<{{secret:A}}>');
});

test('fills in the very characters, without the line break that a file leaves', () => {
  expect(holding("$& $1 '\\\r\n").fill('{{secret:P}}')).toBe("$& $1 '\\");
});

test('takes the longest value allowed', () => {
  const value = Array.from({ length: 512 }, (_, index) => '\\%&/+ é'[(index * index) % 7]).join('');
  expect(holding(value).redact(`<${encodeURIComponent(value)}>`)).toBe('<{{secret:P}}>');
});

test.each([
  [['P=hunter2'], 'NAME@HOST'],
  [['MISSING'], 'environment variable MISSING'],
  [['constructor'], 'has no value'],
  [['P@https://example.com/login'], 'not a host'],
  [['P@a.example', 'P@b.example'], 'twice'],
  [['SHORT'], '4 to 512'],
  [['LINES'], 'line break'],
])('refuses %j, and quotes no value', (specs, message) => {
  const load = () => loadSecrets(specs, { P: 'hunter2', SHORT: 'abc', LINES: 'hunter2\nmore' });
  expect(load).toThrow(UsageError);
  expect(load).toThrow(message);
  expect(load).not.toThrow('hunter2');
});
