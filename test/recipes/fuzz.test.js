import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { UsageError } from '../../src/errors.ts';
import { readRecipe } from '../../src/recipes/file.ts';
import { readRows } from '../../src/recipes/rows.ts';
import { planReplay } from '../../src/replay/plan.ts';
import { folder } from '../support/files.js';

const FILE = fileURLToPath(new URL('../../examples/recipes/web-form/recipe.yaml', import.meta.url));
const { recipe } = readRecipe(FILE);
const RUNS = { numRuns: 200 };

function saved(name, content) {
  const file = join(folder(), name);
  writeFileSync(file, content);
  return file;
}

/** Every outcome is a result, or a UsageError with words. */
const settles = (work) =>
  work.then(
    () => true,
    (error) => {
      if (!(error instanceof UsageError)) throw error;
      return error.message.length > 0;
    },
  );

const pathsIn = (value) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, item]) => [[key], ...pathsIn(item).map((path) => [key, ...path])])
    : [];

test('a recipe with any value in any place is planned, or refused with a reason', async () => {
  const text = readFileSync(FILE, 'utf8');
  const odd = fc.constantFrom(
    '{{',
    '{{nobody}}',
    '*',
    'http://',
    'a\0.png',
    'recipe.yaml/a.png',
    '__proto__',
  );
  const places = fc.constantFrom(...pathsIn(parse(text)), ['steps', '0', 'picture']);
  const planned = (path, value) => {
    const changed = parse(text);
    path.slice(0, -1).reduce((part, key) => part[key], changed)[path.at(-1)] = value;
    const file = saved('recipe.yaml', stringify(changed));
    return settles(planReplay(file, { desktop: { allow: ['127.0.0.1:8040'] } }));
  };
  const examples = ['a\0.png', 'recipe.yaml/a.png'].map((name) => [['steps', '0', 'picture'], name]);
  await fc.assert(fc.asyncProperty(places, fc.oneof(odd, fc.jsonValue()), planned), { ...RUNS, examples });
});

test('a data file of any content is read, or refused with a reason', async () => {
  const marks = [
    ...Array.from(',;\t|"\n\r{}[]:\\\0\ufeff =1é'),
    'customer',
    '"part"',
    'note',
    '__proto__',
    'PK\x03\x04',
  ];
  const soup = fc.array(fc.constantFrom(...marks), { maxLength: 40, size: 'max' }).map((all) => all.join(''));
  const head = fc.constantFrom('', 'customer,part,note\n', '{"customer":"a","part":1,"note":');
  const content = fc.oneof(
    fc.tuple(head, soup).map((parts) => parts.join('')),
    fc.uint8Array(),
  );
  await fc.assert(
    fc.asyncProperty(fc.constantFrom('csv', 'jsonl', 'xlsx'), content, (ending, bytes) =>
      settles(readRows(saved(`rows.${ending}`, bytes), recipe)),
    ),
    RUNS,
  );
});

test('cells come back in their own columns, whatever the separator and the quoting', async () => {
  const cell = fc
    .array(fc.constantFrom(...Array.from('a1,;|"é')), { maxLength: 4 })
    .map((all) => all.join(''));
  const rows = fc.array(fc.tuple(cell, cell), { minLength: 1, maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Array.from(',;\t|')), rows, async (separator, pairs) => {
      const quoted = (text) =>
        text.includes(separator) || text.includes('"') ? `"${text.replaceAll('"', '""')}"` : text;
      const lines = [['other', 'note', 'customer', 'part'], ...pairs.map((pair) => [...pair, 'Acme', '7'])];
      const text = lines.map((cells) => cells.map(quoted).join(separator)).join('\n');
      expect((await readRows(saved('rows.csv', text), recipe)).map(({ values }) => values)).toEqual(
        pairs.map(([, note]) => ({ customer: 'Acme', part: '7', note })),
      );
    }),
    RUNS,
  );
});
