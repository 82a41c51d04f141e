import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { BODY_LIMIT } from '../../src/sandbox/network/bodies.ts';
import { comesFromDesktop, DESKTOP_HEADER } from '../../src/sandbox/network/marker.ts';
import { companyCa, redirect, startSite } from '../support/sites.js';
import { ALLOW, startClient } from './client.js';

const REFUSE = { allow: false, reason: 'This host is not allowed.' };

let ca;
beforeAll(async () => void (ca = await companyCa()));

function held() {
  let release;
  const promise = new Promise((resolve) => (release = resolve));
  return { judge: () => promise, release };
}

describe.for(['http', 'https'])('over %s', (scheme) => {
  const site = (routes, options) =>
    startSite(routes, { ca: scheme === 'https' ? ca : undefined, ...options });
  const client = (options) => startClient({ env: { NODE_EXTRA_CA_CERTS: ca.file }, ...options });
  const intranet = { 'intranet.test': ['127.0.0.1'] };

  test('carries the request that the warden saw, and its answer', async () => {
    const headers = { 'set-cookie': ['a=1', 'b=2'], 'alt-svc': 'h3=":443"' };
    const shop = await site({
      '/order': (_, response) => void response.writeHead(201, headers).end('Città'),
    });
    const { fetch, judged } = await client();
    const answer = await fetch(`${shop.url}/order?n=1`, { method: 'POST', body: 'item=東京' });
    expect(answer).toMatchObject({ status: 201, text: 'Città', headers: { 'set-cookie': ['a=1', 'b=2'] } });
    expect(answer.headers['alt-svc']).toBeUndefined();
    expect(shop.requests).toMatchObject([{ method: 'POST', url: '/order?n=1', body: 'item=東京' }]);
    expect(judged.map(({ url, body }) => [url.href, body.toString()])).toEqual([
      [`${shop.url}/order?n=1`, 'item=東京'],
    ]);
  });

  test('makes no look-up and no connection while a request is held, or once it is refused', async () => {
    const other = await site({}, { name: 'intranet.test' });
    const { judge, release } = held();
    const { fetch, judged, lookups, proxy } = await client({ judge, names: intranet });
    const answer = fetch(other.url);
    await expect.poll(() => judged.length).toBe(1);
    expect(proxy.busy()).toBe(false);
    release(REFUSE);
    expect(await answer).toMatchObject({ status: 403, text: expect.stringContaining(REFUSE.reason) });
    expect([lookups, other.connections]).toEqual([[], 0]);
  });

  test('sends nothing when the application gives up before the verdict', async () => {
    const shop = await site();
    const { judge, release } = held();
    const { fetch, judged, failures } = await client({ judge });
    const abort = new AbortController();
    fetch(`${shop.url}/first`, { method: 'POST', body: 'x', signal: abort.signal }).catch(() => {});
    await expect.poll(() => judged.length).toBe(1);
    abort.abort();
    await expect.poll(() => judged[0].signal.aborted).toBe(true);
    release(ALLOW);
    await fetch(`${shop.url}/second`);
    expect([shop.requests.map(({ url }) => url), failures]).toEqual([['/second'], []]);
  });

  test('resolves a name once and keeps its connection', async () => {
    const wiki = await site({}, { name: 'intranet.test' });
    const { fetch, lookups } = await client({ names: intranet });
    for (const page of ['a', 'b', 'c']) expect((await fetch(`${wiki.url}/${page}`)).status).toBe(200);
    expect([lookups, wiki.connections]).toEqual([['intranet.test'], 1]);
  });

  test('judges each request on a kept connection', async () => {
    const shop = await site();
    const { fetch, tunnel } = await client({ judge: ({ method }) => (method === 'GET' ? ALLOW : REFUSE) });
    const options = { socket: await tunnel(shop.url), headers: { connection: 'keep-alive' } };
    expect((await fetch(shop.url, options)).status).toBe(200);
    expect((await fetch(shop.url, { ...options, method: 'DELETE' })).status).toBe(403);
    expect(shop.sends()).toEqual([]);
  });

  test('leaves each hop of a redirect to be asked for anew', async () => {
    const other = await site();
    const shop = await site({ '/': redirect(other.url) });
    const answer = await (await client()).fetch(shop.url);
    expect([answer.status, answer.headers.location, other.connections]).toEqual([302, other.url, 0]);
  });

  test('does not let the Host header name another site', async () => {
    const [shop, other] = [await site(), await site()];
    const { fetch, judged } = await client();
    await fetch(shop.url, { headers: { host: other.host } });
    expect([judged[0].headers.host, shop.requests[0].headers.host]).toEqual([shop.host, shop.host]);
    expect(other.connections).toBe(0);
  });

  test('refuses a request inside a tunnel that names another site', async () => {
    const [shop, other] = [await site(), await site()];
    const { fetch, tunnel } = await client();
    const answer = await fetch(shop.url, { socket: await tunnel(shop.url), path: `${other.url}/` });
    expect([answer.status, shop.connections, other.connections]).toEqual([400, 0, 0]);
  });

  test('carries nothing through a tunnel that is not HTTP', async () => {
    const shop = await site();
    const { tunnel, judged } = await client();
    const socket = await tunnel(shop.url);
    socket.write('SSH-2.0-OpenSSH_9.2\r\n');
    expect(await text(socket)).toMatch(/^HTTP\/1.1 400/);
    expect([judged, shop.connections]).toEqual([[], 0]);
  });

  test('marks requests toward this machine, whatever the client says', async () => {
    const local = await site();
    const { fetch, webSocket } = await client();
    await fetch(local.url, { headers: { connection: DESKTOP_HEADER, [DESKTOP_HEADER.toUpperCase()]: '' } });
    await webSocket(local.url.replace('http', 'ws'));
    expect(local.requests.map(({ headers }) => comesFromDesktop(headers))).toEqual([true, true]);
    expect(comesFromDesktop({ host: local.host })).toBe(false);
  });

  test('carries an allowed WebSocket both ways', async () => {
    const chat = await site();
    const { webSocket, judged, proxy } = await client();
    const address = `${chat.url.replace('http', 'ws')}/room`;
    const socket = await webSocket(address);
    socket.send('hello');
    await expect.poll(() => socket.received).toEqual(['welcome', 'echo hello']);
    expect([judged[0].url.href, proxy.busy()]).toEqual([address, false]);
    chat.close();
    await once(socket, 'close');
  });

  test('opens no connection for a refused WebSocket', async () => {
    const chat = await site();
    const { webSocket } = await client({ judge: () => REFUSE });
    await expect(webSocket(chat.url.replace('http', 'ws'))).rejects.toThrow('403');
    expect(chat.connections).toBe(0);
  });

  test('passes a stream on as it comes, and ends it when the reader leaves', async () => {
    let stream;
    const feed = await site({
      '/': (_, response) =>
        (stream = response).writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders(),
    });
    const { begin, proxy, failures } = await client();
    const response = await begin(feed.url);
    stream.write('data: 1\n\n');
    expect(String(await once(response, 'data'))).toBe('data: 1\n\n');
    expect(proxy.busy()).toBe(false);
    response.destroy();
    await once(stream, 'close');
    expect(failures).toEqual([]);
  });

  test('breaks off a download that the server broke off', async () => {
    let download;
    const files = await site({ '/': (_, response) => void (download = response).write('half') });
    const { begin, failures } = await client();
    const response = await begin(files.url);
    download.destroy();
    await expect(text(response)).rejects.toThrow('aborted');
    expect(failures).toHaveLength(1);
  });

  test('tries a read again when its kept connection has died, and never repeats a send', async () => {
    const shop = await site({
      '*': ({ socket, method }) => {
        if (socket.used || method === 'POST') return void socket.destroy();
        socket.used = true;
        return 'ok';
      },
    });
    const { fetch } = await client();
    expect([(await fetch(shop.url)).status, (await fetch(shop.url)).status]).toEqual([200, 200]);
    expect((await fetch(shop.url, { method: 'POST', body: 'pay' })).status).toBe(502);
    expect(shop.sends()).toHaveLength(1);
  });
});

