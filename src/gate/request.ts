import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { ProxyRequest } from '../sandbox/network/ports.ts';

// What a request is, and what it is for.

const MOST_UNPACKED = 32 * 2 ** 20;

export function header({ headers }: ProxyRequest, name: string): string {
  return String(headers[name] ?? '');
}

function isSocket({ url }: ProxyRequest): boolean {
  return url.protocol.startsWith('ws');
}

export function sends(request: ProxyRequest): boolean {
  return request.body.length > 0 || isSocket(request) || !['GET', 'HEAD', 'OPTIONS'].includes(request.method);
}

/**
 * `page`: it would replace what a tab shows. `beacon`: nothing waits for its answer. `browser`: the browser's
 * own, or a guess at the next page. `program`: it comes from no browser. `part`: anything else that a page needs.
 */
export function purposeOf(request: ProxyRequest): 'page' | 'beacon' | 'browser' | 'program' | 'part' {
  const destination = header(request, 'sec-fetch-dest');
  if (header(request, 'sec-purpose')) return 'browser';
  // Over plain HTTP a browser does not say what a request is for, and a frame looks like a page.
  if (destination ? destination === 'document' : header(request, 'upgrade-insecure-requests')) return 'page';
  if (header(request, 'sec-fetch-site') === 'none') return 'browser';
  const unanswered =
    header(request, 'sec-fetch-mode') === 'no-cors' ||
    /^(?:text\/ping|application\/(?:csp-report|reports\+json))/.test(header(request, 'content-type'));
  if (unanswered && sends(request)) return 'beacon';
  return destination || header(request, 'user-agent').startsWith('Mozilla/') ? 'part' : 'program';
}

/** The method and the address without its query. */
export function routeOf(request: ProxyRequest): string {
  return `${isSocket(request) ? 'WebSocket' : request.method} ${request.url.origin}${request.url.pathname}`;
}

/** The body as its recipient will read it. Undefined if it cannot be unpacked within bounds. */
export function bodyOf(request: ProxyRequest): Buffer | undefined {
  const encoding = header(request, 'content-encoding').toLowerCase();
  if (request.body.length === 0 || encoding === '' || encoding === 'identity') return request.body;
  try {
    return (encoding === 'br' ? brotliDecompressSync : unzipSync)(request.body, {
      maxOutputLength: MOST_UNPACKED,
    });
  } catch {
    return undefined;
  }
}

/** All that the recipient gets to read. */
export function textOf({ url, headers }: ProxyRequest, body: Buffer): string {
  return [url.href, ...Object.entries(headers).flat(2), body.toString()].join('\n');
}
