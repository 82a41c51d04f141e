import { writeFileSync } from 'node:fs';
import { EnvironmentError, messageOf } from '../errors.ts';
import { PRIVATE_FILE } from '../journal/disk.ts';
import { cell } from '../journal/export/csv.ts';
import type { Standing } from './ledger.ts';
import type { Values } from './template.ts';

const MOST_LINES = 30;

export interface RowReport extends Standing {
  line: number;
  /** It came to this status in an earlier replay, or in another one. */
  earlier?: boolean;
  values: Values;
}

/** As `--resend` and `--mark-done` take them. */
export function linesOf(rows: readonly { line: number }[]): string {
  const lines = rows.slice(0, MOST_LINES).map(({ line }) => line);
  return lines.join(',') + (rows.length > MOST_LINES ? ',…' : '');
}

/** Writes a CSV file that a spreadsheet opens as text. */
export function writeResults(file: string, rows: readonly RowReport[]): void {
  const names = Object.keys(rows[0]?.values ?? {});
  const table = [
    ['line', 'status', 'runId', 'reason', ...names],
    ...rows.map(({ line, status, runId = '', reason = '', values }) => [
      line,
      status,
      runId,
      reason,
      ...names.map((name) => values[name] ?? ''),
    ]),
  ];
  try {
    writeFileSync(file, `\ufeff${table.map((cells) => `${cells.map(cell).join(',')}\r\n`).join('')}`, {
      mode: PRIVATE_FILE,
    });
  } catch (error) {
    throw new EnvironmentError(`Cannot write the results to ${file}: ${messageOf(error)}`);
  }
}
