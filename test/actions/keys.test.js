import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chordHint, chordName, parseChord } from '../../src/actions/keys.ts';
import { ActionError } from '../../src/errors.ts';

test.each([
  ['Enter', 'Return'],
  ['RETURN', 'Return'],
  ['KP_Enter', 'Return'],
  ['ESC', 'Escape'],
  ['PageDown', 'Page_Down'],
  ['page down', 'Page_Down'],
  ['Next', 'Page_Down'],
  ['ArrowLeft', 'Left'],
  ['f5', 'F5'],
  ['space', 'space'],
  [' ', 'space'],
  ['A', 'A'],
  ['ctrl+S', 'ctrl+s'],
  ['ctrl++', 'ctrl++'],
  ['ctrl + plus', 'ctrl++'],
  ['+', '+'],
  ['ctrl+-', 'ctrl+-'],
  ['Ctrl-Shift-T', 'ctrl+shift+t'],
  ['Control_L+KeyA', 'ctrl+a'],
  ['cmd+a', 'super+a'],
  ['SLASH', '/'],
  ['ntilde', 'ñ'],
  ['Numpad7', 'KP_7'],
])('reads %j as %s', (text, name) => {
  expect(chordName(parseChord(text))).toBe(name);
});

test.each([
  '',
  'ctrl+',
  'ctrl+nosuchkey',
  'a; touch x',
  'ctrl+a Delete',
  '__proto__',
  'VoidSymbol',
  '\u0007',
])('refuses %j and says what is valid', (text) => {
  expect(() => parseChord(text)).toThrow(/is not a key.*Return/);
});

test('tells a model that presses cmd about ctrl', () => {
  expect(chordHint('cmd+a')).toMatch(/ctrl/);
  expect(chordHint('ctrl+a')).toBeUndefined();
});

test('any text is a combination or a clear error', () => {
  const part = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 6 }),
    fc.constantFrom('ctrl', '+', '-', ' ', 'Numpad', 'Key'),
  );
  fc.assert(
    fc.property(fc.array(part, { maxLength: 12 }), (parts) => {
      let chord;
      try {
        chord = parseChord(parts.join(''));
      } catch (error) {
        return error instanceof ActionError;
      }
      return chord.length > 0 && chord.every(({ keysym }) => keysym > 0);
    }),
    { numRuns: 1000 },
  );
});
