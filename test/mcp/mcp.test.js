import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MEMBERS, parseCall } from '../../src/actions/parse.ts';
import { IMAGE_LIMITS, viewOf } from '../../src/actions/geometry.ts';
import { listRuns } from '../../src/journal/list.ts';
import { readEntries, showRun } from '../../src/journal/read.ts';
import { callsOf, resultOf } from '../../src/surfaces/mcp/calls.ts';
import { toolsOf } from '../../src/surfaces/mcp/tools.ts';
import { askingPolicy, nextApproval, serverFor } from '../http/support.js';
import { textOf } from '../support/blocks.js';
import { deskhand, startDeskhand } from '../support/cli.js';
import { folder } from '../support/files.js';
import { mcpOnStdio, mcpOverHttp } from '../support/mcp.js';
import { consoleOn } from '../support/server.js';

const SESSIONLESS = '2026-07-28';
const move = (x) => ({ name: 'mouse_move', input: { coordinate: [x, 10] } });

async function closing(connecting) {
  const mcp = await connecting;
  onTestFinished(() => mcp.client.close());
  return mcp;
}
const onStdio = (args, options) => closing(mcpOnStdio(args, options));
const overHttp = async (args, options) => closing(mcpOverHttp(await serverFor(args), options));
const pointerOf = async (mcp) => textOf(await mcp.call('cursor_position'));

describe.each([
  ['stdio', onStdio, undefined],
  [`stdio, revision ${SESSIONLESS}`, onStdio, SESSIONLESS],
  ['HTTP', overHttp, undefined],
  [`HTTP, revision ${SESSIONLESS}`, overHttp, SESSIONLESS],
])('on %s', (_, connect, revision) => {
  test("the official client completes the acceptance task with the manual's batch", async () => {
    const workspace = folder({ 'notes.txt': 'Stock count\n' });
    const mcp = await connect(['--workspace', workspace], { revision });
    const { tools } = await mcp.client.listTools();
    expect(tools.map(({ name }) => name)).toEqual([...MEMBERS, 'open', 'batch']);
    expect(await listRuns({ workspace })).toEqual([]);

    const manual = readFileSync(new URL('../../docs/mcp.md', import.meta.url), 'utf8');
    const result = await mcp.call('batch', JSON.parse(/^\{\s+"calls".*?^\}/ms.exec(manual)[0]));
    expect(result.isError).toBe(false);
    expect(result.content.at(-1)).toMatchObject({ type: 'image', mimeType: 'image/png' });
    expect(readFileSync(join(workspace, 'notes.txt'), 'utf8')).toBe('Stock count\nChecked\n');
    expect((await mcp.call('open', { target: '/etc/passwd' })).isError).toBe(true);
    expect((await showRun('last')).steps.at(-1)).toMatchObject({
      status: 'denied',
      stop: { source: 'policy' },
    });
  });

  test("asks the client's user, and acts only on a ticked box", async () => {
    const answers = [
      { action: 'accept', content: { approve: true } },
      { action: 'accept', content: { approve: false, reason: 'Too far.' } },
      { action: 'decline' },
      { action: 'cancel' },
      { action: 'accept', content: {} },
    ];
    const forms = [];
    const elicit = (form) => answers[forms.push(form) - 1];
    const mcp = await connect(['--policy', askingPolicy()], { revision, elicit });

    const result = await mcp.call('batch', { calls: [move(111), move(222), move(333)] });
    expect(textOf(result)).toMatch(
      /1\. mouse_move: ok.*2\. mouse_move: denied.*Too far.*3\. mouse_move: skipped/s,
    );
    for (const x of [444, 555, 666]) {
      expect(await pointerOf(mcp)).toContain('111');
      expect((await mcp.call('mouse_move', move(x).input)).isError).toBe(true);
    }
    expect(await pointerOf(mcp)).toContain('111');
    expect(forms.map(({ message }) => message.includes('moves ask'))).toEqual(answers.map(() => true));
    expect((await showRun('last')).steps[0]).toMatchObject({ status: 'ok', reviewer: 'mcp:elicitation' });
  });
});

