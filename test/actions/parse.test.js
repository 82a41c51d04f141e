import fc from 'fast-check';
import { expect, test } from 'vitest';
import { IMAGE_LIMITS, imageTokens, toPicture, toScreen, viewOf } from '../../src/actions/geometry.ts';
import { MEMBERS, parseBatch, parseCall } from '../../src/actions/parse.ts';
import { ActionError } from '../../src/errors.ts';
import { member, tool } from '../support/blocks.js';

const view = viewOf({ width: 1280, height: 800 }, IMAGE_LIMITS.high);
const parse = (call, custom = []) => parseCall(call, { view, tools: [], custom });

test('the toolset has 17 members', () => {
  expect(MEMBERS).toHaveLength(17);
});

test('the toolset and the older tool give the same action', () => {
  const action = {
    kind: 'click',
    button: 'left',
    count: 2,
    at: { x: 5, y: 6 },
    hold: [{ name: 'shift', keysym: 0xffe1 }],
  };
  expect(parse(member('double_click', { coordinate: [5, 6], text: 'shift' }))).toEqual(action);
  expect(parse(tool('computer', { action: 'double_click', coordinate: [5, 6], text: 'shift' }))).toEqual(
    action,
  );
  expect(parse(tool('computer', { action: 'double_click', coordinate: [5, 6], key: 'shift' }))).toEqual(
    action,
  );
});

test('a null field is an absent one', () => {
  expect(parse(member('left_click', { coordinate: null, text: null }))).toEqual({
    kind: 'click',
    button: 'left',
    count: 1,
    hold: [],
  });
});

test('a custom tool named like a member is not that member', () => {
  expect(parse(tool('screenshot'), ['screenshot']).kind).toBe('custom');
  expect(parse(member('screenshot'), ['screenshot']).kind).toBe('screenshot');
  expect(() => parse(tool('screenshot'))).toThrow(/toolset_name/);
});

test.each([
  [member('left_click', { coordinate: [1280, 10] }), /off the 1280x800 screen.*0 to 1279/],
  [member('left_click', { coordinate: [-1, 10] }), /off the 1280x800 screen/],
  [member('left_click', { coordinate: [100] }), /\[x, y\] in whole numbers/],
  [member('left_click', { coordinate: [1.5, 2] }), /whole numbers/],
  [member('left_click', { coordinates: [1, 2] }), /no field "coordinates".*coordinate, text/],
  [member('zoom', { region: [100, 100, 50, 200] }), /x0 < x1 <= 1280/],
  [member('zoom', { region: [100, 100, 100, 200] }), /x0 < x1/],
  [member('scroll', { scroll_direction: 'in', scroll_amount: 1 }), /one of up, down, left, right/],
  [member('key', { text: 'a', repeat: 101 }), /from 1 to 100/],
  [member('wait', { duration: 301 }), /from 0 to 300/],
  [member('type', { text: 'x'.repeat(50_001) }), /at most 50000/],
  [member('type', { text: 'a\u001bb' }), /U\+001B at position 1/],
  [member('type', { text: 'a\ud83d' }), /U\+D83D/],
  [member('launch'), /members are: screenshot/],
  [member('constructor'), /members are/],
  [{ ...member('screenshot'), toolset_name: 'browser' }, /no toolset "browser"/],
  [tool('computer', { actions: [] }), /"action" to be one of/],
  [tool('bash', { restart: true, command: 'ls' }), /not both/],
])('refuses bad call %# and says what is valid', (call, message) => {
  expect(() => parse(call)).toThrow(message);
});

test('a batch keeps its calls and drops the words around them', () => {
  const call = member('screenshot');
  expect(parseBatch([{ type: 'thinking', thinking: '' }, { type: 'text', text: 'Look.' }, call])).toEqual([
    call,
  ]);
});

test.each([
  [{}, /JSON array/],
  [[1], /Block 1 is not an object/],
  [[{ type: 'tool_use', name: 'x' }], /needs an "id"/],
  [[{ type: 'tool-use' }], /"tool_use"/],
  [Array(2).fill(member('screenshot')), /Block 2 repeats the id/],
  [Array(1001).fill({ type: 'text' }), /at most 1000 blocks/],
  [JSON.parse('['.repeat(5000) + ']'.repeat(5000)), /32 levels/],
])('refuses bad batch %#', (batch, message) => {
  expect(() => parseBatch(batch)).toThrow(message);
});

test('any input is an action or a clear error', () => {
  const field = fc.constantFrom(
    'action',
    'coordinate',
    'text',
    'region',
    'duration',
    'command',
    'path',
    'target',
    'repeat',
  );
  const input = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(field, fc.oneof(fc.jsonValue(), fc.constantFrom(...MEMBERS))),
  );
  const name = fc.constantFrom(...MEMBERS, 'computer', 'bash', 'open', 'str_replace_based_edit_tool');
  fc.assert(
    fc.property(name, input, fc.constantFrom(member, tool), (name, input, call) => {
      try {
        return typeof parse(call(name, input)).kind === 'string';
      } catch (error) {
        return error instanceof ActionError;
      }
    }),
    { numRuns: 2000 },
  );
});

test('any screen is shown within the limits, and its points map there and back', () => {
  const side = fc.integer({ min: 320, max: 7680 });
  const part = fc.double({ min: 0, max: 0.99999, noNaN: true });
  fc.assert(
    fc.property(
      side,
      side,
      fc.constantFrom(...Object.values(IMAGE_LIMITS)),
      part,
      part,
      (width, height, limits, across, down) => {
        const scaled = viewOf({ width, height }, limits);
        const { picture } = scaled;
        expect(Math.max(picture.width, picture.height)).toBeLessThanOrEqual(limits.longEdge);
        expect(imageTokens(picture)).toBeLessThanOrEqual(limits.tokens);
        const point = { x: Math.floor(across * picture.width), y: Math.floor(down * picture.height) };
        expect(toPicture(toScreen(point, scaled), scaled)).toEqual(point);
      },
    ),
    { numRuns: 500 },
  );
});
