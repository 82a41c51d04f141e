import { lookup } from 'node:dns/promises';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { addressRefusal, bareHost, canonicalAddress, kindOf } from './addresses.ts';
import { companyProxy, isLocalName, type Environment } from './company.ts';
import { recent } from './recent.ts';

export type Resolver = (host: string) => Promise<string[]>;

/** How an allowed request travels. */
export interface Route {
  url: URL;
  /** The checked addresses. A direct connection goes to one of these, with no second look-up. */
  addresses: string[];
  /** The company's proxy. */
  via: URL | undefined;
  /** Whether it may end on this machine or its network. */
  near: boolean;
}

/** The address rule's refusal, as against a failure of the network. */
export class RefusedAddress extends Error {}

const systemResolver: Resolver = async (host) =>
  (await lookup(host, { all: true })).map(({ address }) => address);

export function createRouter(
  env: Environment,
  resolve = systemResolver,
): (url: URL, exact: boolean) => Promise<Route> {
  const survey = async (host: string, find: Resolver) => {
    const addresses = isIP(host) ? [host] : isLocalName(host) ? ['127.0.0.1', '::1'] : await find(host);
    const permitted = (exact: boolean) => addresses.filter((address) => !addressRefusal(address, exact));
    const near = addresses.length === 0 || addresses.some((one) => kindOf(one) !== 'public' || isOwn(one));
    return { first: addresses[0], named: permitted(true), matched: permitted(false), near };
  };
  const limits = { size: 1000, lifetimeMs: 60_000 };
  const direct = recent((host) => survey(host, resolve), limits);
  // Behind a company's proxy, often only that proxy can resolve outside names.
  const proxied = recent((host) => survey(host, (name) => resolve(name).catch(() => [])), limits);

  return async (url, exact) => {
    const via = companyProxy(url, env);
    const { first, named, matched, near } = await (via ? proxied : direct)(bareHost(url));
    const addresses = exact ? named : matched;
    if (first !== undefined && addresses.length === 0) throw new RefusedAddress(addressRefusal(first, exact));
    return { url, addresses, via, near };
  };
}

function isOwn(address: string): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .some((own) => own && canonicalAddress(own.address) === canonicalAddress(address));
}
