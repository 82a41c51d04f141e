import { plain } from '../text.ts';
import { diffsOf } from './diffs.ts';
import { csvOf } from './export/csv.ts';
import { htmlOf } from './export/html.ts';
import { findRun } from './layout.ts';
import { entriesIn, outlineOf } from './lines.ts';
import { recordOf } from './read.ts';
import { verifyFolder } from './verify.ts';

export type ExportFormat = 'html' | 'json' | 'csv';

export interface Export {
  runId: string;
  mediaType: string;
  /** Joined, these are the file. Hand them to `Readable.from` or `pipeline`. */
  chunks: Iterable<string>;
}

const EXPORT_FORMAT = 1;

export async function exportRun(name: string, format: ExportFormat): Promise<Export> {
  const folder = findRun(name);
  const outline = outlineOf(folder);
  const entries = entriesIn(folder);
  const run = await recordOf(outline, entries);
  const { runId } = run;
  if (format === 'csv') return { runId, mediaType: 'text/csv; charset=utf-8', chunks: csvOf(run) };
  const evidence = { verification: await verifyFolder(folder), diffs: await diffsOf(runId), entries };
  if (format === 'html')
    return { runId, mediaType: 'text/html; charset=utf-8', chunks: htmlOf({ run, ...evidence }) };
  const json = plain(JSON.stringify({ format: EXPORT_FORMAT, ...run, ...evidence }, null, 2));
  return { runId, mediaType: 'application/json', chunks: [json, '\n'] };
}
