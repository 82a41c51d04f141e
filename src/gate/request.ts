import { unescape } from 'node:querystring';
import { brotliDecompressSync, unzipSync } from 'node:zlib';
import type { FormValue } from '../actions/observation.ts';
import type { ProxyRequest } from '../sandbox/network/ports.ts';

// What a request is, and what it carries.

const MOST_UNPACKED = 32 * 2 ** 20;
const MOST_JSON_DEPTH = 16;

const FIELD_NAME = /^[\p{L}\p{N}_.:$@[\]-]{0,100}$/u;

export interface Carried extends FormValue {
  /** An upload. `value` is its name. */
  bytes?: number;
}

function header({ headers }: ProxyRequest, name: string): string {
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

/** The query's values and the body's, field by field where the body has fields. */
export function valuesOf(request: ProxyRequest, body: Buffer): Carried[] {
  const fields = [...pairs(request.url.search), ...fieldsOf(header(request, 'content-type'), body)];
  // A name can carry data as well as a value can. One that no form would use is shown and weighed as data.
  return fields.flatMap((field) =>
    FIELD_NAME.test(field.label)
      ? [field]
      : [
          { label: 'field name', value: field.label },
          { ...field, label: 'its value' },
        ],
  );
}

function fieldsOf(type: string, body: Buffer): Carried[] {
  if (body.length === 0) return [];
  const text = body.toString();
  const boundary = /^multipart\/form-data.*boundary="?([^";]+)/i.exec(type)?.[1];
  if (boundary) return parts(body, boundary);
  // Scripts often send JSON under another type.
  if (/^\s*[[{]/.test(text)) {
    try {
      return leaves(JSON.parse(text), '', 0);
    } catch {
      // It is shown as the text that it is.
    }
  }
  // The type is no guide: curl calls any file a form.
  if (/^[\w.[\]%+*-]+=\S*$/.test(text)) return pairs(text);
  return [
    text.includes('\0')
      ? { label: 'body', value: 'binary data', bytes: body.length }
      : { label: 'body', value: text },
  ];
}

function pairs(query: string): Carried[] {
  return Array.from(new URLSearchParams(query), ([label, value]) => ({ label, value }));
}

function leaves(value: unknown, label: string, depth: number): Carried[] {
  if (typeof value !== 'object' || value === null || depth === MOST_JSON_DEPTH) {
    return [
      { label, value: typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value) },
    ];
  }
  return Object.entries(value).flatMap(([key, inner]) =>
    leaves(inner, label ? `${label}.${key}` : key, depth + 1),
  );
}

function parts(body: Buffer, boundary: string): Carried[] {
  // In latin1 a character is a byte, so a file's size comes out right.
  const decoded = (text: string): string => Buffer.from(text, 'latin1').toString();
  return body
    .toString('latin1')
    .split(`--${boundary}`)
    .filter((part) => !/^(?:--)?\s*$/.test(part))
    .map((part) => {
      const gap = part.indexOf('\r\n\r\n');
      const head = decoded(part.slice(0, Math.max(0, gap)));
      const content = part.slice(gap < 0 ? 0 : gap + 4).replace(/\r\n$/, '');
      const label = /\bname="([^"]*)"/.exec(head)?.[1] ?? 'part';
      const file = /\bfilename="([^"]*)"/.exec(head)?.[1];
      return file === undefined
        ? { label, value: decoded(content) }
        : { label, value: unescape(file), bytes: content.length };
    });
}
