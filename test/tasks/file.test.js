import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import sharp from 'sharp';
import { expect, test } from 'vitest';
import { override, readTaskFile } from '../../src/tasks/file.ts';
import { prepareTask } from '../../src/tasks/prepare.ts';
import { taskJsonSchema } from '../../src/tasks/schema.ts';
import { folder } from '../support/files.js';
import { resultOrClearError, runs } from '../support/fuzz.js';

const read = (text) => readTaskFile(join(folder({ 'task.yaml': text }), 'task.yaml'));
const clientOptions = { apiKey: 'unused', baseURL: 'http://127.0.0.1:1' };

test('a task file’s paths start at the file, but for what is opened and for a preset', () => {
  const root = folder({
    'task.yaml':
      'task: Do it.\nworkspace: work\nopen: [a.txt]\npolicy: p.yaml\nsize: 800x600\nexamples: [{image: a.png}]',
  });

  expect(readTaskFile(join(root, 'task.yaml'))).toEqual({
    task: 'Do it.',
    workspace: join(root, 'work'),
    open: ['a.txt'],
    policy: join(root, 'p.yaml'),
    size: { width: 800, height: 600 },
    examples: [{ image: join(root, 'a.png') }],
  });
  expect(read('task: Do it.\npolicy: strict').policy).toBe('strict');
});

test('a byte order mark and CRLF make no difference', () => {
  expect(read('\ufefftask: |\r\n  One.\r\n  Two.\r\nmaxTurns: 3\r\n')).toEqual({
    task: 'One.\nTwo.\n',
    maxTurns: 3,
  });
});

test.for([
  ['task: Do it.\nmaxTurn: 3', /task\.yaml:2: .*maxTurn/],
  ['task: Do it.\n\nmaxCost: lots', /task\.yaml:3: .*maxCost/],
  ['task: Do it.\ntools:\n  - bash\n  - python', /task\.yaml:4: /],
  ['task: Do it.\nsize: big', /task\.yaml:2: .*1280x800/],
  ['open: [a.txt]', /task\.yaml:1: .*task/],
  ['version: 2\ntask: Do it.', /task\.yaml:1: .*version/],
])('the mistake in %j is reported with its line', ([text, message]) => {
  expect(() => read(text)).toThrow(message);
});

test('flags replace a file’s settings, and add to its hosts', () => {
  const file = { maxTurns: 5, model: 'a', allow: ['a.example'], open: ['a.txt'] };

  expect(override(file, { maxTurns: 9, model: undefined, allow: ['b.example'], open: ['b.txt'] })).toEqual({
    maxTurns: 9,
    model: 'a',
    allow: ['a.example', 'b.example'],
    open: ['b.txt'],
  });
});

test('an example is scaled to what the model takes, and one that is no picture is named', async () => {
  const create = { width: 4000, height: 1000, channels: 3, background: 'teal' };
  const root = folder({ 'wide.jpg': await sharp({ create }).jpeg().toBuffer(), 'text.png': 'no picture' });
  const prepare = (name) =>
    prepareTask({ task: 'Do it.', examples: [{ image: join(root, name) }] }, { clientOptions });

  const [, { source }] = (await prepare('wide.jpg')).examples;

  expect(await sharp(Buffer.from(source.data, 'base64')).metadata()).toMatchObject({
    width: 2000,
    height: 500,
  });
  await expect(prepare('text.png')).rejects.toThrow(/example picture .*text\.png/);
});

test('the published schema is the one that files are read with (vitest -u rewrites it)', async () => {
  await expect(`${JSON.stringify(taskJsonSchema(), null, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/task.schema.json',
  );
});

test.for([[['open']], [['report']], [['count', 'count']], [['count stock']]])(
  'custom tools named %j are refused before a desktop starts',
  async ([names]) => {
    const customTools = names.map((name) => ({ name }));

    await expect(prepareTask({ task: 'Do it.' }, { clientOptions, customTools })).rejects.toThrow(names[0]);
  },
);

test('any change to the manual’s task file gives a task or a clear error', async () => {
  const [, sample] = /```yaml\n([^]*?)```/.exec(readFileSync('docs/tasks.md', 'utf8'));
  const pieces = [
    '\n',
    ': ',
    '- ',
    '&a ',
    '*a',
    '<<: ',
    '!!binary ',
    '[',
    '{',
    '"',
    '\0',
    '.inf',
    '__proto__',
    '\nsize: 0x0\n',
  ];
  const edit = fc.tuple(
    fc.noBias(fc.nat(sample.length)),
    fc.nat(8),
    fc.oneof(fc.constantFrom(...pieces), fc.string()),
  );
  const file = join(folder(), 'task.yaml');
  expect(read(sample)).toMatchObject({ maxTurns: 120, policy: 'strict' });

  await fc.assert(
    fc.asyncProperty(fc.array(edit, { maxLength: 4 }), (edits) => {
      writeFileSync(
        file,
        edits.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), sample),
      );
      return resultOrClearError(() => expect(readTaskFile(file).task).toMatch(/\S/));
    }),
    runs(300),
  );
});
