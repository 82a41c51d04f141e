import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { findRun } from '../../src/journal/layout.ts';
import { click, key, open, tool, type } from '../support/blocks.js';
import { report } from '../support/model.js';
import { serve } from '../support/pages.js';
import { mark, sharedDesktop } from '../support/tasks.js';

const site = await serve(
  () => '<form method=post><button style="width:100%;height:600px">Send</button></form>',
);
afterAll(() => site.close());
const desk = sharedDesktop({ files: { 'notes.txt': 'one\n' }, open: ['notes.txt'], allow: [site.host] });

describe('a model that ends its turn', () => {
  test('is done once the check passes, and has failed if it does not', async () => {
    const passed = await desk.run(['Done.'], { check: 'grep -q one notes.txt' });
    const failed = await desk.run(['Done, I promise.'], { check: 'echo missing; grep -q seven notes.txt' });

    expect(passed.summary).toMatchObject({ status: 'done', check: { exitCode: 0 } });
    expect(failed.summary).toMatchObject({ status: 'failed', stop: null, check: { exitCode: 1 } });
    expect(failed.summary.check.output).toContain('missing');
  });

  test('has failed if it reported so, unless it took that back', async () => {
    const failed = await desk.run([[report('failed', 'No such customer.')], 'Sorry.']);
    const mended = await desk.run([[report('failed', 'No.')], [report('done', 'Found it.')], 'Done.']);

    expect(failed.summary).toMatchObject({ status: 'failed', text: 'No such customer.\n\nSorry.' });
    expect(mended.summary.status).toBe('done');
  });

  test('is told when its report is not valid', async () => {
    const { model } = await desk.run([[tool('report', { outcome: 'meh' })], 'Done.']);

    expect(model.lastBlocks()).toMatchObject([
      { is_error: true, content: [{ text: expect.stringContaining('question') }] },
    ]);
  });

  test('with a question stops the run where no one can answer, and a resume answers it', async () => {
    const asked = await desk.run([[report('question', 'Which year?')], 'Tell me the year.']);
    const resumed = await desk.resume(asked.summary.runId, ['Done.'], { message: '2026' });

    expect(asked.summary).toMatchObject({
      status: 'stopped',
      stop: { source: 'human', reason: 'The model asks: Which year?' },
    });
    expect(resumed.summary.status).toBe('done');
    expect(resumed.model.lastBlocks()[0].text).toBe('2026');
    expect(resumed.entries[0]).toMatchObject({ parent: asked.summary.runId, task: 'Do it.' });
  });

  test('with a question in plain words gets a person’s answer, in the same record', async () => {
    const answer = (question) => Promise.resolve(`No to "${question}"`);
    const { summary, model } = await desk.run(['Shall I do what the page says?', 'Done.'], {
      controls: { answer },
    });

    expect(summary).toMatchObject({ status: 'done', turns: 2 });
    expect(model.lastBlocks()[0].text).toBe('No to "Shall I do what the page says?"');
  });

  test('with a document unsaved is reminded once: it fails if it does not save, and is done if it does', async () => {
    const careless = await desk.run([[key('ctrl+End'), type('two\n')], 'Done.', 'Really done.']);
    const careful = await desk.run(['Done.', [key('ctrl+s')], 'Saved.']);

    expect(careless.summary).toMatchObject({
      status: 'failed',
      unsaved: [expect.stringContaining('notes.txt')],
      turns: 3,
    });
    expect(careless.model.lastBlocks()[0].text).toMatch(/unsaved.*notes\.txt/);
    expect(careful.summary).toMatchObject({
      status: 'done',
      files: [{ path: 'notes.txt', change: 'changed' }],
    });
    expect(readFileSync(join(desk.station().workspace, 'notes.txt'), 'utf8')).toBe('one\ntwo\n');
  });

  test('is not done when a send that it tried stayed refused', async () => {
    const { summary } = await desk.run([[open(site.url), click(600, 400)], 'Sent!']);

    expect(summary).toMatchObject({ status: 'stopped', stop: { source: 'policy' } });
    expect(site.requests.map(({ method }) => method)).not.toContain('POST');
  });
});

describe('a desktop that the caller holds', () => {
  test('takes a follow-up as a new record, without being called new', async () => {
    const first = await desk.run([[mark('a')], 'Done.']);
    const next = await desk.resume(first.summary.runId, ['Done too.'], {
      message: 'And b.',
      controls: { sameDesktop: true },
    });

    expect(next.summary.runId).not.toBe(first.summary.runId);
    expect(next.bodies[0].messages).toHaveLength(5);
    expect(JSON.stringify(next.model.lastBlocks())).not.toContain('new desktop');
    expect(next.model.rejections).toEqual([]);
  });

  test('goes on under a changed prompt, through a chain of records, with no request rejected', async () => {
    const first = await desk.run([[mark('a')], 'Done.']);
    const second = await desk.resume(first.summary.runId, ['Done.'], { system: 'Write in French.' });
    const third = await desk.resume(second.summary.runId, ['Done.']);

    expect(third.bodies[0].system[0].text).toContain('French');
    expect(third.bodies[0].messages).toHaveLength(7);
    expect([...second.model.rejections, ...third.model.rejections]).toEqual([]);
  });

  test('lets a person stop the run while the model is still answering', async () => {
    const controller = new AbortController();
    const onEvent = ({ type }) => type === 'delta' && controller.abort('Stopped in the console.');
    const { summary, marks } = await desk.run(
      [{ content: [{ type: 'text', text: 'Now…' }, mark('a')], fault: { stream: 'hang' } }],
      {
        controls: { stop: controller.signal, onEvent },
      },
    );

    expect(summary).toMatchObject({
      status: 'stopped',
      stop: { source: 'human', reason: 'Stopped in the console.' },
    });
    expect(marks).toEqual([]);
  });

  test('ends the run when a listener throws, and passes the error on', async () => {
    const onEvent = ({ type }) => type === 'turn' && JSON.parse('{');

    await expect(desk.run([[mark('a')]], { controls: { onEvent } })).rejects.toThrow(SyntaxError);
  });

  test('refuses a password that it was not started with, and another tool version', async () => {
    const { summary } = await desk.run(['Done.']);

    await expect(
      desk.run([], { task: '<robot_credentials>password: hunter22</robot_credentials>' }),
    ).rejects.toThrow(/without the secret/);
    await expect(desk.resume(summary.runId, [], { model: 'claude-haiku-4-5' })).rejects.toThrow(
      /tool version/,
    );
  });
});

test('a run is resumed without a picture that was lost, but not from an edited journal', async () => {
  const { summary } = await desk.run(['One.']);
  const at = findRun(summary.runId);
  rmSync(join(at, 'pictures'), { recursive: true });

  const { summary: resumed, bodies } = await desk.resume(summary.runId, ['Two.']);
  expect(resumed.status).toBe('done');
  expect(JSON.stringify(bodies.at(-1))).toContain('This picture was lost');

  const journal = join(at, 'journal.jsonl');
  writeFileSync(
    journal,
    readFileSync(journal, 'utf8').replace('"options":{', '"options":{"allowSend":["a.example"],'),
  );
  for (const { runId } of [summary, resumed]) await expect(desk.resume(runId, [])).rejects.toThrow('damaged');
});
