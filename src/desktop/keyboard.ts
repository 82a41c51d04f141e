import type { Chord } from '../actions/action.ts';
import { keysymOf } from '../actions/keys.ts';
import { ActionError } from '../errors.ts';
import type { Connection } from './connection.ts';
import { Keymap } from './keymap.ts';
import type { Windows } from './ports.ts';
import type { Settler } from './settle.ts';
import { isLibreOffice } from './windows.ts';
import type { Extensions } from './x11.ts';

const [KEY_PRESS, KEY_RELEASE] = [2, 3];
const SHIFT = 0xffe1;
const BREAKS = ['\n', '\t'].map(keysymOf);
const FIRST_ASTRAL = keysymOf('\u{10000}');
const CAPS_LOCK = { keysym: 0xffe5, mask: 2 };
/** Characters sent before the application must have caught up. It bounds what an abort cannot take back. */
const CHUNK = 500;
const READ_LIMIT_MS = 30_000;
/** The most that a cleanup waits, when the action itself has been cut short. */
const CLEANUP_LIMIT_MS = 1000;

/** Types through XTEST, and leaves the layout, the locks and the modifiers as it found them. */
export class Keyboard {
  readonly #x: Connection;
  readonly #xtest: Extensions['xtest'];
  readonly #xkb: Extensions['xkb'];
  readonly #windows: Windows;
  readonly #settler: Settler;

  constructor(
    x: Connection,
    xtest: Extensions['xtest'],
    xkb: Extensions['xkb'],
    windows: Windows,
    settler: Settler,
  ) {
    this.#x = x;
    this.#xtest = xtest;
    this.#xkb = xkb;
    this.#windows = windows;
    this.#settler = settler;
  }

