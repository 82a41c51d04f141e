import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { companyCa, startSite } from '../support/sites.js';
import { startClient } from './client.js';

const CREDENTIALS = `Basic ${btoa('ada:p@ss')}`;

/** A company's proxy that wants a password, and takes every tunnel to `site`. */
async function startCompanyProxy(site, user = 'ada:p%40ss') {
  const seen = [];
  const admits = ({ method, url, headers }) => {
    seen.push(`${method} ${url}`);
    return headers['proxy-authorization'] === CREDENTIALS;
  };
  const server = createServer((request, response) => response.writeHead(admits(request) ? 200 : 407).end());
  server.on('connect', (request, socket) => {
    if (!admits(request)) return void socket.end('HTTP/1.1 407 No\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(site.port, '127.0.0.1'), socket, () => {});
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const address = `http://${user}@127.0.0.1:${server.address().port}`;
  return { seen, env: { HTTP_PROXY: address, HTTPS_PROXY: address } };
}

test("goes through the company's proxy to names that only it can resolve", async () => {
  const ca = await companyCa();
  const shop = await startSite({}, { ca, name: 'shop.test' });
  const company = await startCompanyProxy(shop);
  const { fetch, webSocket } = await startClient({ env: { ...company.env, NODE_EXTRA_CA_CERTS: ca.file } });
  expect((await fetch('http://shop.test/plain')).status).toBe(200);
  expect((await fetch('https://shop.test/secure')).status).toBe(200);
  await webSocket('wss://shop.test/chat');
  expect(company.seen).toEqual([
    'GET http://shop.test/plain',
    'CONNECT shop.test:443',
    'CONNECT shop.test:443',
  ]);
  expect(shop.requests.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual([
    ['/secure', undefined],
    ['/chat', undefined],
  ]);
});

test("verifies the site's certificate behind the company's proxy", async () => {
  const shop = await startSite({}, { ca: await companyCa(), name: 'shop.test' });
  const { fetch } = await startClient(await startCompanyProxy(shop));
  expect((await fetch('https://shop.test/')).text).toMatch(/not trusted/);
  expect(shop.requests).toEqual([]);
});

test('goes straight to the hosts in NO_PROXY', async () => {
  const wiki = await startSite({}, { name: 'wiki.corp.test' });
  const company = await startCompanyProxy(wiki);
  const env = { ...company.env, no_proxy: '.corp.test' };
  await (await startClient({ env, names: { 'wiki.corp.test': ['127.0.0.1'] } })).fetch(wiki.url);
  expect([company.seen, wiki.requests.length]).toEqual([[], 1]);
});

test("says that the company's proxy refused the password, without showing it", async () => {
  const { fetch, failures } = await startClient(await startCompanyProxy(undefined, 'ada:wrong'));
  for (const url of ['http://shop.test/', 'https://shop.test/']) expect((await fetch(url)).status).toBe(502);
  expect(failures.join()).toMatch(/valid user and password.*status 407/);
  expect(failures.join()).not.toContain('wrong');
});

test('names an extra CA file that cannot be read', async () => {
  const shop = await startSite({}, { ca: await companyCa() });
  const { fetch } = await startClient({ env: { NODE_EXTRA_CA_CERTS: '/no/such.pem' } });
  expect((await fetch(shop.url)).text).toMatch(/NODE_EXTRA_CA_CERTS names cannot be read/);
});
