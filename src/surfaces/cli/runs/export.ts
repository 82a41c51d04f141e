import { createWriteStream } from 'node:fs';
import { extname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { codeOf, messageOf, UsageError } from '../../../errors.ts';
import { type ExportFormat, exportRun } from '../../../journal/export.ts';
import { plain } from '../../../text.ts';

export async function write(run: string, flags: { format?: ExportFormat; out?: string }): Promise<void> {
  const extension = extname(flags.out ?? '')
    .slice(1)
    .toLowerCase();
  const format = flags.format ?? (extension === 'json' || extension === 'csv' ? extension : 'html');
  const { runId, chunks } = await exportRun(run, format);
  const out = flags.out ?? (process.stdout.isTTY ? `${runId}.${format}` : '-');
  try {
    // A report holds what the run's own folder does, so it starts as private as that.
    await pipeline(chunks, out === '-' ? process.stdout : createWriteStream(out, { mode: 0o600 }));
  } catch (cause) {
    if (codeOf(cause) === 'EPIPE') return;
    throw codeOf(cause) ? new UsageError(`Cannot write the report: ${messageOf(cause)}`, { cause }) : cause;
  }
  if (out !== '-') console.error(`Wrote ${plain(out)}`);
}