  async type(text: string, signal: AbortSignal): Promise<void> {
    const keysyms = Array.from(text, keysymOf);
    const window = await this.#windows.focused();
    const reorders = window !== undefined && isLibreOffice(window);
    await this.#withKeymap(true, signal, async (keymap) => {
      for (let start = 0; start < keysyms.length;) {
        const { chunk, missing } = nextChunk(keysyms, start, keymap);
        if (start > 0) await this.#catchUp(start, keysyms.length, signal);
        if (missing.some((keysym) => !keymap.stroke(keysym))) await this.#lend(keymap, missing, signal);
        for (const [index, keysym] of chunk.entries()) {
          if (reorders && couldOvertake(keysym, keysyms[start + index - 1]))
            await this.#settler.drained(signal);
          const keycodes = keycodesOf(keymap, keysym);
          for (const keycode of keycodes) this.#send(true, keycode);
          for (const keycode of keycodes.reverse()) this.#send(false, keycode);
        }
        start += chunk.length;
      }
      if (reorders && BREAKS.includes(keysyms.at(-1) ?? 0)) await this.#settler.drained(signal);
      if (keymap.lending) await this.#catchUp(keysyms.length, keysyms.length, signal, false);
    });
  }

  press(chord: Chord, repeat: number, signal: AbortSignal): Promise<void> {
    return this.#withChord(chord, signal, async (keycodes) => {
      for (let count = 0; count < repeat; count++) await this.#down(keycodes, async () => {});
    });
  }

  /** Holds the keys while `action` runs, and lets go however it ends. */
  holding(chord: Chord, signal: AbortSignal, action: () => Promise<void>): Promise<void> {
    if (chord.length === 0) return action();
    return this.#withChord(chord, signal, (keycodes) => this.#down(keycodes, action));
  }

  async #down(keycodes: number[], action: () => Promise<void>): Promise<void> {
    for (const keycode of keycodes) this.#send(true, keycode);
    try {
      await action();
    } finally {
      for (const keycode of keycodes.toReversed()) this.#send(false, keycode);
    }
  }

  #withChord(chord: Chord, signal: AbortSignal, use: (keycodes: number[]) => Promise<void>): Promise<void> {
    const keysyms = chord.map((key) => key.keysym);
    return this.#withKeymap(!keysyms.includes(CAPS_LOCK.keysym), signal, async (keymap) => {
      await this.#lend(keymap, [...new Set(keysyms.filter((keysym) => !keymap.owns(keysym)))], signal);
      await use([...new Set(keysyms.flatMap((keysym) => keycodesOf(keymap, keysym)))]);
      if (keymap.lending) await this.#settler.read(READ_LIMIT_MS, signal);
    });
  }

  /** `unlock` lifts Caps Lock and selects the first layout meanwhile. Each event carries that state with it. */
  async #withKeymap(
    unlock: boolean,
    signal: AbortSignal,
    use: (keymap: Keymap) => Promise<void>,
  ): Promise<void> {
    const xkb = this.#xkb;
    const [keymap, { lockedMods, lockedGroup }] = await Promise.all([
      Keymap.read(this.#x),
      this.#x.ask<{ lockedMods: number; lockedGroup: number }>((reply) =>
        xkb.GetState(xkb.UseCoreKbd, reply),
      ),
    ]);
    const locked = unlock && (lockedMods & CAPS_LOCK.mask || lockedGroup);
    const lock = (mods: number, group: number): void =>
      xkb.LatchLockState(xkb.UseCoreKbd, CAPS_LOCK.mask, mods & CAPS_LOCK.mask, true, group, 0, 0, false, 0);
    if (locked) lock(0, 0);
    try {
      await use(keymap);
    } finally {
      if (keymap.lending && signal.aborted)
        await this.#settler.read(CLEANUP_LIMIT_MS, new AbortController().signal);
      keymap.restore();
      if (locked) lock(lockedMods, lockedGroup);
      await this.#x.sync();
    }
  }

  /** Chromium hears of the change on a second connection, so a key sent at once could arrive before the news. */
  async #lend(keymap: Keymap, keysyms: number[], signal: AbortSignal): Promise<void> {
    if (keysyms.length === 0) return;
    keymap.lend(keysyms);
    // Changes that the window manager has yet to follow would pile up, and it freezes the pointer meanwhile.
    await this.#settler.managed(signal);
    for (let turn = 0; turn < 2; turn++) await this.#settler.read(READ_LIMIT_MS, signal);
  }

  /** Applications read the keymap late, so a lent key must keep its meaning until they have read it. */
  async #catchUp(sent: number, total: number, signal: AbortSignal, more = true): Promise<void> {
    if (!(await this.#settler.read(READ_LIMIT_MS, signal))) {
      throw new ActionError(
        `The application stopped reading the keyboard after ${sent} of ${total} characters were sent. ` +
          'Look at what arrived before typing more.',
      );
    }
    // A browser reads keys at once and queues them for the page, so let that drain too.
    if (more && sent % CHUNK === 0) await this.#settler.catchUp(signal);
  }

  #send(down: boolean, keycode: number): void {
    this.#xtest.FakeInput(down ? KEY_PRESS : KEY_RELEASE, keycode, 0, 0, 0, 0);
  }
}

/**
 * LibreOffice acts on Enter and Tab only once no key waits, so later text would get ahead of them. It also holds
 * ordinary characters back while keys wait, and lets an emoji get ahead of those.
 */
function couldOvertake(keysym: number, previous: number | undefined): boolean {
  if (previous === undefined) return false;
  return BREAKS.includes(previous) || (keysym >= FIRST_ASTRAL && previous < FIRST_ASTRAL);
}

/** The keys to press, in order. */
function keycodesOf(keymap: Keymap, keysym: number): number[] {
  const stroke = keymap.stroke(keysym);
  if (!stroke)
    throw new ActionError('This keyboard layout lacks that key, and has no spare key to put it on.');
  return stroke.shifted ? [...keycodesOf(keymap, SHIFT), stroke.keycode] : [stroke.keycode];
}

/** The longest run from `start` whose missing characters fit on the spare keys, up to a multiple of CHUNK. */
function nextChunk(keysyms: number[], start: number, keymap: Keymap): { chunk: number[]; missing: number[] } {
  const rest = keysyms.slice(start, start - (start % CHUNK) + CHUNK);
  const missing = new Set<number>();
  const end = rest.findIndex((keysym) => {
    if (keymap.owns(keysym) || missing.has(keysym)) return false;
    if (missing.size >= Math.max(1, keymap.spareKeys * 2)) return true;
    missing.add(keysym);
    return false;
  });
  return { chunk: end < 0 ? rest : rest.slice(0, end), missing: [...missing] };
}