test('every field that a tool describes is one that the gate takes', () => {
  const view = viewOf({ width: 1280, height: 800 }, IMAGE_LIMITS.high);
  const sample = ({ type, enum: choices, minItems }) =>
    choices?.[0] ?? { string: 'shift', array: [1, 1, 9, 9].slice(0, minItems) }[type] ?? 1;
  for (const { name, inputSchema } of toolsOf({ tools: [], hosts: [], isolated: true }).slice(0, -1)) {
    const parse = (fields) => {
      const input = Object.fromEntries(fields.map((field) => [field, sample(inputSchema.properties[field])]));
      return () => parseCall(callsOf(name, input)[0], { view, tools: [], custom: [] });
    };
    expect(parse(Object.keys(inputSchema.properties)), name).not.toThrow();
    expect(parse(inputSchema.required), name).not.toThrow();
    if (inputSchema.required.length > 0) expect(parse(inputSchema.required.slice(1)), name).toThrow();
  }
});

test('offers the shell where it is on, and marks only looking as read-only', async () => {
  const mcp = await onStdio(['--tools', 'bash', '--allow', 'intranet.test']);
  const { tools } = await mcp.client.listTools();
  const marked = (hint) => tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
  expect(marked('readOnlyHint')).toEqual(['screenshot', 'zoom', 'cursor_position', 'wait']);
  expect(marked('destructiveHint')).toEqual(expect.arrayContaining(['bash', 'batch', 'type', 'left_click']));
  expect(marked('openWorldHint')).toContain('left_click');
  expect(textOf(await mcp.call('bash', { command: 'pwd' }))).toContain('/workspace');
  expect((await mcp.call('str_replace_based_edit_tool', { command: 'view', path: '.' })).isError).toBe(true);
});

test('says what is wrong with a call, cancels one on request, and seals the journal on leaving', async () => {
  const mcp = await onStdio();
  await expect(mcp.call('nonesuch')).rejects.toThrow('no tool');
  expect(textOf(await mcp.call('batch', { calls: [{ name: 'left_click', coordinate: [1, 1] }] }))).toContain(
    '{name, input}',
  );
  expect(textOf(await mcp.call('left_click', { coordinate: [5000, 1] }))).toContain('1280x800');
  const cancel = new AbortController();
  const waiting = mcp.call(
    'batch',
    { calls: [{ name: 'wait', input: { duration: 200 } }, move(555)] },
    { signal: cancel.signal },
  );
  await expect.poll(() => readEntries('last').at(-1).tool).toBe('wait');
  cancel.abort();
  await expect(waiting).rejects.toThrow();
  expect(await pointerOf(mcp)).not.toContain('555');
  await mcp.close();
  await expect.poll(() => readEntries('last').at(-1)).toMatchObject({ type: 'end', status: 'done' });
});

test('sends progress while a form is open, and takes the question back when the call is cancelled', async () => {
  const mcp = await onStdio(['--policy', askingPolicy()], { elicit: () => new Promise(() => {}) });
  const givingUp = new AbortController();
  const onprogress = () =>
    readEntries('last').at(-1).type === 'question' && givingUp.abort('No more patience.');

  await expect(
    mcp.call('mouse_move', move(111).input, { signal: givingUp.signal, onprogress }),
  ).rejects.toThrow('No more patience.');
  await expect
    .poll(() => readEntries('last').find(({ type }) => type === 'answer'))
    .toMatchObject({ approved: false, reviewer: 'nobody' });
});

test('keeps a result below the size at which a client hangs up, with its last picture', () => {
  const calls = callsOf('batch', { calls: Array.from({ length: 12 }, () => ({ name: 'screenshot' })) });
  const source = { media_type: 'image/png', data: 'A'.repeat(2 ** 20) };
  const results = calls.map(() => ({ content: [{ type: 'image', source }] }));

  const { content } = resultOf('batch', calls, { results, statuses: calls.map(() => 'ok') });

  expect(JSON.stringify(content).length).toBeLessThan(10 * 2 ** 20);
  expect([content[0].text, content[1].text, content.at(-1).type]).toEqual([
    '1. screenshot: ok',
    expect.stringContaining('left out'),
    'image',
  ]);
});

