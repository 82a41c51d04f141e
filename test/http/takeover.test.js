import { once } from 'node:events';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readEntries } from '../../src/journal/read.ts';
import { member, screenshot, textOf, type } from '../support/blocks.js';
import { recorder } from '../support/recorder.js';
import { startServer } from '../support/server.js';
import { bytes, rfb, watch } from './support.js';

const SHIFT = 0xffe1;
const tap = (character) => [1, 0].map((down) => rfb.key(character.charCodeAt(0), down));
const clickAt = (x, y) => [0, 1, 0].map((buttons) => rfb.pointer(buttons, x, y));

let server, page, desktop;
const act = (name, body) => server.post(`/v1/desktops/${desktop.id}/${name}`, body);
const batch = (...blocks) => act('batches', blocks);
const keys = async (kind) => (await page.events(kind)).map(({ key }) => key);

beforeAll(async () => {
  [server, page] = await Promise.all([startServer(), recorder()]);
  desktop = await server.post('/v1/desktops', page.options);
});
afterAll(() => Promise.all([server.close(), page.close()]));

test("a viewer's input never reaches the desktop", async () => {
  await page.show('<input id="field">', 'field.focus()');
  const [before] = await batch(member('cursor_position'));
  const viewer = await watch(server, desktop.id);
  expect(viewer.socket.protocol).toBe('binary');
  await viewer.send(...tap('x'), ...clickAt(400, 400), rfb.extendedKey(97, 30, 1), rfb.clipboard('pasted'));
  await viewer.send(rfb.resize(800, 600));
  const [after] = await batch(member('cursor_position'), type('a'), screenshot());

  expect(await keys('keydown')).toEqual(['a']);
  expect(await page.events('mousedown')).toEqual([]);
  expect(textOf(after)).toBe(textOf(before));
  expect((await watch(server, desktop.id)).size).toEqual([1280, 800]);
});

test('only the person who took over can act, and the journal does not hold their keys', async () => {
  await page.show('<input id="field">', 'field.focus()');
  const [person, other] = [await watch(server, desktop.id), await watch(server, desktop.id)];
  const voided = batch(member('wait', { duration: 200 }), type('never'));
  await expect.poll(() => readEntries(desktop.runId).at(-1).tool).toBe('wait');

  expect(await act('takeover', { viewer: person.viewer })).toMatchObject({ takenOver: true });
  expect((await voided).map((result) => result.is_error)).toEqual([true, true]);
  await expect(act('takeover', { viewer: other.viewer })).rejects.toThrow('409');
  await expect(act('handback', { viewer: other.viewer })).rejects.toThrow('409');
  await other.send(...tap('x'));
  await person.send(...'qzjqz'.split('').flatMap(tap));
  await act('handback', { viewer: person.viewer });
  await person.send(...tap('y'));

  expect(textOf((await batch(type('stale')))[0])).toContain('Take a screenshot first');
  await batch(screenshot());
  const entries = readEntries(desktop.runId);
  await batch(type('!'), screenshot());
  expect(await page.read('field.value')).toBe('qzjqz!');
  expect(entries.map(({ topic }) => topic)).toEqual(expect.arrayContaining(['takeover', 'handback']));
  expect(JSON.stringify(entries)).not.toContain('qzjqz');
});

test('releases what the person holds when they hand back, and when their connection drops', async () => {
  let person = await watch(server, desktop.id);
  const { viewer } = person;
  for (const leave of [() => act('handback', { viewer }), () => person.socket.terminate()]) {
    await page.show('');
    await act('takeover', { viewer });
    await person.send(rfb.key(SHIFT, 1), rfb.pointer(0, 400, 400), rfb.pointer(1, 400, 400));
    await expect.poll(() => page.events('mousedown')).toHaveLength(1);
    await leave();
    await expect.poll(() => keys('keyup')).toEqual(['Shift']);
    await expect.poll(() => page.events('mouseup')).toHaveLength(1);
  }
  person = await watch(server, desktop.id, viewer);
  await person.send(...tap('b'));
  await expect.poll(() => keys('keyup')).toEqual(['Shift', 'b']);
  await act('handback', { viewer });
});

test('nobody takes over without being connected', async () => {
  await expect(act('takeover', { viewer: 'a'.repeat(16) })).rejects.toThrow(/409.*not connected/);
});

test('ends the connection of a viewer that sends what it does not know', async () => {
  const { socket } = await watch(server, desktop.id);
  socket.send(bytes(250, 0, 1, 2));
  await once(socket, 'close');
  expect(await server.get('/v1/desktops')).toHaveLength(1);
});
