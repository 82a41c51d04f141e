import type { ServerResponse } from 'node:http';
import { oneLine } from '../../text.ts';

const escaped = (text: string) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** Answers in the server's place: a page for a browser, plain text for anything else. */
export function explain(response: ServerResponse, status: number, reason: string, url?: URL): void {
  const title = status === 502 ? 'This site could not be reached' : 'Blocked by deskhand';
  const lines = [oneLine(reason, 1000), ...(url ? [oneLine(url.origin + url.pathname, 200)] : [])];
  const page = response.req.headers.accept?.includes('text/html');
  const body = page
    ? `<!doctype html><html lang="en"><title>${title}</title>` +
      '<body style="font: 18px/1.5 sans-serif; max-width: 40em; margin: 4em auto; overflow-wrap: anywhere">' +
      `<h1>${title}</h1>${lines.map((line) => `<p>${escaped(line)}</p>`).join('')}`
    : `${[title, ...lines].join('\n')}\n`;
  response.writeHead(status, {
    'content-type': `text/${page ? 'html' : 'plain'}; charset=utf-8`,
    'content-length': Buffer.byteLength(body),
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  });
  response.end(body);
}