test('is busy while a page is on its way', async () => {
  const { judge: page, release } = held();
  const slow = await startSite({ '/': page });
  const { fetch, proxy } = await startClient();
  const answer = fetch(slow.url, { headers: { accept: 'text/html' } });
  await expect.poll(() => proxy.busy()).toBe(true);
  release('here');
  await answer;
  await expect.poll(() => proxy.busy()).toBe(false);
});

test('refuses when the warden throws', async () => {
  const shop = await startSite();
  const { fetch } = await startClient({ judge: () => Promise.reject(new Error('disk full')) });
  expect([(await fetch(shop.url)).status, shop.connections]).toEqual([403, 0]);
});

test('shows a reason as text on the block page', async () => {
  const shop = await startSite();
  const { fetch } = await startClient({
    judge: () => ({ allow: false, reason: '<script>alert(1)</script>' }),
  });
  const page = await fetch(shop.url, { headers: { accept: 'text/html' } });
  expect(page.text).toContain('<h1>Blocked by deskhand</h1><p>&#60;script&#62;alert(1)');
  expect(page.headers['cache-control']).toBe('no-store');
});

test('shows the warden the chunked body of a GET, and frames it for the server', async () => {
  const shop = await startSite();
  const { dial, judged } = await startClient();
  const head = `GET ${shop.url}/ HTTP/1.1\r\nHost: x\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n`;
  const socket = dial();
  socket.write(`${head}4\r\ndata\r\n0\r\n\r\n`);
  await text(socket);
  expect([judged[0].body.toString(), shop.requests[0].body]).toEqual(['data', 'data']);
});