test('a new call withdraws an open form, and a late yes then does nothing', async () => {
  let answer;
  const mcp = await onStdio(['--policy', askingPolicy()], {
    elicit: () => new Promise((resolve) => (answer = resolve)),
  });
  const asking = mcp.call('mouse_move', move(111).input);
  await expect.poll(() => answer).toBeDefined();
  await mcp.call('screenshot');
  answer({ action: 'accept', content: { approve: true } });
  expect(textOf(await asking)).toContain('no longer stood');
  expect(await pointerOf(mcp)).not.toContain('111');
});

test('asks in the console where the client has no forms, and its token is in no result and no journal', async () => {
  const mcp = await onStdio(['--policy', askingPolicy(), '--tools', 'bash']);
  const calls = [move(111), { name: 'bash', input: { command: 'env' } }, move(222)];
  const batch = mcp.call('batch', { calls });
  const api = await consoleOn(mcp.stderr);
  for (const decision of ['approve', 'reject'])
    await api.post(`/v1/approvals/${(await nextApproval(api)).id}`, { decision });
  const results = [await batch];
  await api.post('/v1/runs/last/stop');
  results.push(await mcp.call('screenshot'));

  expect(textOf(results[0])).toMatch(/mouse_move: ok.*bash: ok.*mouse_move: denied/s);
  expect(textOf(results[1])).toContain('A person stopped the run');
  const seen = [results, await mcp.client.listTools(), mcp.client.getInstructions(), readEntries('last')];
  expect(JSON.stringify(seen)).not.toContain(api.token);
});

test('over HTTP each client has its own desktop, within the limit, until it leaves', async () => {
  const server = await serverFor(['--desktops', '2']);
  const [one, two, three] = await Promise.all([
    closing(mcpOverHttp(server)),
    closing(mcpOverHttp(server, { revision: SESSIONLESS }, '?desktop=two')),
    closing(mcpOverHttp(server, { revision: SESSIONLESS }, '?desktop=three')),
  ]);
  await one.call('mouse_move', move(111).input);
  await two.call('mouse_move', move(222).input);
  expect([await pointerOf(one), await pointerOf(two)]).toEqual([
    expect.stringContaining('111'),
    expect.stringContaining('222'),
  ]);
  expect(await pointerOf(three)).toContain('no room');
  await one.close();
  expect((await three.call('cursor_position')).isError).toBe(false);
  expect(await pointerOf(three)).not.toContain('222');
  expect(await server.close()).toEqual({ status: 0, stderr: '' });
});

test('after an idle desktop is closed, says so once and goes on in the same workspace', async () => {
  const server = await serverFor(['--idle', '1', '--tools', 'bash']);
  const mcp = await closing(mcpOverHttp(server));
  await mcp.call('bash', { command: 'echo kept > file' });
  await expect.poll(() => server.get('/v1/desktops')).toEqual([]);
  expect(textOf(await mcp.call('screenshot'))).toContain('The next call starts a new one');
  expect(textOf(await mcp.call('bash', { command: 'cat file' }))).toContain('kept');
});

test('writes only the protocol on stdout, and seals the journal on SIGTERM', async () => {
  const child = startDeskhand(['mcp', '--open', 'editor', '--approve', 'deny']);
  let stdout = '';
  child.stdout.on('data', (chunk) => (stdout += chunk));
  const send = (id, method, params) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`);
  send(1, 'initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'test', version: '1' },
  });
  send(2, 'tools/call', { name: 'cursor_position' });
  await expect.poll(() => stdout.split('\n')).toHaveLength(3);
  child.kill();
  expect(await once(child, 'close')).toEqual([130, null]);
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).id),
  ).toEqual([1, 2]);
  expect(readEntries('last').at(-1)).toMatchObject({ type: 'end', status: 'interrupted' });
});

test('refuses a wrong flag before the handshake, and ends with its input', async () => {
  expect(await deskhand(['mcp', '--workspace', '/no/such/folder'])).toMatchObject({ status: 2, stdout: '' });
  expect(await deskhand(['mcp'])).toEqual({ status: 0, stdout: '', stderr: '' });
});
