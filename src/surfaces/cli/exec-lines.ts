import { addAbortSignal, type Readable } from 'node:stream';
import type { Stop } from '../../actions/action.ts';
import { BATCH_LIMITS, parseBatch } from '../../actions/parse.ts';
import type { ToolUse } from '../../actions/wire.ts';
import { ActionError, messageOf } from '../../errors.ts';
import { endingOf } from '../../runtime/ending.ts';
import type { Workstation } from '../../runtime/ports.ts';
import { plain } from '../../text.ts';
import { EXIT } from './failure.ts';

/** Each line of the input, or undefined for one past the limit, which is never held whole. */
async function* lines(input: Readable): AsyncGenerator<string | undefined> {
  let parts: Buffer[] = [];
  let length = 0;
  const take = (): string | undefined => {
    const line = length > BATCH_LIMITS.bytes ? undefined : new TextDecoder().decode(Buffer.concat(parts));
    [parts, length] = [[], 0];
    return line;
  };
  for await (const data of input as AsyncIterable<Buffer>) {
    for (let start = 0; start < data.length;) {
      const end = data.indexOf('\n', start);
      const part = data.subarray(start, end < 0 ? undefined : end);
      if ((length += part.length) <= BATCH_LIMITS.bytes) parts.push(part);
      if (end < 0) break;
      yield take();
      start = end + 1;
    }
  }
  if (length > 0) yield take();
}

function batchOf(line: string | undefined): ToolUse[] | { error: string } {
  if (line === undefined) return { error: `A line holds at most ${BATCH_LIMITS.bytes / 2 ** 20} MiB.` };
  try {
    return parseBatch(JSON.parse(line));
  } catch (error) {
    return {
      error: error instanceof ActionError ? error.message : `The line is not JSON: ${messageOf(error)}`,
    };
  }
}

/** Answers each line of stdin on stdout, and returns the exit status. */
export async function serveLines(station: Workstation, signal: AbortSignal): Promise<number> {
  const run = await station.begin({ surface: 'exec' });
  console.error(`deskhand: run ${run.journal.runId}, workspace ${plain(station.workspace)}`);
  // A reader that has gone ends the run as Ctrl-C does.
  const ending = new AbortController();
  process.stdout.on('error', () => ending.abort());
  const until = AbortSignal.any([signal, ending.signal]);
  let stop: Stop | undefined;
  try {
    for await (const line of lines(addAbortSignal(until, process.stdin))) {
      if (line?.trim() === '') continue;
      const batch = batchOf(line);
      const answer = Array.isArray(batch) ? await run.gate.batch(batch, { signal: until }) : undefined;
      await new Promise((written) =>
        process.stdout.write(`${JSON.stringify(answer?.results ?? batch)}\n`, written),
      );
      if ((stop = answer?.stop) || until.aborted) break;
    }
  } catch (error) {
    if (!until.aborted) throw error;
  }
  const { status } = await run.end(endingOf(stop, until.aborted));
  if (stop && !until.aborted) console.error(`deskhand: stopped (${stop.source}): ${plain(stop.reason)}`);
  return status === 'running' ? EXIT.failed : EXIT[status];
}
