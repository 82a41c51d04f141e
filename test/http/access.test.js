import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { readEntries } from '../../src/journal/read.ts';
import { DESKTOP_HEADER } from '../../src/sandbox/network/marker.ts';
import { textOf, tool } from '../support/blocks.js';
import { deskhand } from '../support/cli.js';
import { serve } from '../support/pages.js';
import { startServer } from '../support/server.js';
import { serverFor } from './support.js';

let server, desktop, routes;
const bearer = () => ({ authorization: `Bearer ${server.token}` });

/** With exactly these headers, which `fetch` would not allow. */
async function statusOf(method, path, headers, body) {
  const sent = request(server.url, { method, path, headers, agent: false }).on('error', () => {});
  if (body) sent.write(body);
  const [response] = await once(sent.end(), 'response');
  return response.destroy().statusCode;
}

async function handshake(headers, protocols = [], query = '') {
  const socket = new WebSocket(`${server.url}/v1/desktops/${desktop.id}/vnc${query}`, protocols, { headers });
  return once(socket, 'open').then(
    () => (socket.close(), 101),
    ({ message }) => Number(/\d{3}/.exec(message)[0]),
  );
}

beforeAll(async () => {
  const env = { GRANTED: 'granted-value', WITHHELD: 'withheld-value' };
  const flags = ['--secret', 'GRANTED@intranet.test', '--server-name', 'desk.test', '--policy', 'default'];
  server = await startServer(flags, { env });
  desktop = await server.post('/v1/desktops', { secrets: ['GRANTED'] });
  const { paths } = await (await fetch(`${server.url}/openapi.json`)).json();
  routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => [method.toUpperCase(), path.replace(/\{(\w+)\}/g, ':$1')]),
  );
});
afterAll(() => server.close());

test('the manual lists exactly the routes that /openapi.json describes', () => {
  const manual = readFileSync(new URL('../../docs/http.md', import.meta.url), 'utf8');
  const listed = [...manual.matchAll(/^\| `([A-Z]+ \S+)`/gm)].map(([, route]) => route);
  expect(new Set(listed)).toEqual(new Set(routes.map((route) => route.join(' '))));
});

test.each([
  ['no token', 401, () => ({})],
  ['a wrong token', 401, () => ({ authorization: `Bearer ${server.token}x` })],
  ['the token in a cookie', 401, () => ({ cookie: `token=${server.token}` })],
  ['a foreign origin', 403, () => ({ ...bearer(), origin: 'https://other.test' })],
  ['another port of this machine as its origin', 403, () => ({ ...bearer(), origin: 'http://127.0.0.1:1' })],
  ['an opaque origin', 403, () => ({ ...bearer(), origin: 'null' })],
  ['a foreign host', 403, () => ({ ...bearer(), host: 'other.test', origin: 'http://other.test' })],
  ["a desktop's mark", 403, () => ({ ...bearer(), [DESKTOP_HEADER]: '1' })],
])('with %s, nothing is read or done', async (_, status, headers) => {
  for (const [method, path] of [...routes, ['POST', '/mcp'], ['GET', '/mcp']]) {
    const id = path.includes('desktops') ? desktop.id : desktop.runId;
    expect(await statusOf(method, path.replace(':id', id), headers()), `${method} ${path}`).toBe(status);
  }
  expect(await handshake(headers())).toBe(status);
  expect(await server.get('/v1/state')).toMatchObject({ desktops: [desktop], demo: null });
});

test('takes the token from a header or a subprotocol, and never from the address', async () => {
  expect(await handshake({ ...bearer(), origin: server.url })).toBe(101);
  expect(await handshake({}, ['binary', `bearer.${server.token}`])).toBe(101);
  expect(await handshake({}, [], `?token=${server.token}`)).toBe(401);
  expect(await statusOf('GET', `/v1/runs?token=${server.token}`)).toBe(401);
});

test.each(['localhost:8080', '[::1]:8080', 'Desk.test'])('answers to the host %s', async (host) => {
  expect(await statusOf('GET', '/v1/info', { ...bearer(), host })).toBe(200);
});

