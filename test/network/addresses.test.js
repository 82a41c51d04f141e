import fc from 'fast-check';
import { expect, test } from 'vitest';
import { addressRefusal, kindOf } from '../../src/sandbox/network/addresses.ts';
import { companyProxy } from '../../src/sandbox/network/company.ts';

// Only pure functions are called here. No address in this file is ever contacted.

const list = (text) => text.trim().split(/\s+/);

test.for(
  list('8.8.8.8 172.32.0.1 169.253.255.255 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808'),
)('lets any allowed host have the public address %s', (address) => {
  expect([addressRefusal(address, true), addressRefusal(address, false)]).toEqual([undefined, undefined]);
});

test.for(
  list(`127.0.0.1 127.9.9.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 ::1 [::1]
    0:0:0:0:0:0:0:1 fc00::1 FD12::1 fec0::1 2001::1 ::ffff:10.0.0.1 2002:c0a8:101:: 127.1 2130706433 0x7f.1 0177.0.0.1`),
)('lets only a host named exactly have the private address %s', (address) => {
  expect(addressRefusal(address, true)).toBeUndefined();
  expect(addressRefusal(address, false)).toMatch(/private address.*exact name/);
});

test.for(
  list(`169.254.169.254 169.254.0.1 169.254.169.254. fe80::1 FE80::1%eth0 febf::1 fd00:ec2::254 100.100.100.200
    ::ffff:a9fe:a9fe 64:ff9b::a9fe:a9fe 0.0.0.0 0 :: 224.0.0.1 ff02::1 255.255.255.255 example.com 1.2.3.4.5`),
)('lets no host have the address %s', (address) => {
  expect(addressRefusal(address, true)).toMatch(/never allowed/);
  expect(addressRefusal(address, false)).toMatch(/never allowed/);
});

test('judges an IPv4 address the same however it is spelled or wrapped', () => {
  const byte = fc.nat(255);
  const start = fc.oneof(fc.tuple(byte, byte), fc.constantFrom([169, 254], [127, 0], [192, 168], [10, 0]));
  fc.assert(
    fc.property(start, byte, byte, ([a, b], c, d) => {
      const dotted = [a, b, c, d].join('.');
      const whole = ((a * 256 + b) * 256 + c) * 256 + d;
      const groups = `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
      const spellings = [
        `${whole}`,
        `0x${whole.toString(16)}`,
        [a, b, c, d].map((part) => `0${part.toString(8)}`).join('.'),
        `${a}.${b}.${c * 256 + d}`,
        `::ffff:${dotted}`,
        `[0:0:0:0:0:FFFF:${groups}]`,
        `64:ff9b::${groups}`,
        `2002:${groups}::1`,
      ];
      expect(spellings.map(kindOf)).toEqual(spellings.map(() => kindOf(dotted)));
    }),
  );
});

const PROXIES = { HTTPS_PROXY: 'http://secure.test:8080', HTTP_PROXY: 'plain.test:3128' };

test.for([
  ['https://a.test/', '', 'secure.test:8080'],
  ['wss://a.test/', '', 'secure.test:8080'],
  ['http://a.test/', '', 'plain.test:3128'],
  ['http://localhost:8080/', '', undefined],
  ['http://127.0.0.1/', '', undefined],
  ['http://[::1]/', '', undefined],
  ['https://a.test/', '*', undefined],
  ['https://a.test/', 'b.test, A.TEST', undefined],
  ['https://www.a.test/', '.a.test', undefined],
  ['https://www.a.test/', '*.a.test', undefined],
  ['https://nota.test/', 'a.test', 'secure.test:8080'],
  ['https://a.test/', 'a.test:443', undefined],
  ['https://a.test/', 'a.test:8443', 'secure.test:8080'],
  ['https://10.1.2.3/', '10.0.0.0/8', undefined],
  ['https://11.1.2.3/', '10.0.0.0/8,2.3,10.0.0.0/99', 'secure.test:8080'],
  ['https://[fd00::1]/', 'fd00::1', undefined],
])('sends %s with NO_PROXY=%s through %s', ([url, NO_PROXY, expected]) => {
  expect(companyProxy(new URL(url), { ...PROXIES, NO_PROXY })?.host).toBe(expected);
});

test('names a proxy setting that it cannot use, without its password', () => {
  const use = () => companyProxy(new URL('https://a.test'), { https_proxy: 'socks5://me:hunter2@p.test' });
  expect(use).toThrow(/^HTTPS_PROXY is not an http or https address$/);
});
