import { once } from 'node:events';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { failureOf } from './failures.ts';
import type { Exchange } from './route.ts';

/** Proxies close a connection that is silent for long. */
const HEARTBEAT_MS = 15_000;

export function frame(data: unknown, id?: number): string {
  return `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`;
}

/** Sends each piece as fast as the client reads. The signal fires when the client has gone. */
export async function eventStream(
  { env: { outgoing } }: Exchange,
  pieces: (signal: AbortSignal) => AsyncIterable<string>,
): Promise<Response> {
  const gone = new AbortController();
  const { signal } = gone;
  outgoing.once('close', () => gone.abort());
  if (outgoing.closed) return RESPONSE_ALREADY_SENT;
  outgoing.writeHead(200, { 'content-type': 'text/event-stream', 'x-accel-buffering': 'no' }).flushHeaders();
  const heartbeat = setInterval(() => outgoing.write(':\n\n'), HEARTBEAT_MS).unref();
  try {
    for await (const piece of pieces(signal))
      if (!outgoing.write(piece)) await once(outgoing, 'drain', { signal });
  } catch (error) {
    if (!signal.aborted) outgoing.write(`event: error\n${frame({ error: failureOf(error).error })}`);
  } finally {
    clearInterval(heartbeat);
    outgoing.end();
  }
  return RESPONSE_ALREADY_SENT;
}
