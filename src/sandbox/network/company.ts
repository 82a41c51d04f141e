import { readFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { unescape } from 'node:querystring';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { messageOf } from '../../errors.ts';
import { bareHost, canonicalAddress, ranges } from './addresses.ts';

// What a company's network asks of every program: its proxy and its CAs.

export type Environment = Readonly<Record<string, string | undefined>>;

const SYSTEM_STORES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
];

const isLoopback = ranges('127.0.0.0/8', '::1/128');

export const isSecure = (url: URL): boolean => url.protocol === 'https:' || url.protocol === 'wss:';
export const portOf = (url: URL): number => Number(url.port) || (isSecure(url) ? 443 : 80);
export const isLocalName = (host: string): boolean => /(^|\.)localhost\.?$/.test(host);

/** The company's proxy for this address, if it has one. Loopback would mean another machine there. */
export function companyProxy(url: URL, env: Environment): URL | undefined {
  const read = (name: string) => env[name.toLowerCase()] || env[name];
  const name = isSecure(url) ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const setting = read(name)?.trim();
  if (!setting) return undefined;
  const host = bareHost(url);
  if (isLocalName(host) || isLoopback(host)) return undefined;
  const exceptions = (read('NO_PROXY') ?? '').toLowerCase().split(/[\s,]+/);
  if (exceptions.some((entry) => excepts(entry, host, portOf(url)))) return undefined;
  const proxy = URL.parse(setting.includes('://') ? setting : `http://${setting}`);
  // The setting may hold a password, so it is not quoted.
  if (!proxy || !/^https?:$/.test(proxy.protocol)) throw new Error(`${name} is not an http or https address`);
  return proxy;
}

function excepts(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  const [, network = '', bits] = /^(.+)\/(\d+)$/.exec(entry) ?? [];
  if (isIP(network)) return Number(bits) <= (isIP(network) === 4 ? 32 : 128) && ranges(entry)(host);
  const [, name = entry, onlyPort] = isIP(entry) ? [] : (/^(.+):(\d+)$/.exec(entry) ?? []);
  if (onlyPort && Number(onlyPort) !== port) return false;
  if (isIP(host)) return canonicalAddress(name) === canonicalAddress(host);
  return name !== '' && `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

export function proxyCredentials({ username, password }: URL): Record<string, string> {
  if (!username) return {};
  const pair = `${unescape(username)}:${unescape(password)}`;
  return { 'proxy-authorization': `Basic ${Buffer.from(pair).toString('base64')}` };
}

/** The system's CAs, or Node's where it has none, and those that the environment adds. */
export async function loadTrust(env: Environment): Promise<SecureContext> {
  const ca = await Promise.any(SYSTEM_STORES.map((path) => readFile(path, 'utf8'))).then(
    (store) => [store],
    () => [...rootCertificates],
  );
  for (const name of ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE']) {
    const path = env[name];
    if (!path || SYSTEM_STORES.includes(path)) continue;
    try {
      ca.push(await readFile(path, 'utf8'));
    } catch (error) {
      throw new Error(`the file that ${name} names cannot be read (${messageOf(error)})`, { cause: error });
    }
  }
  return createSecureContext({ ca });
}
