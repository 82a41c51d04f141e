import type { IncomingMessage, ServerResponse } from 'node:http';

const MIB = 1024 * 1024;

/** The warden judges a whole body, so it is held in memory. */
export const BODY_LIMIT = 100 * MIB;
const TOTAL_LIMIT = 256 * MIB;

export class BodyTooLarge extends Error {}

/** Reads request bodies. Each counts against one total until its response ends. */
export function createBodyReader(): (message: IncomingMessage, response: ServerResponse) => Promise<Buffer> {
  let total = 0;
  return async (message, response) => {
    const { 'content-length': stated = '0', 'transfer-encoding': chunked } = message.headers;
    if (stated === '0' && !chunked) return Buffer.alloc(0);
    const tooLarge = `A request's body may hold at most ${BODY_LIMIT / MIB} MiB. Nothing was sent.`;
    if (Number(stated) > BODY_LIMIT) throw new BodyTooLarge(tooLarge);
    const chunks: Buffer[] = [];
    let size = 0;
    response.once('close', () => (total -= size));
    for await (const chunk of message.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if (response.destroyed) throw new Error('The request was given up.');
      size += chunk.length;
      total += chunk.length;
      if (size > BODY_LIMIT) throw new BodyTooLarge(tooLarge);
      if (total > TOTAL_LIMIT)
        throw new BodyTooLarge(
          `Waiting requests may hold at most ${TOTAL_LIMIT / MIB} MiB. Nothing was sent.`,
        );
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  };
}
