import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { listRuns } from '../../src/journal/list.ts';
import { findRun } from '../../src/journal/read.ts';
import { key, type } from '../support/blocks.js';
import { MAIN } from '../support/cli.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';

const execute = promisify(execFile);
const blocksOf = (page, language) =>
  [...readFileSync(`docs/${page}`, 'utf8').matchAll(/^```(\w+)\n([^]*?)^```/gm)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);

test('the commands of the pages on tasks and the journal work as they are written', async () => {
  const home = folder({ 'job/notes.txt': 'one\n' });
  const model = await startModel([
    [key('ctrl+End'), type('Checked\n'), key('ctrl+s')],
    'Added.',
    'Yes.',
    'Yes.',
  ]);
  const env = { ...process.env, ...model.env, HOME: home, NODE: process.execPath, MAIN };
  const shell = async (code) =>
    (await execute('bash', ['-ec', `deskhand() { "$NODE" "$MAIN" "$@"; }\n${code}`], { cwd: home, env }))
      .stdout;
  const [start, goOn] = blocksOf('tasks.md', 'sh');
  const [review, elsewhere] = blocksOf('journal.md', 'sh');

  expect(await shell(start)).toContain('confirmed by the check');
  expect(await shell(review)).toMatch(/\+Checked[^]*sealed[^]*would do this/);
  expect(readFileSync(join(home, 'report.html'), 'utf8')).toContain('The journal is intact.');
  cpSync(findRun('last'), join(home, 'copied-run'), { recursive: true });
  expect(await shell(elsewhere)).toContain('sealed');
  const [{ runId }] = await listRuns();
  await shell(goOn.replace(/\d{8}-\d{6}/, runId));

  expect((await listRuns()).map(({ status, parent }) => [status, parent])).toEqual([
    ['done', runId],
    ['done', runId],
    ['done', null],
  ]);
  expect([readFileSync(join(home, 'job/notes.txt'), 'utf8'), model.rejections]).toEqual([
    'one\nChecked\n',
    [],
  ]);
});

test('the code of the page on the library works as it is written', async () => {
  const cwd = folder({ 'august/invoice.txt': '12.50\n' });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(resolve('.'), join(cwd, 'node_modules/deskhand'));
  writeFileSync(join(cwd, 'shown.mjs'), blocksOf('library.md', 'js')[0]);
  const model = await startModel(['Totalled.']);

  await execute(process.execPath, ['shown.mjs'], { cwd, env: { ...process.env, ...model.env } });

  expect(await listRuns({ workspace: join(cwd, 'august') })).toMatchObject([{ status: 'done' }]);
});
