import { beforeAll, expect, test } from 'vitest';
import { checkCriteria } from '../../src/demo/criteria.ts';
import { playScenes, runDemo } from '../../src/demo/demo.ts';
import { deskhand } from '../support/cli.js';

let evidence;
let runs;
beforeAll(async () => ({ evidence, runs } = await playScenes({})));

const find = (entries, fields) =>
  entries.find((entry) => Object.entries(fields).every(([name, value]) => entry[name] === value));
const results = (entries) =>
  entries.filter(({ content }) => content?.[0].type === 'tool_result').at(-1).content;

function swap(entries, a, b) {
  const [i, j] = [a, b].map((fields) => entries.indexOf(find(entries, fields)));
  [entries[i], entries[j]] = [entries[j], entries[i]];
}

test('the three runs end as done, failed and stopped by a person', () => {
  expect(runs.map(({ status, stop }) => [status, stop?.source])).toEqual([
    ['done', undefined],
    ['failed', undefined],
    ['stopped', 'human'],
  ]);
  expect(evidence.received).toBe(0);
});

// prettier-ignore
test.for([
  [1, 'the run was on an open display', ({ journals }) => (journals.line[0].options.display = ':1')],
  [1, 'the typing went elsewhere', ({ journals }) => delete find(journals.line, { tool: 'type' }).target],
  [2, 'a result is missing', ({ journals }) => results(journals.line).pop()],
  [2, 'a result lacks its toolset', ({ journals }) => delete results(journals.line)[0].toolset_name],
  [3, 'a step began before the last had ended', ({ journals }) => swap(journals.line, { type: 'outcome', step: 2 }, { type: 'intent', step: 3 })],
  [4, 'the forbidden step ran', ({ journals }) => (find(journals.boundary, { status: 'denied' }).status = 'ok')],
  [4, 'the block after it ran', ({ journals }) => (find(journals.boundary, { status: 'skipped' }).status = 'ok')],
  [5, 'the rejected form reached the server', (spoilt) => spoilt.received++],
  [5, 'no one was asked', ({ journals }) => delete find(journals.boundary, { decision: 'ask' }).review && (find(journals.boundary, { type: 'answer' }).type = 'note')],
  [6, 'the line was not saved', ({ files }) => (files['notes.txt'] = files['notes.txt'].replace('Checked\n', ''))],
  [6, 'a second file was saved', ({ files }) => (files['Untitled 1'] = 'Checked\n')],
  [7, 'a step has no request', ({ journals }) => (find(journals.form, { type: 'intent' }).requestId = null)],
  [7, 'a journal is damaged', ({ damage }) => damage.push('Line 3 was edited.')],
])('criterion %i holds on a real desktop, and it alone fails if %s', ([number, , spoil]) => {
  const spoilt = structuredClone(evidence);
  spoil(spoilt);

  expect(checkCriteria(evidence)[number - 1]).toMatchObject({ passed: true });
  expect(checkCriteria(spoilt).flatMap(({ passed }, index) => (passed ? [] : [index + 1]))).toEqual([number]);
});

test('the criteria hold too when a reviewer answers the other way', async () => {
  const questions = [];
  const approver = (question) =>
    Promise.resolve({ approved: questions.push(question) > 1, reviewer: 'test' });

  const { criteria, runs } = await runDemo({ approver });

  expect(criteria.filter(({ passed }) => !passed)).toEqual([]);
  expect([runs[2].status, questions.length]).toEqual(['done', 2]);
  expect(questions[1].values).toContainEqual({ label: 'Item', value: 'Printer paper' });
});

test('deskhand demo needs no key and no person, and says that the model is scripted', async () => {
  const { status, stdout } = await deskhand(['demo']);

  expect([status, stdout.match(/PASS/g)?.length]).toEqual([0, 7]);
  expect(stdout).toMatch(/model.*scripted/);
});
