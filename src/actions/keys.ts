import { createRequire } from 'node:module';
import { ActionError } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { Chord, Key } from './action.ts';

/** Each key's one name, its keysym, and what else models call it (in lower case, without separators). */
const NAMED: [name: string, keysym: number, ...aliases: string[]][] = [
  ['ctrl', 0xffe3, 'control', 'ctl', 'strg', 'ctrlleft', 'controlleft', 'leftctrl', 'lctrl', 'ctrll'],
  ['ctrl', 0xffe4, 'ctrlright', 'controlright', 'rightctrl', 'rctrl', 'ctrlr'],
  ['shift', 0xffe1, 'shiftleft', 'leftshift', 'lshift'],
  ['shift', 0xffe2, 'shiftright', 'rightshift', 'rshift'],
  ['alt', 0xffe9, 'option', 'opt', 'altleft', 'leftalt', 'lalt'],
  ['alt', 0xffea, 'altright', 'rightalt', 'ralt'],
  ['super', 0xffeb, 'cmd', 'command', 'meta', 'metaleft', 'win', 'windows', 'winleft'],
  ['super', 0xffec, 'metaright', 'winright'],
  ['altgr', 0xfe03, 'altgraph'],
  ['Return', 0xff0d, 'enter', 'ret'],
  // These activate a control just as Return does, so a rule on Return has to see them.
  ['Return', 0xff8d, 'numpadenter'],
  ['Return', 0xfe34],
  ['Return', 0xff0a],
  ['space', 0x20, 'spacebar'],
  ['space', 0xff80],
  ['Tab', 0xff09],
  ['Escape', 0xff1b, 'esc'],
  ['BackSpace', 0xff08, 'bksp'],
  ['Delete', 0xffff, 'del'],
  ['Insert', 0xff63, 'ins'],
  ['Home', 0xff50],
  ['End', 0xff57],
  ['Page_Up', 0xff55, 'pgup'],
  ['Page_Down', 0xff56, 'pgdn', 'pgdown'],
  ['Left', 0xff51, 'arrowleft', 'leftarrow'],
  ['Up', 0xff52, 'arrowup', 'uparrow'],
  ['Right', 0xff53, 'arrowright', 'rightarrow'],
  ['Down', 0xff54, 'arrowdown', 'downarrow'],
  ['Caps_Lock', 0xffe5, 'caps'],
  ['Print', 0xff61, 'printscreen', 'prtsc', 'prtscr'],
  ['Menu', 0xff67, 'contextmenu', 'apps'],
  ['XF86Back', 0x1008ff26, 'browserback'],
  ['XF86Forward', 0x1008ff27, 'browserforward'],
  ['XF86Reload', 0x1008ff73, 'browserrefresh'],
  ['-', 0x2d, 'dash', 'hyphen'],
  ['=', 0x3d, 'equals'],
  ['.', 0x2e, 'dot'],
  ['`', 0x60, 'backtick', 'backquote'],
  ["'", 0x27, 'quote'],
  ['~', 0x7e, 'tilde'],
  ...Array.from({ length: 24 }, (_, index): [string, number] => [`F${index + 1}`, 0xffbe + index]),
];

const MAX_KEYS = 8;
const MODIFIERS = new Set(['ctrl', 'shift', 'alt', 'super', 'altgr']);
const CONTROL_CHARACTERS: Record<string, number> = { '\n': 0xff0d, '\t': 0xff09 };

const fold = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');

const BY_ALIAS = new Map(
  NAMED.toReversed().flatMap(([name, keysym, ...aliases]) =>
    [fold(name), ...aliases].filter(Boolean).map((alias) => [alias, keysym] as const),
  ),
);
const NAMES = new Map(NAMED.map(([name, keysym]) => [keysym, name]));

/** The keysym that types a character. */
export function keysymOf(character: string): number {
  const code = character.codePointAt(0) ?? 0;
  return CONTROL_CHARACTERS[character] ?? (code < 0x100 ? code : 0x1000000 + code);
}

export function isModifier(key: Key): boolean {
  return MODIFIERS.has(key.name);
}

/** X's own table of names. It is large, so it is read only for a name that is not above. */
function xKey(name: string): Key | undefined {
  const table = createRequire(import.meta.url)('x11/lib/keysyms.js') as Record<string, { code: number }>;
  const folded = `xk${fold(name)}`;
  // Where two names differ only in case, the small letter comes last.
  const found = Object.hasOwn(table, `XK_${name}`)
    ? `XK_${name}`
    : Object.keys(table).findLast((entry) => fold(entry) === folded);
  const keysym = found && found !== 'XK_VoidSymbol' ? table[found]?.code : undefined;
  if (!found || keysym === undefined) return undefined;
  return keyOf(keysym, keysym < 0x100 ? String.fromCharCode(keysym) : found.slice(3));
}

function keyOf(keysym: number, name: string): Key {
  return { name: NAMES.get(keysym) ?? name, keysym };
}

function parseKey(name: string): Key | undefined {
  if (/^[^\p{Cc}\p{Cs}]$|^[\n\t]$/u.test(name)) return keyOf(keysymOf(name), name);
  const keysym = BY_ALIAS.get(fold(name));
  if (keysym !== undefined) return keyOf(keysym, name);
  const web = /^(?:key([a-z])|digit(\d)|numpad(\w+))$/.exec(fold(name));
  if (web) return parseKey(web[1] ?? web[2] ?? `KP_${web[3]}`);
  return /^\w[\w -]*$/.test(name) ? xKey(name) : undefined;
}

function split(text: string): string[] {
  if (text.length === 1) return [text];
  const joined = text.trim().replace(/\b(ctrl|control|alt|shift|super|cmd)-(?=.)(?![lr]\b.*\+)/gi, '$1+');
  // A plus that follows a separator, or stands first, is the key itself.
  return joined.split(/(?<=[^+\s]|\+\s*\+)\s*\+\s*/);
}

/** Reads keys such as `ctrl+shift+t`, in any letter case. */
export function parseChord(text: string): Chord {
  const names = text.length > 200 ? undefined : split(text);
  if (!names || names.length > MAX_KEYS) {
    throw new ActionError(`A key combination has at most ${MAX_KEYS} keys. Use "type" for text.`);
  }
  return names.map((name) => {
    const key = parseKey(name);
    if (!key) {
      throw new ActionError(
        `"${oneLine(name)}" is not a key, so nothing was pressed. Give one combination, joined with "+", of ` +
          'ctrl, shift, alt, super, a single character, or a name such as Return, Tab, Escape, BackSpace, ' +
          'Delete, Left, Page_Down, Home or F5. Use "type" for text.',
      );
    }
    // In a shortcut the letter names the key: ctrl+S is not ctrl+shift+s.
    const lower = key.name.toLowerCase();
    return names.length > 1 && /^\p{Lu}$/u.test(key.name) && lower.length === 1
      ? { name: lower, keysym: keysymOf(lower) }
      : key;
  });
}

export function chordName(chord: Chord): string {
  return chord.map((key) => key.name).join('+');
}

/** A note for the result, where the model seems to take this desktop for a Mac. */
export function chordHint(text: string): string | undefined {
  return /\b(cmd|command|meta)\b/i.test(text)
    ? 'That pressed the Super key. This is Linux, where shortcuts use ctrl.'
    : undefined;
}
