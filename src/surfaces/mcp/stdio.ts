import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { BATCH_LIMITS } from '../../actions/parse.ts';
import { plain } from '../../text.ts';
import { mcpServer } from './server.ts';
import type { Session } from './session.ts';
import type { Offer } from './tools.ts';

/** Serves one client until it goes or `signal` fires. */
export function serveOnStdio(offer: Offer, session: Session, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    // The SDK takes the transport's `onclose` for itself.
    class Transport extends StdioServerTransport {
      override close(): Promise<void> {
        return super.close().finally(resolve);
      }
    }
    const connection = serveStdio(() => mcpServer(offer, session), {
      transport: new Transport(process.stdin, process.stdout, { maxBufferSize: BATCH_LIMITS.bytes }),
      onerror: ({ message }) => console.error(`deskhand: ${plain(message)}`),
    });
    if (signal.aborted) void connection.close();
    signal.addEventListener('abort', () => void connection.close());
  });
}
