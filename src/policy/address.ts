import { unescape } from 'node:querystring';

/** Where a browser would go for this text in its address bar. Undefined for words that it would search for. */
export function addressOf(typed: string): URL | undefined {
  const text = typed
    .replace(/[\t\n\r]/g, '')
    .replace(/^[\p{Cc}\s]+/u, '')
    .trimEnd();
  if (text.startsWith('/')) return URL.parse(`file://${text.replace(/^\/+/, '/')}`) ?? undefined;
  const hasPort = /^[^\s:/]+:\d+(?:[/?#]|$)/.test(text) && !/^(?:javascript|data):/i.test(text);
  if (!hasPort && /^[a-z][a-z\d+.-]*:/i.test(text)) return URL.parse(text) ?? undefined;
  const url = URL.parse(`http://${text}`);
  return url && (hasPort || /[.:]|^localhost$/.test(url.hostname)) ? url : undefined;
}

/** The path that a `file:` address names. */
export function pathOfAddress(url: URL): string | undefined {
  return url.protocol === 'file:' ? unescape(url.pathname) : undefined;
}
