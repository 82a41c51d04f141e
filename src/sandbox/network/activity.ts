import type { ProxyRequest } from './ports.ts';

// Past these ages a request is taken for a long poll, a stream or a download, which no picture waits for.
const PAGE_PATIENCE_MS = 10_000;
const OTHER_PATIENCE_MS = 3_000;

/** Knows whether a request that could change the screen is on its way. */
export class Activity {
  readonly #until = new Map<ProxyRequest, number>();

  begin(request: ProxyRequest): void {
    const { accept = '', 'sec-fetch-dest': destination = '' } = request.headers;
    if (isStream(String(accept)) || ['audio', 'video'].includes(String(destination))) return;
    const patience = accept.includes('text/html') ? PAGE_PATIENCE_MS : OTHER_PATIENCE_MS;
    this.#until.set(request, performance.now() + patience);
  }

  end(request: ProxyRequest): void {
    this.#until.delete(request);
  }

  busy(): boolean {
    const now = performance.now();
    return [...this.#until.values()].some((until) => until > now);
  }
}

export function isStream(mediaType = ''): boolean {
  return /^(text\/event-stream|multipart\/x-mixed-replace|audio\/|video\/)/i.test(mediaType);
}
