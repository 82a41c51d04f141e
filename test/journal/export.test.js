import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportRun } from '../../src/journal/export.ts';
import { folder } from '../support/files.js';
import { DONE, intent, outcome, picture, record } from './support.js';

const exported = async (runId, format) => [...(await exportRun(runId, format)).chunks].join('');

/** A run with `text` wherever a page, a model or a file can put words. */
function runSaying(text) {
  const workspace = folder();
  const stop = { source: 'policy', reason: text };
  const work = (journal) => {
    journal.append({ type: 'message', role: 'assistant', content: [{ type: 'text', text }] });
    const asked = {
      action: text,
      recipient: text,
      expectedChange: text,
      values: [{ label: text, value: text }],
    };
    journal.append({ type: 'question', id: 'q', step: 1, ...asked, screenshot: null });
    journal.append({
      type: 'answer',
      id: 'q',
      approved: false,
      reviewer: text,
      reason: text,
      at: '2026-08-01T10:00:00Z',
    });
    const target = { window: text, control: { role: 'link', name: text } };
    journal.append(intent(1, { tool: text, toolUseId: text, input: { text }, target }));
    journal.append({
      type: 'network',
      step: 1,
      method: 'POST',
      url: text,
      sends: true,
      verdict: 'refused',
      reason: text,
    });
    journal.append(outcome(1, { status: 'denied', text, stop }));
    journal.append({ type: 'note', topic: text, text });
    writeFileSync(join(workspace, text), text);
  };
  const check = { command: text, exitCode: 1, output: text };
  return record({ workspace, task: text }, work, { ...DONE, text, stop, check, unsaved: [text] });
}

test('the report shows markup as text', async () => {
  const html = await exported((await runSaying(`"'><marquee onstart=x>\u202e`)).runId, 'html');
  expect(html).not.toMatch(/<marquee|\u202e/);
  expect(html.split('&#60;marquee').length).toBeGreaterThan(20);
});

test('the report holds each picture once, and marks a click on the screen that it was aimed at', async () => {
  const view = { screen: { width: 2560, height: 1600 }, picture: { width: 1280, height: 800 } };
  let whole;
  const { runId } = await record({ view }, (journal) => {
    whole = journal.store(picture('whole screen'));
    journal.append(intent(1, { tool: 'screenshot' }));
    journal.append(outcome(1, { screenshot: whole }));
    journal.append(intent(2, { tool: 'zoom' }));
    journal.append(outcome(2, { screenshot: journal.store(picture('a corner')) }));
    journal.append(intent(3, { point: { x: 200, y: 400 } }));
    journal.append(outcome(3));
  });

  const html = await exported(runId, 'html');
  expect(html.split(Buffer.from('whole screen').toString('base64'))).toHaveLength(2);
  expect(html).toMatch(new RegExp(`${whole.slice(-20)}"/><circle [^>]*cx="100" cy="200"`));
  expect(html).not.toMatch(/<script|(href|src)="(?!#|data:)/);
});

test('the report of a damaged run says so', async () => {
  const run = await record({}, (journal) => {
    journal.append(intent(1));
    journal.append(outcome(1, { screenshot: journal.store(picture('gone')) }));
  });
  rmSync(join(run.folder, 'pictures'), { recursive: true });
  expect(await exported(run.runId, 'html')).toMatch(/The journal is damaged[^]*is missing or altered/);
});

test.each(['=1+1', '+1', '-1', '@SUM(A1)', ' =1'])('a spreadsheet takes %j as text', async (text) => {
  const [header, row] = (await exported((await runSaying(text)).runId, 'csv')).split('\r\n');
  expect(row.split(',')[header.split(',').indexOf('tool')]).toBe(`'${text}`);
  expect(row).not.toMatch(/(^|,)"? *[=+\-@]/);
});

test('CSV quotes separators, quotes and line breaks', async () => {
  expect(await exported((await runSaying('a,"b"\nc')).runId, 'csv')).toContain(',"a,""b""\nc",');
});

test('JSON gives back the exact text, and holds nothing that a terminal obeys', async () => {
  const text = 'a\u009b31m\u202e\u001b';
  const json = await exported((await runSaying(text)).runId, 'json');
  expect(json.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(JSON.parse(json)).toMatchObject({
    format: 1,
    text,
    verification: { ok: true },
    diffs: [{ path: text }],
  });
});
