import type { Chord, InputAction } from '../actions/action.ts';
import { chordName, isModifier, parseChord } from '../actions/keys.ts';
import type { Observation } from '../actions/observation.ts';
import { ActionError } from '../errors.ts';

// One block can reach several controls. It is cut wherever its target may change, and each piece is judged
// on the screen that it meets.

export interface Cut {
  piece: InputAction;
  rest?: InputAction;
  /** For the result, where the action is not done quite as asked. */
  remark?: string;
}

const CARET_KEY = /^(?:Left|Right|Up|Down|Home|End|Page_Up|Page_Down|BackSpace)$/;
/** Safe to press together: none of them moves the focus or confirms anything. */
const PLAYING_KEY = /^(?:.|space|Left|Right|Up|Down)$/u;
/** Shorter than any delay before a held key repeats. */
const SINGLE_PRESS_SECONDS = 0.1;

const OPEN: InputAction = { kind: 'key', chord: parseChord('alt+o'), repeat: 1 };

const ordinary = (chord: Chord): string[] => chord.filter((key) => !isModifier(key)).map(({ name }) => name);

/** Whether a key takes characters out of a field. */
export function erases(action: InputAction): boolean {
  return 'chord' in action && ordinary(action.chord).some((name) => /BackSpace|Delete/.test(name));
}

/** In `Tab+Return` the second key would land on a control that no one has looked at. */
export function refuseCompound(action: InputAction): void {
  const chord = 'chord' in action ? action.chord : 'hold' in action ? action.hold : [];
  const keys = ordinary(chord);
  const several = 'hold' in action || keys.length > 1;
  const shortcut = keys.length > 1 && /ctrl|alt|super/.test(chordName(chord.filter(isModifier)));
  if (shortcut || (several && !keys.every((name) => PLAYING_KEY.test(name)))) {
    throw new ActionError(
      `${chordName(chord)} cannot be pressed ${'hold' in action ? 'during a pointer action' : 'at once'}, so nothing ` +
        'was done. Combine ctrl, shift, alt or super with one other key, and press further keys in calls of their own.',
    );
  }
}

/** Chromium makes Cancel the default of its upload dialog, so Enter after a file's name would drop it unseen. */
export function asMeant(piece: InputAction, { application, window = '', field }: Observation): InputAction {
  const named =
    application === 'browser' && field?.kind === 'path' && field.value && /^Open Files?$/.test(window);
  const enter =
    piece.kind === 'type' ? piece.text === '\n' : piece.kind === 'key' && chordName(piece.chord) === 'Return';
  return named && enter ? OPEN : piece;
}

export function cut(action: InputAction, focus: Observation): Cut {
  const inDocument = focus.field?.kind === 'document';
  if (action.kind === 'type') {
    const length = lengthOfPiece(action.text, focus);
    const rest = action.text.slice(length);
    return {
      piece: { kind: 'type', text: action.text.slice(0, length) },
      rest: rest ? { kind: 'type', text: rest } : undefined,
    };
  }
  if (action.kind !== 'key' && action.kind !== 'hold_key') return { piece: action };
  const [key = ''] = ordinary(action.chord);
  const plain = action.chord.every((each) => !isModifier(each) || each.name === 'shift');
  const stays = CARET_KEY.test(key) || (plain && inDocument && (key !== 'Tab' || keepsTab(focus)));
  if (action.kind === 'key') {
    if (stays || action.repeat === 1) return { piece: action };
    return { piece: { ...action, repeat: 1 }, rest: { ...action, repeat: action.repeat - 1 } };
  }
  if (stays || !/^(?:Return|(?:KP_)?Delete)$/.test(key) || action.seconds <= SINGLE_PRESS_SECONDS)
    return { piece: action };
  return {
    piece: { kind: 'key', chord: action.chord, repeat: 1 },
    remark: `${key} was pressed once and not held, because it would repeat on whatever came up next. Use "key" with "repeat".`,
  };
}

/** Tab leaves a text area in a page or a dialog, but is typed in an editor and moves along a spreadsheet's row. */
function keepsTab({ url, application }: Observation): boolean {
  return url === undefined && application !== 'browser';
}

function lengthOfPiece(text: string, focus: Observation): number {
  const { field, control } = focus;
  if (field?.kind === 'document' && keepsTab(focus)) return text.length;

  // Space presses a button that has the focus.
  const breaks = field?.kind === 'document' ? /\t/ : !field && control ? /[\n\t ]/ : /[\n\t]/;
  const index = text.search(breaks);
  return index < 0 ? text.length : Math.max(1, index);
}
