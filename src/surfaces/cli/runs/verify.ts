import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../../errors.ts';
import { publicPem, signingKey } from '../../../journal/keys.ts';
import { findRun } from '../../../journal/layout.ts';
import { verdictOf, verifyFolder } from '../../../journal/verify.ts';
import { oneLine } from '../../../text.ts';
import { EXIT } from '../failure.ts';
import { paint, printJson, WHOLE, word } from './print.ts';

export async function verify(run: string, { key, json }: { key?: string; json?: true }): Promise<void> {
  const result = await verifyFolder(folderOf(run), { key });
  if (!result.ok) process.exitCode = EXIT.failed;
  if (json) return printJson(result);
  console.log(`${oneLine(result.runId)}  ${word(result.state)}\n${oneLine(verdictOf(result), WHOLE)}`);
  if (result.ok) console.log(paint('dim', `Key ${result.key}, last line ${result.lastHash}`));
}

function folderOf(run: string): string {
  if (!run.includes('/') && run !== '.') return findRun(run);
  if (statSync(run, { throwIfNoEntry: false })?.isDirectory()) return resolve(run);
  throw new UsageError(
    `${run} is not a folder. Give a run's id, or the folder that holds its journal.jsonl.`,
  );
}

export function printKey(): void {
  process.stdout.write(publicPem(signingKey()));
}
