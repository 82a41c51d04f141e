// `npm run test:live [-- MODEL]`: the acceptance task against the real API. It needs a key, and costs money.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { reportFailure } from '../../dist/surfaces/cli/failure.js';
import { describeResult } from '../../dist/surfaces/cli/run-result.js';
import { liveView } from '../../dist/surfaces/cli/run-view.js';
import { resume, run } from '../../dist/surfaces/sdk/index.js';

const workspace = mkdtempSync(join(tmpdir(), 'deskhand-live-'));
const notes = join(workspace, 'notes.txt');
const options = { model: process.argv[2], maxTurns: 20, onEvent: liveView(process.stdout) };

function expectLines(summary, lines) {
  console.log(describeResult(summary, process.stdout));
  assert.equal(summary.status, 'done');
  assert.deepEqual(readFileSync(notes, 'utf8').trimEnd().split('\n'), lines);
  assert.deepEqual(summary.files, [{ path: 'notes.txt', change: 'changed' }]);
}

try {
  writeFileSync(notes, 'Stock count\n');
  const task = "Add the line 'Checked' to the end of notes.txt";
  const first = await run({ ...options, task, workspace, open: ['notes.txt'] });
  expectLines(first, ['Stock count', 'Checked']);
  assert.ok(first.usage.cache_read_input_tokens > 0, 'The prompt cache was never read.');

  // The API must take the history back as the journal rebuilds it, thinking blocks included.
  const second = await resume(first.runId, { ...options, message: "Now add the line 'Signed' too." });
  expectLines(second, ['Stock count', 'Checked', 'Signed']);
  console.log('\nBoth runs left the right bytes in the file.');
} catch (error) {
  reportFailure(error);
} finally {
  rmSync(workspace, { recursive: true });
}
