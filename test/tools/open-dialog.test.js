import { expect, onTestFinished, test } from 'vitest';
import { open, textOf } from '../support/blocks.js';
import { startExec } from '../support/cli.js';
import { folder } from '../support/files.js';

test("a file that waits behind one of LibreOffice's dialogs gets an error that names the dialog", async () => {
  const names = ['a.csv', 'b.csv', 'c.csv'];
  const exec = startExec(['--workspace', folder(Object.fromEntries(names.map((name) => [name, 'x,y\n'])))]);
  onTestFinished(() => exec.end());

  const results = await exec.batch(...names.map((name) => open(name)));

  expect(textOf(results.find((result) => result.is_error))).toContain('behind the dialog "Text Import');
});
