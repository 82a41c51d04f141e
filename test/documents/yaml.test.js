import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readDocument } from '../../src/documents/yaml.ts';
import { UsageError } from '../../src/errors.ts';
import { folder } from '../support/files.js';

const schema = z.strictObject({
  name: z.string(),
  items: z.array(z.strictObject({ size: z.number() })).optional(),
  tags: z.union([z.string(), z.array(z.string())]).optional(),
  extra: z.unknown().optional(),
});
const read = (text) => readDocument(join(folder({ 'doc.yaml': text }), 'doc.yaml'), schema);

test.each([
  ['plain YAML', 'name: città\n'],
  ['a BOM and CRLF', '\ufeff# note\r\nname: città\r\n'],
  ['CR alone', '# note\rname: città\r'],
  ['a document marker', '---\nname: città\n...\n'],
  ['JSON indented with tabs', '{\n\t"name": "città"\n}'],
])('reads %s', (_name, text) => {
  expect(read(text)).toEqual({ name: 'città' });
});

test('follows aliases and merges', () => {
  expect(read('name: a\nitems:\n  - &one { size: 1 }\n  - *one\n  - <<: *one\n').items).toEqual(
    Array(3).fill({ size: 1 }),
  );
});

const laughs = Array.from(
  { length: 12 },
  (_, n) => `  - &a${n + 1} [${Array(9).fill(`*a${n}`).join(', ')}]`,
).join('\n');

test.each([
  [
    'an unknown key',
    'name: a\nitems:\n  - size: 1\n    sise: 2\n',
    /doc.yaml:4: items\[0\]: "sise" is not a known key/,
  ],
  ['a wrong type', 'name: a\nitems:\n  - size: 1\n  - size: big\n', /:4: items\[1\].size: expected number/],
  ['a wrong item in a one-or-many', 'name: a\ntags:\n  - a\n  - 5\n', /:4: tags\[1\]: expected string/],
  ['a missing key', 'name: a\nitems:\n  - {}\n', /:3: items\[0\].size is missing/],
  ['several mistakes', 'nam: a\ntags: 5\n', /:1: .*:1: .*:2: /s],
  ['a repeated key', 'name: a\nname: b\n', /:2: "name" is given twice/],
  ['a tab', 'name: a\nitems:\n\t- size: 1\n', /:3: Tabs/],
  ['an unquoted star', 'name: a\ntags: *.example.com\n', /:2: .*put it in quotes/],
  ['a no-break space', 'name:\u00a0a\ntags: b\n', /:1: .*no-break space/],
  ['an unknown tag', 'name: !secret a\n', /:1: .*tag/],
  ['a second document', 'name: a\n---\nname: b\n', /:2: A second document/],
  ['a circular alias', 'name: a\nextra: &x [*x]\n', /:2: .*inside its own anchor/],
  ['aliases that multiply', `name: a\nextra:\n  - &a0 x\n${laughs}`, /alias/],
  ['deep nesting', `name: a\nextra: ${'['.repeat(40)}${']'.repeat(40)}`, /:2: .*32 levels/],
  ['nesting that would exhaust the stack', `extra: ${'['.repeat(200_000)}`, /:1: .*32 levels/],
  ['a deep block list', `extra:\n${'- '.repeat(200_000)}x\nname: a`, /32 levels/],
  ['a large file', `name: ${'a'.repeat(2 ** 20)}`, /1 MiB/],
  ['UTF-16', Buffer.from('\ufeffname: a', 'utf16le'), /Save it as UTF-8/],
  ['an empty file', '# nothing\n', /is empty/],
])('names the cause of %s', (_name, text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(UsageError);
});

test('refuses what is missing or no regular file', () => {
  const root = folder();
  execFileSync('mkfifo', [join(root, 'pipe')]);
  expect(() => readDocument(join(root, 'none'), schema)).toThrow(/no such file/);
  expect(() => readDocument(join(root, 'pipe'), schema)).toThrow(/not a regular file/);
  expect(() => readDocument(root, schema)).toThrow(/not a regular file/);
});