test("serves only the console's own files, and with a strict policy", async () => {
  for (const path of ['/../../package.json', '/%2e%2e/%2e%2e/package.json', '/..%2f..%2fpackage.json'])
    expect(await statusOf('GET', path)).toBeOneOf([400, 404]);
  expect(await statusOf('GET', `/v1/runs/${desktop.runId}/pictures/..%2fjournal.jsonl`, bearer())).toBe(404);
  const { headers } = await fetch(server.url);
  expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect(headers.get('content-security-policy')).not.toContain('unsafe');
  expect(headers.get('referrer-policy')).toBe('no-referrer');
});

test('a real desktop cannot reach the server, though it has the token and the host is allowed', async () => {
  const site = await serve(() => 'reached');
  const { id } = await server.post('/v1/desktops', {
    tools: ['bash'],
    allowSend: [new URL(server.url).host, site.host],
  });
  const curl = (words) =>
    tool('bash', { command: `curl -sS -m 20 -H 'Authorization: Bearer ${server.token}' ${words}` });
  const upgrade = `-H 'Connection: Upgrade' -H 'Upgrade: websocket' -H 'Sec-WebSocket-Version: 13' -H 'Sec-WebSocket-Key: ${'A'.repeat(22)}=='`;
  const [control, ...refused] = await server.post(`/v1/desktops/${id}/batches`, [
    curl(site.url),
    curl(server.url),
    curl(`${server.url}/v1/approvals`),
    curl(`-d '{}' ${server.url}/v1/demo`),
    curl(`${upgrade} ${server.url}/v1/desktops/${id}/vnc`),
  ]);
  await Promise.all([server.delete(`/v1/desktops/${id}`), site.close()]);
  expect(textOf(control)).toContain('reached');
  for (const result of refused) expect(textOf(result)).toContain('A desktop cannot reach the console');
});

test('grants only the secrets that it was started with, each for its own host', async () => {
  expect(readEntries(desktop.runId)[0].options.secrets).toEqual(['GRANTED@intranet.test']);
  for (const name of ['WITHHELD', 'UNSET', 'GRANTED@other.test']) {
    await expect(server.post('/v1/desktops', { secrets: [name] })).rejects.toThrow(/403.*not started with/);
    await expect(server.post('/v1/runs', { task: 'Go', secrets: [name] })).rejects.toThrow(
      /403.*not started with/,
    );
  }
  expect(JSON.stringify(await server.get('/v1/info'))).not.toContain('-value');
});

test.each([
  [{ policy: 'view-only' }, /403.*can name no other/],
  [{ display: ':0' }, /400.*display/],
  [{ ceiling: 'default' }, /400.*ceiling/],
  [{ workspace: '/no/such/folder' }, /400.*not a folder/],
  [{ size: '10x10' }, /400.*out of range/],
  [{ open: 'notes.txt' }, /400 open: .*array/],
  ['{"open": [', /400.*not JSON/],
])('refuses a desktop for %j, and says why', async (body, why) => {
  await expect(server.post('/v1/desktops', body)).rejects.toThrow(why);
});

test('refuses a body past the limit, whether or not it states its length', async () => {
  const batches = `/v1/desktops/${desktop.id}/batches`;
  expect(await statusOf('POST', batches, { ...bearer(), 'content-length': 2 ** 24 + 1 })).toBe(413);
  expect(await statusOf('POST', '/mcp', { ...bearer(), 'content-length': 2 ** 24 + 1 })).toBe(413);
  expect(await statusOf('POST', '/v1/runs', bearer(), ' '.repeat(2 ** 20 + 1))).toBe(413);
  await expect(server.post(batches, '['.repeat(1e5) + ']'.repeat(1e5))).rejects.toThrow(/400.*nests/);
  await expect(server.post(batches, {})).rejects.toThrow(/400.*JSON array/);
});

test('listens on the address that it is given, with the token that it is given', async () => {
  const other = await serverFor(['--host', '127.0.0.2'], { DESKHAND_TOKEN: 'a-token-of-my-own-choice' });
  expect(other).toMatchObject({
    url: expect.stringContaining('127.0.0.2'),
    token: 'a-token-of-my-own-choice',
  });
  expect(await other.get('/v1/approvals')).toEqual([]);
});

test.each([
  ['a port in use', () => ['--port', new URL(server.url).port], {}, 'in use'],
  ['a short token', () => [], { DESKHAND_TOKEN: 'short' }, 'at least 16'],
  ['a secret that is not set', () => ['--secret', 'UNSET'], {}, 'UNSET'],
])('does not start with %s', async (_, args, env, why) => {
  expect(await deskhand(['serve', ...args()], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(why),
  });
});
