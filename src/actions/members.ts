import { ActionError } from '../errors.ts';
import type { Action, Chord } from './action.ts';
import type { Fields } from './fields.ts';
import { contains, rectToScreen, toScreen, type Point, type View } from './geometry.ts';
import { parseChord } from './keys.ts';

export const LIMITS = { typedCharacters: 50_000, seconds: 300, repeat: 100, scroll: 1000 } as const;

function point(fields: Fields, name: string, view: View): Point {
  const [x, y] = fields.integers(name, 'x', 'y');
  const { width, height } = view.picture;
  if (!contains({ x: 0, y: 0, width, height }, { x, y })) {
    throw new ActionError(
      `[${x}, ${y}] is off the ${width}x${height} screen, so nothing was done. ` +
        `Use x from 0 to ${width - 1} and y from 0 to ${height - 1}.`,
    );
  }
  return toScreen({ x, y }, view);
}

function optionalPoint(fields: Fields, view: View): { at?: Point } {
  return fields.has('coordinate') ? { at: point(fields, 'coordinate', view) } : {};
}

/** The keys to hold. The older tool versions know this field as `key` too. */
function held(fields: Fields, legacy: boolean): Chord {
  const texts = ['text', ...(legacy ? ['key'] : [])].filter((name) => fields.has(name));
  const text = [...new Set(texts.map((name) => fields.text(name)))].filter(Boolean).join('+');
  return text ? parseChord(text) : [];
}

function zoom(fields: Fields, view: View): Action {
  const [x, y, right, bottom] = fields.integers('region', 'x0', 'y0', 'x1', 'y1');
  const { width, height } = view.picture;
  if (x < 0 || y < 0 || right <= x || bottom <= y || right > width || bottom > height) {
    throw new ActionError(
      `[${x}, ${y}, ${right}, ${bottom}] is not a region of the screen. Give the top left corner and then ` +
        `the bottom right one: 0 <= x0 < x1 <= ${width} and 0 <= y0 < y1 <= ${height}.`,
    );
  }
  return { kind: 'zoom', region: rectToScreen({ x, y, width: right - x, height: bottom - y }, view) };
}

function type(fields: Fields): Action {
  const given = fields.text('text');
  if (given.length > LIMITS.typedCharacters) {
    throw new ActionError(
      `The text has ${given.length} characters, and one call types at most ${LIMITS.typedCharacters}. ` +
        'Nothing was typed. Send it in parts.',
    );
  }
  const text = given.replace(/\r\n?/g, '\n');
  const untypable = /(?![\n\t])[\p{Cc}\p{Cs}]/u.exec(text);
  if (untypable) {
    const code = untypable[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
    throw new ActionError(
      `U+${code} at position ${untypable.index} is not a character that can be typed, so nothing was typed. ` +
        'Use "key" for keys such as BackSpace or Escape.',
    );
  }
  return { kind: 'type', text };
}

type Reader = (fields: Fields, view: View, legacy: boolean) => Action;

const click =
  (button: 'left' | 'middle' | 'right', count: 1 | 2 | 3): Reader =>
  (fields, view, legacy) => ({
    kind: 'click',
    button,
    count,
    ...optionalPoint(fields, view),
    hold: held(fields, legacy),
  });

/** How each member of the computer tool reads its input. */
export const READERS = {
  screenshot: () => ({ kind: 'screenshot' }),
  zoom,
  left_click: click('left', 1),
  right_click: click('right', 1),
  middle_click: click('middle', 1),
  double_click: click('left', 2),
  triple_click: click('left', 3),
  left_click_drag: (fields, view, legacy) => ({
    kind: 'drag',
    from: point(fields, 'start_coordinate', view),
    to: point(fields, 'coordinate', view),
    hold: held(fields, legacy),
  }),
  mouse_move: (fields, view) => ({ kind: 'move', to: point(fields, 'coordinate', view) }),
  left_mouse_down: () => ({ kind: 'mouse_down' }),
  left_mouse_up: () => ({ kind: 'mouse_up' }),
  cursor_position: () => ({ kind: 'cursor_position' }),
  scroll: (fields, view, legacy) => ({
    kind: 'scroll',
    direction: fields.choice('scroll_direction', ['up', 'down', 'left', 'right']),
    amount: fields.integer('scroll_amount', 0, LIMITS.scroll),
    ...optionalPoint(fields, view),
    hold: held(fields, legacy),
  }),
  type,
  key: (fields) => ({
    kind: 'key',
    chord: parseChord(fields.text('text')),
    repeat: fields.has('repeat') ? fields.integer('repeat', 1, LIMITS.repeat) : 1,
  }),
  hold_key: (fields) => ({
    kind: 'hold_key',
    chord: parseChord(fields.text('text')),
    seconds: fields.number('duration', LIMITS.seconds),
  }),
  wait: (fields) => ({ kind: 'wait', seconds: fields.number('duration', LIMITS.seconds) }),
} satisfies Record<string, Reader>;

export type Member = keyof typeof READERS;
