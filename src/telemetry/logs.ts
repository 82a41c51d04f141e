import { openSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { destination, pino } from 'pino';
import { messageOf, UsageError } from '../errors.ts';
import type { Entry } from '../journal/entries.ts';
import { fieldsOf, isTrouble } from './fields.ts';
import type { Sink } from './ports.ts';

const STDERR = 2;
/** Lines past this much waiting are dropped: a stalled log must not fill the memory. */
const MAX_WAITING_BYTES = 16_000_000;
const FLUSH_MS = 3000;

/** JSON lines. `where` is `stderr`, or a file to append to. */
export function openLog(where: string): Sink {
  const stream = destination({ dest: descriptorOf(where), sync: false, maxLength: MAX_WAITING_BYTES });
  const finished = new Promise<void>((resolve) => {
    stream.once('finish', resolve);
    stream.on('error', (error: Error) => {
      process.emitWarning(`The log ${where} cannot be written: ${error.message}`);
      resolve();
    });
  });
  const logger = pino({ name: 'deskhand', timestamp: false }, stream);
  return {
    follow(start) {
      const report = (entry: Entry): void => {
        const fields = fieldsOf(entry);
        const line = { time: Date.parse(entry.time), runId: start.runId, seq: entry.seq, ...fields };
        if (fields) logger[isTrouble(entry) ? 'warn' : 'info'](line, entry.type);
      };
      report(start);
      return report;
    },
    async close() {
      stream.end();
      await Promise.race([finished, sleep(FLUSH_MS, undefined, { ref: false })]);
    },
  };
}

function descriptorOf(where: string): number {
  if (where === 'stderr') return STDERR;
  // These would otherwise become files with surprising names.
  if (/^(stdout|1|0|true|false|on|off|trace|debug|info|warn|error)$/i.test(where)) {
    throw new UsageError(`DESKHAND_LOG takes "stderr" or a file's path, not "${where}".`);
  }
  try {
    return openSync(where, 'a', 0o600);
  } catch (cause) {
    throw new UsageError(`Cannot open the file that DESKHAND_LOG names: ${messageOf(cause)}`, { cause });
  }
}
