import { type EventSourceMessage, EventSourceParserStream } from 'eventsource-parser/stream';
import type { Failure } from '../../../src/surfaces/http/schemas.ts';

const RETRY_MS = { first: 250, most: 4000 };

/** `status` is 0 where no answer came. */
export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export interface Listener<Event> {
  /** Asked at each connection, so that a stream resumes where it broke. */
  lastId?: () => number | undefined;
  onEvent: (event: Event) => void;
  onBreak?: () => void;
}

/** The HTTP API. The token travels in headers alone, so pictures and event streams are fetched too. */
export class Client {
  readonly #token: string;
  readonly #onRefused: () => void;

  constructor(token: string, onRefused: () => void) {
    this.#token = token;
    this.#onRefused = onRefused;
  }

  async get<T>(path: string, signal?: AbortSignal): Promise<T> {
    return (await this.#send(path, { signal })).json();
  }

  async post<T>(path: string, body: object = {}): Promise<T> {
    const headers = { 'content-type': 'application/json' };
    return (await this.#send(path, { method: 'POST', body: JSON.stringify(body) }, headers)).json();
  }

  async delete(path: string): Promise<void> {
    await this.#send(path, { method: 'DELETE' });
  }

  async blob(path: string, signal?: AbortSignal): Promise<Blob> {
    return (await this.#send(path, { signal })).blob();
  }

  socket(path: string): { url: string; wsProtocols: string[] } {
    const url = `${location.origin.replace(/^http/, 'ws')}${path}`;
    return { url, wsProtocols: ['binary', `bearer.${this.#token}`] };
  }

  /** Follows an event stream through every break, until the server says that no more will come. */
  async follow<Event>(path: string, listener: Listener<Event>, signal: AbortSignal): Promise<void> {
    for (let wait = RETRY_MS.first; ; wait = Math.min(wait * 2, RETRY_MS.most)) {
      try {
        const id = listener.lastId?.();
        const response = await this.#send(
          path,
          { signal },
          id === undefined ? {} : { 'last-event-id': `${id}` },
        );
        if (response.status === 204 || !response.body) return;
        for await (const { event, data } of messagesOf(response.body)) {
          if (event === 'error') throw new ApiError(500, (JSON.parse(data) as Failure).error);
          wait = RETRY_MS.first;
          listener.onEvent(JSON.parse(data));
        }
      } catch (error) {
        // A proxy in between answers 502 to 504 for a server that is away.
        if (!(error instanceof ApiError) || (error.status > 0 && error.status < 502)) throw error;
      }
      signal.throwIfAborted();
      listener.onBreak?.();
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }

  async #send(path: string, init: RequestInit, extra: Record<string, string> = {}): Promise<Response> {
    const headers = { ...extra, authorization: `Bearer ${this.#token}` };
    const response = await fetch(path, { ...init, headers }).catch(() => {
      throw new ApiError(0, 'The server did not answer. Check that deskhand is still running.');
    });
    if (response.ok) return response;
    if (response.status === 401) this.#onRefused();
    const failure: Partial<Failure> = await response.json().catch(() => ({}));
    throw new ApiError(response.status, failure.error ?? `The server answered ${response.status}.`);
  }
}

/** Ends quietly where the connection breaks. Safari cannot iterate a stream by itself. */
async function* messagesOf(body: NonNullable<Response['body']>): AsyncGenerator<EventSourceMessage> {
  const reader = body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  for (;;) {
    const message = (await reader.read().catch(() => undefined))?.value;
    if (!message) return;
    yield message;
  }
}

export const runPath = (runId: string): string => `/v1/runs/${encodeURIComponent(runId)}`;