test.for([
  ['with the headers', 'ok'],
  ['later', ''],
])("keeps the bytes of a download's name when the body comes %s", async ([, start]) => {
  const disposition = 'attachment; filename="Città 東京.csv"';
  const head = `HTTP/1.1 200 OK\r\nContent-Length: 2\r\nContent-Disposition: ${disposition}\r\n\r\n`;
  const files = await startSite({ '/': ({ socket }) => void socket.write(head + start) });
  const { headers } = await (await startClient()).begin(files.url);
  expect(Buffer.from(headers['content-disposition'] ?? '', 'latin1').toString()).toBe(disposition);
});

test('says that nothing listens at a port', async () => {
  const gone = await startSite();
  gone.close();
  expect((await (await startClient()).fetch(gone.url.replace('localhost', '127.0.0.1'))).text).toMatch(
    /was refused/,
  );
});

test('answers pipelined requests in turn', async () => {
  const shop = await startSite({ '*': ({ url }) => `page ${url};` });
  const socket = (await startClient()).dial();
  const get = (path, more = '') => `GET ${shop.url}${path} HTTP/1.1\r\nHost: x\r\n${more}\r\n`;
  socket.write(get('/a') + get('/b', 'Connection: close\r\n'));
  expect((await text(socket)).match(/page \/./g)).toEqual(['page /a', 'page /b']);
});

test('refuses a body that is declared too large at once', async () => {
  const shop = await startSite();
  const { fetch, failures, judged } = await startClient();
  const answer = await fetch(shop.url, { method: 'PUT', headers: { 'content-length': BODY_LIMIT + 1 } });
  expect([answer.status, judged, shop.connections]).toEqual([413, [], 0]);
  expect(failures).toEqual([expect.stringContaining('at most 100 MiB')]);
});

test('refuses a body that grows too large', async () => {
  const shop = await startSite();
  const { dial, judged } = await startClient();
  const socket = dial();
  socket.write(`PUT ${shop.url}/ HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\nfffffff\r\n`);
  socket.write(Buffer.alloc(BODY_LIMIT + 1));
  expect(String(await once(socket, 'data'))).toMatch(/^HTTP\/1.1 413/);
  expect([judged, shop.connections]).toEqual([[], 0]);
});

test('refuses to switch to a protocol other than WebSocket', async () => {
  const shop = await startSite();
  const answer = await (
    await startClient()
  ).fetch(shop.url, { headers: { connection: 'upgrade', upgrade: 'h2c' } });
  expect([answer.status, shop.connections]).toEqual([400, 0]);
});

test('says why a site could not be reached', async () => {
  const { fetch, failures } = await startClient();
  expect((await fetch('http://unknown.test/')).status).toBe(502);
  expect(failures).toEqual(['The request to unknown.test failed: no such host is known.']);
});

describe('TLS', () => {
  test.for([
    ['from an unknown CA', () => [{ ca }, {}]],
    ['for another name', () => [{ ca, certifiedAs: 'other.test' }, { NODE_EXTRA_CA_CERTS: ca.file }]],
    [
      'for another address',
      () => [{ ca, name: '127.0.0.1', certifiedAs: 'localhost' }, { SSL_CERT_FILE: ca.file }],
    ],
  ])('sends nothing to a server with a certificate %s', async ([, setting]) => {
    const [options, env] = setting();
    const bank = await startSite({}, options);
    const { fetch, failures } = await startClient({ env });
    expect((await fetch(bank.url, { method: 'POST', body: 'pin' })).status).toBe(502);
    expect([bank.requests, failures]).toEqual([[], [expect.stringMatching(/certificate of .* not trusted/)]]);
  });

  test('reaches a site by its address', async () => {
    const bank = await startSite({}, { ca, name: '127.0.0.1' });
    const { fetch } = await startClient({ env: { SSL_CERT_FILE: ca.file } });
    expect((await fetch(bank.url)).status).toBe(200);
  });

  test('does not let the server name of the handshake lead elsewhere', async () => {
    const shop = await startSite({}, { ca });
    const { fetch, tunnel, lookups } = await startClient({ env: { NODE_EXTRA_CA_CERTS: ca.file } });
    const socket = await tunnel(shop.url, { servername: 'other.test', checkServerIdentity: () => {} });
    expect(socket.getPeerCertificate().subjectaltname).toBe('DNS:localhost');
    await fetch(shop.url, { socket });
    expect([shop.requests[0].servername, lookups]).toEqual(['localhost', []]);
  });

  test("does not trust one desktop's CA on another", async () => {
    const shop = await startSite({}, { ca });
    const [one, two] = [await startClient(), await startClient()];
    await expect(one.tunnel(shop.url, { ca: await two.proxy.certificate() })).rejects.toThrow(/verify/);
  });
});

test('gives up held requests when it closes', async () => {
  const shop = await startSite();
  const { fetch, judged, proxy } = await startClient({ judge: held().judge });
  const answer = fetch(shop.url).catch((error) => error.code);
  await expect.poll(() => judged.length).toBe(1);
  await proxy.close();
  expect(await answer).toBe('ECONNRESET');
  await expect.poll(() => judged[0].signal.aborted).toBe(true);
});
