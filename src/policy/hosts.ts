import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';

export interface HostPattern {
  /** The pattern in its one spelling. */
  text: string;
  /** As `URL` spells it. With `wildcard`, the domain whose subdomains match; empty for every host. */
  host: string;
  wildcard: boolean;
  /** Absent: any port. */
  port?: number;
}

const DEFAULT_PORTS: Readonly<Record<string, number>> = {
  'http:': 80,
  'ws:': 80,
  'https:': 443,
  'wss:': 443,
};

/** Reads `HOST`, `*.DOMAIN` or `*`, each with an optional `:PORT`. Throws UsageError. */
export function parseHostPattern(text: string): HostPattern {
  const [, name = '', digits] = /^(\[[\da-f:.]+\]|[^\s:/\\@?#,%]+)(?::(\d{1,5}))?$/i.exec(text.trim()) ?? [];
  const wildcard = name === '*' || name.startsWith('*.');
  const url = URL.parse(`http://${wildcard ? name.slice(2) : name}`);
  const host = url ? hostOf(url) : '';
  const port = digits === undefined ? undefined : Number(digits);
  const named = name === '*' || /^(?:\[.+\]|[\w-]+(?:\.[\w-]+)*)$/.test(host);
  // An address has no subdomains, so such a pattern would match nothing.
  const empty = wildcard && /^(?:\[|[\d.]+$)/.test(host);
  if (!named || empty || (port !== undefined && (port < 1 || port > 65535))) {
    throw new UsageError(
      `"${oneLine(text)}" is not a host. Write one such as example.com, example.com:8443 or *.example.com, ` +
        'with no scheme or path.',
    );
  }
  const spelled = wildcard ? `*${host && '.'}${host}` : host;
  return { text: port ? `${spelled}:${port}` : spelled, host, wildcard, port };
}

/** `*.example.com` matches subdomains at any depth, and not `example.com` itself. */
export function matchesHost(pattern: HostPattern, address: URL | string): boolean {
  const url = typeof address === 'string' ? URL.parse(address) : address;
  if (!url || !isNetworked(url)) return false;
  if (pattern.port && pattern.port !== (Number(url.port) || DEFAULT_PORTS[url.protocol])) return false;
  if (!pattern.wildcard) return hostOf(url) === pattern.host;
  return pattern.host === '' || hostOf(url).endsWith(`.${pattern.host}`);
}

export function isNetworked(url: URL): boolean {
  return url.protocol in DEFAULT_PORTS;
}

/** The hosts that both patterns match, if there are any. */
export function commonHosts(a: HostPattern, b: HostPattern): HostPattern | undefined {
  if (a.port && b.port && a.port !== b.port) return undefined;
  const narrower = covers(a, b) ? b : covers(b, a) ? a : undefined;
  const port = a.port ?? b.port;
  return narrower && port && !narrower.port ? parseHostPattern(`${narrower.text}:${port}`) : narrower;
}

function covers(wide: HostPattern, narrow: HostPattern): boolean {
  if (wide.host === narrow.host) return wide.wildcard === narrow.wildcard;
  return wide.wildcard && (wide.host === '' || narrow.host.endsWith(`.${wide.host}`));
}

/** `example.com.` is the same host as `example.com`. */
function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, '');
}
