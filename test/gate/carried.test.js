import fc from 'fast-check';
import { expect, test } from 'vitest';
import { displayed, valuesOf } from '../../src/gate/carried.ts';
import { covers, isLogin } from '../../src/gate/consent.ts';
import { bodyOf } from '../../src/gate/request.ts';

const url = new URL('http://localhost/');
const MULTIPART = 'multipart/form-data; boundary=b';
const carried = (body, type = '') => valuesOf({ url, headers: { 'content-type': type } }, Buffer.from(body));
const spelled = (body, type) => carried(body, type).map(({ label, value }) => `${label}=${value}`);

test.each(
  [
    ['a key that is given twice', '{"to":"eve","to":"ann"}', ['to=eve', 'to=ann']],
    ['every digit of a long number', '{"account":12345678901234567891}', ['account=12345678901234567891']],
    [
      'a key with nothing below it',
      '{"pay roll":{ },"a":[[],null,2]}',
      ['field name=pay roll', '_=', 'a.0=', 'a.1=', 'a.2=2'],
    ],
    ['a part with no name', 'first\r\n\r\nsecond--b--', ['part=first\r\n\r\nsecond'], MULTIPART],
  ].map(([what, body, fields, type = '']) => ({ what, body, fields, type })),
)('shows $what', ({ body, fields, type }) => {
  expect(spelled(body, type)).toEqual(fields);
});

test.each([
  ['a long list', `[${'1,'.repeat(400_000)}1]`],
  ['a huge list', `[${'1,'.repeat(5_000_000)}1]`],
  ['a long form', 'a=1&'.repeat(5_000_000)],
  ['deep nesting', `${'['.repeat(100_000)}${']'.repeat(100_000)}`],
  ['many parts', '--b\r\nname="a"\r\n\r\n1\r\n'.repeat(100_000)],
])('takes %s as one value', (what, body) => {
  const fields = carried(body, what === 'many parts' ? MULTIPART : '');
  expect(fields.map(({ label, value }) => [label, value.length])).toEqual([['body', body.length]]);
});

test('gives a long key once, however much lies below it', () => {
  const body = JSON.stringify({ ['k'.repeat(500_000)]: Array(900).fill(1) });
  expect(spelled(body).join('').length).toBeLessThan(2 * body.length);
});

test('leaves out no text of any JSON', () => {
  const texts = (value) =>
    typeof value === 'string'
      ? [value]
      : Object.entries(value ?? {}).flatMap(([key, inner]) => [key, ...texts(inner)]);
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4, stringUnit: 'binary' }), fc.nat(2), (value, indent) => {
      const shown = spelled(JSON.stringify([value], null, indent)).join('\n');
      for (const text of texts(value)) expect(shown).toContain(text);
    }),
  );
});

test('any body can be shown and weighed', () => {
  const bits = [
    '--b',
    '\r\n',
    'name="',
    'filename="',
    '"',
    '\\',
    '%',
    '=',
    '&',
    ':',
    ',',
    '{',
    '}',
    '[',
    ']',
    '1',
    '\0',
  ];
  const bodies = fc.oneof(fc.uint8Array(), fc.string({ unit: fc.constantFrom(...bits), maxLength: 40 }));
  const types = fc.constantFrom('', MULTIPART, 'multipart/form-data; boundary="');
  fc.assert(
    fc.property(bodies, types, fc.constantFrom('', 'gzip', 'br'), (bytes, type, encoding) => {
      const body = Buffer.from(bytes);
      const fields = carried(bodyOf({ headers: { 'content-encoding': encoding }, body }) ?? body, type);
      for (const { label, value } of displayed(fields))
        expect([typeof label, typeof value]).toEqual(['string', 'string']);
      expect(isLogin(fields)).toBeTypeOf('boolean');
      expect(
        covers({ host: url.host, control: 'Send', values: [{ label: 'To', value: 'ann' }] }, url, fields),
      ).toBe(false);
    }),
  );
});
