import type { IncomingMessage } from 'node:http';

export type Headers = Record<string, string | string[]>;

/** These describe one connection, and do not travel past it. */
const HOP = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
];

/** These would have the browser try another way out, or post reports that no one asked for. */
const BACKGROUND = ['alt-svc', 'nel', 'report-to', 'reporting-endpoints'];

function without(message: IncomingMessage, names: string[]): (name: string) => boolean {
  const listed = message.headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return (name) => !HOP.includes(name) && !names.includes(name) && !listed.includes(name);
}

/**
 * The headers that the warden sees and the server gets. The host and the length are the proxy's own: a
 * client's could name another site on the same server, or hide a second request in the body.
 */
export function requestHeaders(message: IncomingMessage, url: URL, body: Buffer): Headers {
  const travels = without(message, ['host', 'content-length', 'expect']);
  const stated = body.length > 0 || !['GET', 'HEAD', 'OPTIONS'].includes(message.method ?? '');
  return {
    host: url.host,
    ...(Object.fromEntries(Object.entries(message.headers).filter(([name]) => travels(name))) as Headers),
    ...(stated ? { 'content-length': String(body.length) } : {}),
    ...(url.protocol.startsWith('ws') ? { connection: 'Upgrade', upgrade: 'websocket' } : {}),
  };
}

/** Some servers heed the case of a name, so each goes out as the client wrote it. */
export function spelledAs({ rawHeaders }: IncomingMessage, headers: Headers): Headers {
  const spellings = new Map(
    rawHeaders.filter((_, at) => at % 2 === 0).map((name) => [name.toLowerCase(), name]),
  );
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [spellings.get(name) ?? name, value]),
  );
}

/** Names and values in turn, repeated ones kept apart. */
export function responseHeaders(message: IncomingMessage): string[] {
  const travels = without(message, [...BACKGROUND, 'content-length']);
  const length = message.headers['content-length'];
  return [
    ...message.rawHeaders.filter((_, at, raw) => travels(raw[at - (at % 2)]!.toLowerCase())),
    // It comes last, because once Node has seen it, it decodes the file name in Content-Disposition and throws.
    ...(length ? ['Content-Length', length] : []),
  ];
}
