import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { parseAge, parseBytes } from '../../src/journal/amounts.ts';
import { exportRun } from '../../src/journal/export.ts';
import { findRun } from '../../src/journal/layout.ts';
import { pruneRuns } from '../../src/journal/prune.ts';
import { undoRun } from '../../src/journal/undo.ts';
import { verdictOf, verifyRun } from '../../src/journal/verify.ts';
import { list } from '../../src/surfaces/cli/runs/list.ts';
import { show } from '../../src/surfaces/cli/runs/show.ts';
import { prepareResume } from '../../src/tasks/resume.ts';
import { folder } from '../support/files.js';
import { resultOrClearError, runs } from '../support/fuzz.js';
import { intent, outcome, picture, record, turn } from './support.js';

const review = { approved: true, reviewer: 'terminal:root', at: '2026-08-01T10:00:00.000Z' };
const stop = { source: 'policy', reason: 'No.' };

function everyKindOfEntry() {
  const workspace = folder({ 'a.txt': 'a' });
  const ending = {
    status: 'stopped',
    stop,
    text: 'Bye.',
    check: { command: 'true', exitCode: 0, output: 'x' },
    unsaved: ['a'],
  };
  const work = (journal) => {
    writeFileSync(join(workspace, 'a.txt'), 'b');
    const screenshot = journal.store(picture('screen'));
    const values = [{ label: 'To', value: 'x' }];
    const target = { window: 'w', control: { role: 'link', name: 'n' } };
    [
      { type: 'message', role: 'user', content: [{ type: 'text', text: 'Do it.' }] },
      turn(),
      intent(1, { review, target, point: { x: 1, y: 2 } }),
      {
        type: 'question',
        id: 'q',
        step: 1,
        action: 'a',
        recipient: 'r',
        expectedChange: 'e',
        values,
        screenshot,
      },
      { type: 'answer', id: 'q', ...review },
      {
        type: 'network',
        step: 1,
        method: 'POST',
        url: 'http://a/',
        sends: true,
        verdict: 'held',
        rule: null,
      },
      outcome(1, { stop, screenshot }),
      { type: 'note', topic: 'look', text: '', screenshot },
    ].forEach((entry) => journal.append(entry));
  };
  return record({ workspace, task: 'Do it.', options: { loop: { said: [], settings: {} } } }, work, ending);
}

const pathsIn = (value) =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

test('every reader of a journal with any field changed gives a result or a clear error', async () => {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
  const { runId, folder: at } = await everyKindOfEntry();
  const file = join(at, 'journal.jsonl');
  const entries = readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);
  const odd = fc.constantFrom(undefined, null, -1, '', '\0', 'constructor', [null], { toString: 1 });
  const change = fc.tuple(fc.constantFrom(...pathsIn(entries)), fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })));

  await fc.assert(
    fc.asyncProperty(fc.noBias(change), fc.boolean(), async ([path, value], sealed) => {
      const changed = structuredClone(entries);
      path.slice(0, -1).reduce((inner, key) => inner[key], changed)[path.at(-1)] = value;
      const lines = changed.slice(0, sealed ? undefined : -1).map((entry) => `${JSON.stringify(entry)}\n`);
      writeFileSync(file, lines.join(''));

      // These go through all the runs, so one that is damaged must not stop them.
      await list({ search: 'do' });
      await pruneRuns({ olderThanMs: 0, dryRun: true });
      expect(verdictOf(await verifyRun(runId))).toMatch(/\w/);
      await resultOrClearError(() => show(runId, {}));
      await resultOrClearError(() => undoRun(runId, { dryRun: true }));
      await resultOrClearError(() => prepareResume(runId));
      for (const format of ['html', 'json', 'csv'])
        await resultOrClearError(async () => [...(await exportRun(runId, format)).chunks]);
    }),
    runs(300),
  );
});

test('any name of a run, date, age or size gives a result or a clear error', async () => {
  vi.spyOn(console, 'log').mockImplementation(() => {});
  const pieces = [
    '2026-',
    '08-01',
    'T25:',
    '9'.repeat(200),
    '1',
    '.',
    '/',
    '..',
    ' ',
    '\0',
    'd',
    'y',
    'GB',
    'last',
  ];
  const text = fc.array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 3 })), {
    maxLength: 4,
  });

  await fc.assert(
    fc.asyncProperty(text, async (parts) => {
      const given = parts.join('');
      await resultOrClearError(() => expect(findRun(given)).toMatch(/\/runs\/[\da-f-]{24}$/));
      await resultOrClearError(() => list({ since: given }));
      for (const parse of [parseAge, parseBytes])
        await resultOrClearError(() => expect(parse(given, '--flag')).toBeGreaterThanOrEqual(0));
    }),
    runs(500),
  );
});
