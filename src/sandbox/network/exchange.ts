import type { IncomingMessage, ServerResponse } from 'node:http';
import { addAbortSignal, pipeline, type Duplex } from 'node:stream';
import { codeOf, messageOf } from '../../errors.ts';
import { Activity, isStream } from './activity.ts';
import { explain } from './block-page.ts';
import { BodyTooLarge, createBodyReader } from './bodies.ts';
import { requestHeaders, responseHeaders, spelledAs } from './headers.ts';
import type { ProxyRequest, Verdict, Warden } from './ports.ts';
import { RefusedAddress } from './route.ts';
import type { Reply, Upstream } from './upstream.ts';

const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused',
  ECONNRESET: 'the connection was closed before an answer came',
  EHOSTUNREACH: 'there is no route to it',
  ENETUNREACH: 'there is no route to it',
  ETIMEDOUT: 'it did not answer',
  ENOTFOUND: 'no such host is known',
  EAI_AGAIN: 'its name could not be looked up',
};

export interface Exchanges {
  /** Takes one parsed request past the warden, and its answer back. The only way to `upstream`. */
  carry(url: URL, message: IncomingMessage, response: ServerResponse): Promise<void>;
  busy(): boolean;
}

export function createExchanges(warden: Warden, upstream: Upstream): Exchanges {
  const activity = new Activity();
  const readBody = createBodyReader();

  async function judge(request: ProxyRequest): Promise<Verdict> {
    try {
      return await warden.judge(request);
    } catch {
      return { allow: false, reason: 'The request could not be checked, so it was not sent.' };
    }
  }

  async function carry(url: URL, message: IncomingMessage, response: ServerResponse): Promise<void> {
    const givenUp = new AbortController();
    response.once('close', () => response.writableFinished || givenUp.abort());
    const describe = (body: Buffer) => ({
      method: message.method!,
      url,
      headers: requestHeaders(message, url, body),
      body,
      signal: givenUp.signal,
    });
    let request = describe(Buffer.alloc(0));
    try {
      const body = url.protocol.startsWith('ws') ? request.body : await readBody(message, response);
      if (body.length > 0) request = describe(body);
      const verdict = await judge(request);
      if (!verdict.allow) return explain(response, 403, verdict.reason, url);
      activity.begin(request);
      const reply = await upstream.send(request, spelledAs(message, request.headers), verdict.exact);
      warden.answered?.(request, reply.response.statusCode ?? 0);
      if (isStream(reply.response.headers['content-type'])) activity.end(request);
      if (reply.socket && verdict.until) addAbortSignal(verdict.until, reply.socket);
      await relay(reply, url, response);
    } catch (error) {
      if (givenUp.signal.aborted) return;
      const [status, reason] = failureOf(error, url);
      if (response.headersSent) response.destroy();
      else explain(response, status, reason, url);
      message.resume();
      warden.failed(request, reason);
    } finally {
      activity.end(request);
    }
  }

  return { carry, busy: () => activity.busy() };
}

function failureOf(error: unknown, url: URL): [status: number, reason: string] {
  if (error instanceof BodyTooLarge) return [413, error.message];
  if (error instanceof RefusedAddress) return [403, `${url.host} is refused: ${error.message}.`];
  return [502, `The request to ${url.host} failed: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}.`];
}

async function relay({ response: answer, socket }: Reply, url: URL, response: ServerResponse) {
  const headers = responseHeaders(answer);
  try {
    // The browser would take this for deskhand's own, and ask the model for a password.
    if (answer.statusCode === 407) throw new Error("the company's proxy wants a valid user and password");
    if (socket) {
      if (!url.protocol.startsWith('ws') || answer.headers.upgrade?.toLowerCase() !== 'websocket')
        throw new Error('the server switched to a protocol that was not asked for');
      response.writeHead(101, [...headers, 'Connection', 'Upgrade', 'Upgrade', 'websocket']).flushHeaders();
      return join(response.socket!, socket);
    }
    response.sendDate = false;
    response.writeHead(answer.statusCode!, answer.statusMessage, headers);
  } catch (error) {
    (socket ?? answer).destroy();
    throw error;
  }
  // A stream's first bytes may be long in coming, and its reader waits for the headers. An empty write sends
  // them byte for byte, where `flushHeaders` would encode them again.
  if (!answer.complete && answer.readableLength === 0) response.write(Buffer.alloc(0));
  await new Promise((resolve, reject) => {
    response.once('close', resolve);
    answer.once('error', reject).pipe(response);
  });
}

function join(client: Duplex, server: Duplex): void {
  pipeline(client, server, client, () => {
    client.destroy();
    server.destroy();
  });
}
