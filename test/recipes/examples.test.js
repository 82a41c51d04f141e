import { spawn } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { deskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { cellsOf, writeRows } from './support.js';

const example = (path) => fileURLToPath(new URL(`../../examples/recipes/${path}`, import.meta.url));

function workspaceOf(name) {
  const workspace = folder();
  cpSync(example(`${name}/workspace`), workspace, { recursive: true });
  return workspace;
}

async function replay(name, data, ...flags) {
  const { status, stdout, stderr } = await deskhand([
    'replay',
    example(`${name}/recipe.yaml`),
    '--data',
    data,
    ...flags,
  ]);
  expect(status, stderr + stdout).toBe(0);
  return stdout;
}

test('a web form is filled from a spreadsheet, and not again by the same command', async () => {
  const site = spawn(process.execPath, [example('web-form/site.js'), '0']);
  onTestFinished(() => site.kill());
  const lines = [];
  createInterface(site.stdout).on('line', (line) => lines.push(line));
  await expect.poll(() => lines.length).toBe(1);
  const command = [
    'web-form',
    example('web-form/orders.csv'),
    '--open',
    lines[0],
    '--allow-send',
    new URL(lines[0]).host,
  ];

  expect(await replay(...command)).toContain('3 of 3 done.');
  expect(await replay(...command)).toContain('3 of 3 done (3 earlier).');
  expect(lines.slice(1).map((line) => JSON.parse(line))).toEqual([
    { customer: 'Rossi & Figli', part: '00417', note: 'Leave at the gate.\r\nRing twice.' },
    { customer: 'Müller GmbH', part: '12345678901234567890', note: '' },
    { customer: '東京商事', part: '0009', note: '=1+1; not a formula' },
  ]);
});

test('rows are added to a sheet in Calc', async () => {
  const workspace = workspaceOf('calc');
  await replay('calc', example('calc/parts.csv'), '--workspace', workspace);
  expect(cellsOf(join(workspace, 'stock.fods')).slice(1)).toEqual([
    ['00417', 'Hex bolt', '#250'],
    ['12345678901234567890', '=A1 is only text', '#4'],
    ['1/2', 'Washer, flat', '#1200'],
  ]);
});

test('Calc reads nothing into a value that is text', async () => {
  const workspace = workspaceOf('calc');
  const texts = [
    '+39 02 1234',
    '-x',
    '12.50',
    '1e5',
    'TRUE',
    '50%',
    '03/04/2025',
    'Jan 5',
    "'quoted",
    "'007",
    '3 bolts',
    '(5)',
    '$4',
    '12:30',
    'two\nlines',
    '=1\n+1',
    '@home',
    'A-100',
    '{=1}',
    '2025-01-31',
  ];
  const rows = texts.flatMap((part, index) =>
    index % 2 ? [] : [{ part, description: texts[index + 1], count: '1' }],
  );
  await replay('calc', writeRows(rows), '--workspace', workspace);
  expect(
    cellsOf(join(workspace, 'stock.fods'))
      .slice(1)
      .flatMap((cells) => cells.slice(0, 2)),
  ).toEqual(texts);
});

test('several files are edited, two at a time', async () => {
  const workspace = workspaceOf('files');
  await replay('files', example('files/reports.jsonl'), '--workspace', workspace, '--parallel', '2');
  expect(
    ['north', 'south', 'west'].map((name) => readFileSync(join(workspace, `${name}.txt`), 'utf8')),
  ).toEqual([
    'Report for the north depot\nStatus: approved\n',
    'Report for the south depot\nStatus: returned:\n\tpage 2 is missing\n',
    'Report for the west depot\nStatus: approved\n',
  ]);
});

test('a recipe that writes one file refuses --parallel', async () => {
  const flags = ['--data', example('calc/parts.csv'), '--workspace', workspaceOf('calc'), '--parallel', '2'];
  const { status, stderr } = await deskhand(['replay', example('calc/recipe.yaml'), ...flags]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('Every row writes stock.fods')]);
});

test('two rows that write the same file refuse --parallel', async () => {
  const data = writeRows(['north.txt', './north.txt'].map((file) => ({ file, status: 'seen' })));
  const { status, stderr } = await deskhand([
    'replay',
    example('files/recipe.yaml'),
    '--data',
    data,
    '--parallel',
    '2',
  ]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('lines 2 and 3 both write north.txt')]);
});
