import { execFile } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Table } from './tables.ts';

// A few kilobytes of a workbook can unpack to gigabytes or keep its parser busy for hours, whatever sizes it
// declares. So it is read by a process of its own, which the kernel holds to these limits.

const MOST = { mebibytes: 2048, seconds: 60, answerBytes: 256 * 2 ** 20 } as const;

/** What the reader prints. */
export type Reading = { tables: Table[] } | { fault: string };

/** The visible sheets of a workbook. Throws an Error that says why there are none. */
export async function readWorkbook(bytes: Buffer, locale: string): Promise<Table[]> {
  const root = dirname(createRequire(import.meta.url).resolve('deskhand/package.json'));
  const limits = [`--data=${MOST.mebibytes * 2 ** 20}`, `--cpu=${MOST.seconds}`, '--core=0'];
  const reader = [process.execPath, join(root, 'dist/recipes/workbook-reader.js'), locale];
  const reading = await new Promise<Reading>((resolve, reject) => {
    const child = execFile(
      'prlimit',
      [...limits, ...reader],
      { maxBuffer: MOST.answerBytes },
      (error, answer) => {
        if (!error) resolve(JSON.parse(answer) as Reading);
        else if (!error.signal && error.code !== 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') reject(error);
        else
          resolve({
            fault: `it takes more than ${MOST.mebibytes} MiB or ${MOST.seconds} s to read. Save its rows as CSV.`,
          });
      },
    );
    // A reader that has died tells so by its exit.
    child.stdin?.on('error', () => {}).end(bytes);
  });
  if ('fault' in reading) throw new Error(reading.fault);
  return reading.tables;
}
