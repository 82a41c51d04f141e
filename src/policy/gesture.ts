import type { Action, Chord } from '../actions/action.ts';
import { isModifier } from '../actions/keys.ts';
import type { Control } from '../actions/observation.ts';
import type { Facts } from './policy.ts';

/** What an action amounts to, whichever key or button brings it about. */
export interface Gesture {
  /** Any key goes down. */
  keyboard: boolean;
  /** The characters that it enters, apart from Enter and Tab. */
  text: string;
  /** It can bring in text that the gate has not seen, or take text out. */
  transfers: boolean;
  /** It confirms what a field holds. */
  enter: boolean;
  /** It only moves the caret or the focus, erases or backs out. */
  retreats: boolean;
  /** The control that it presses. */
  activates?: Control;
}

const NOTHING: Gesture = { keyboard: false, text: '', transfers: false, enter: false, retreats: false };
const RETREAT =
  /^(?:(?:ctrl\+)?(?:shift\+)?(?:Escape|BackSpace|Tab|ISO_Left_Tab|Left|Right|Up|Down|Home|End)|Delete|ctrl\+[alw]|alt\+(?:F4|Left))$/;
const TRANSFER =
  /(?:ctrl\+(?:shift\+)?[cvx]|(?:ctrl|shift)\+(?:KP_)?Insert|shift\+(?:KP_)?Delete|Paste|Copy|Cut)$/;
const KEYPAD = { first: 0xffaa, last: 0xffb9, offset: 0xff80 };
const UNICODE_KEYSYMS = 0x1000000;

export function gestureOf(action: Action, facts: Facts): Gesture {
  switch (action.kind) {
    case 'type':
      return keystrokes(action.text.replace(/[\n\t]/g, ''), action.text.includes('\n'), facts);
    case 'key':
    case 'hold_key':
      return chordGesture(action.chord, facts);
    case 'click':
      return {
        ...NOTHING,
        keyboard: action.hold.length > 0,
        // The middle button pastes, and the right one opens a menu that does.
        transfers: action.button !== 'left',
        activates: action.button === 'right' ? undefined : facts.control,
      };
    case 'mouse_down':
    case 'mouse_up':
      return { ...NOTHING, activates: facts.control };
    case 'drag': {
      const stays = !facts.from || sameControl(facts.from.control, facts.control);
      return {
        ...NOTHING,
        keyboard: action.hold.length > 0,
        transfers: !facts.from || !stays || facts.from.window !== facts.window,
        activates: stays ? facts.control : undefined,
      };
    }
    case 'scroll':
      return { ...NOTHING, keyboard: action.hold.length > 0, retreats: true };
    case 'move':
      return { ...NOTHING, retreats: true };
    default:
      return NOTHING;
  }
}

/** One spelling for a chord, whatever the order of its modifiers. */
export function spell(chord: Chord): string {
  const modifiers = chord.filter(isModifier).map(({ name }) => name);
  const keys = chord.filter((key) => !isModifier(key)).map(({ name }) => name);
  return [...[...new Set(modifiers)].sort(), ...keys].join('+');
}

function chordGesture(chord: Chord, facts: Facts): Gesture {
  const modifiers = chord.filter(isModifier);
  const keys = chord.filter((key) => !isModifier(key));
  // A chord may hold several ordinary keys, and each of them acts.
  const strokes = keys.map((key) => spell([...modifiers, key]));
  const shortcut = /ctrl|alt\b|super/.test(spell(modifiers));
  const characters = keys.map(({ keysym }) => characterOf(keysym)).join('');
  const enter = keys.some(({ name }) => name === 'Return');
  // Space presses a button whatever is held with it.
  const gesture = keystrokes(characters, enter, facts);
  return {
    ...gesture,
    text: shortcut ? '' : characters,
    // GTK enters a character by its number after ctrl+shift+u.
    transfers: strokes.some((stroke) => TRANSFER.test(stroke) || stroke === 'ctrl+shift+u'),
    retreats: strokes.every((stroke) => RETREAT.test(stroke)),
    // Where Enter is a new line, ctrl+Enter commonly sends.
    activates: gesture.activates ?? (enter && shortcut ? facts.submits : undefined),
  };
}

function keystrokes(text: string, enter: boolean, { field, control, submits }: Facts): Gesture {
  let activates: Control | undefined;
  if (enter && field?.kind !== 'document') activates = submits ?? (field ? undefined : control);
  else if (!field && text.includes(' ')) activates = control;
  return { keyboard: true, text, transfers: false, enter, retreats: text === '' && !enter, activates };
}

/** A character outside Latin-1 that has a keysym of its own is given as U+FFFD: it is enough that it is one. */
function characterOf(keysym: number): string {
  if (keysym >= 0x20 && keysym <= 0xff) return String.fromCharCode(keysym);
  if (keysym === KEYPAD.offset) return ' ';
  if (keysym >= KEYPAD.first && keysym <= KEYPAD.last) return String.fromCharCode(keysym - KEYPAD.offset);
  const point = keysym - UNICODE_KEYSYMS;
  if (point > 0 && point <= 0x10ffff) return String.fromCodePoint(point);
  return keysym < 0xfd00 ? '\ufffd' : '';
}

function sameControl(a: Control | undefined, b: Control | undefined): boolean {
  return a?.role === b?.role && a?.name === b?.name;
}
