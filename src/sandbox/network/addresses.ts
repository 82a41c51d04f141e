import { BlockList, isIP } from 'node:net';

/** `private` is whatever the internet does not route: loopback, intranets, reserved ranges. */
export type AddressKind = 'public' | 'private' | 'forbidden';

/** A list of ranges, each written `ADDRESS/BITS`. */
export function ranges(...subnets: string[]): (address: string) => boolean {
  const family = (address: string) => (address.includes(':') ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const subnet of subnets) {
    const [network = '', bits] = subnet.split('/');
    list.addSubnet(network, Number(bits), family(network));
  }
  return (address) => list.check(address, family(address));
}

const isForbidden = ranges(
  // Link-local, where most clouds hand out a machine's credentials, and the places where the others do.
  '169.254.0.0/16',
  'fe80::/10',
  'fd00:ec2::/32',
  'fd20:ce::254/128',
  '100.100.100.200/32',
  '168.63.129.16/32',
  '192.0.0.192/32',
  // No single host: unspecified, multicast, broadcast.
  '0.0.0.0/8',
  '224.0.0.0/3',
  'ff00::/8',
);

const isPrivate = ranges(
  '10.0.0.0/8',
  '100.64.0.0/10',
  '127.0.0.0/8',
  '172.16.0.0/12',
  '192.0.0.0/24',
  '192.0.2.0/24',
  '192.168.0.0/16',
  '198.18.0.0/15',
  '198.51.100.0/24',
  '203.0.113.0/24',
  '2001::/23',
  '2001:db8::/32',
);

const isGlobalIpv6 = ranges('2000::/3');
const endsInIpv4 = ranges('::/96', '::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48');
const isSixToFour = ranges('2002::/16');

/** A URL's host as sockets and certificates spell it: an IPv6 address has no brackets. */
export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

/** The usual spelling of an address, or of the IPv4 address that it carries. Undefined for a name. */
export function canonicalAddress(text: string): string | undefined {
  const bare = text.replace(/^\[|\]$/g, '').replace(/%.*/, '');
  // The URL parser knows the decimal, octal, hexadecimal and shortened spellings.
  const url = URL.parse(`http://${bare.includes(':') ? `[${bare}]` : bare}`);
  const address = url ? bareHost(url) : '';
  if (!isIP(address)) return undefined;
  if (isIP(address) === 4 || address === '::1') return address;
  if (endsInIpv4(address)) return ipv4At(address, 6);
  return isSixToFour(address) ? ipv4At(address, 1) : address;
}

function ipv4At(ipv6: string, group: number): string {
  const [head = [], tail = []] = ipv6.split('::').map((half) => half.split(':').filter(Boolean));
  return [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail]
    .slice(group, group + 2)
    .map((digits) => parseInt(digits, 16))
    .flatMap((value) => [value >> 8, value & 255])
    .join('.');
}

export function kindOf(text: string): AddressKind {
  const address = canonicalAddress(text);
  if (address === undefined || isForbidden(address)) return 'forbidden';
  return isPrivate(address) || (isIP(address) === 6 && !isGlobalIpv6(address)) ? 'private' : 'public';
}

/**
 * Why a host may not be reached at this address, or undefined if it may. Anyone who controls a name under
 * a wildcard can point it at the intranet, so only a host that is named exactly may be private.
 */
export function addressRefusal(address: string, exact: boolean): string | undefined {
  switch (kindOf(address)) {
    case 'public':
      return undefined;
    case 'private':
      return exact
        ? undefined
        : `${address} is a private address, which only a host allowed by its exact name may have`;
    case 'forbidden':
      return `${address} is a link-local or reserved address, which is never allowed`;
  }
}
