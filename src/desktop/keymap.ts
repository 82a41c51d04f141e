import type { Connection } from './connection.ts';

/** F13 to F24, which no application binds. Borrowing the media keys would trigger Chromium's shortcuts. */
const UNUSED_KEYS = { first: 191, last: 202 };
/** A change rewrites the keys between the lent ones too, on every keyboard. From here on, layouts do not differ. */
const FIRST_SPARE_KEY = 149;
const [MAPPING_NOTIFY, OF_KEYBOARD, INPUT_FOCUS] = [34, 1, 1];
const LEFT_TAB = 0xfe20;

export interface Stroke {
  keycode: number;
  shifted: boolean;
}

/** The keyboard's layout at one moment, and the keys lent to characters that it lacks. */
export class Keymap {
  readonly #x: Connection;
  readonly #rows: number[][];
  readonly #own = new Map<number, Stroke>();
  readonly #spare: number[] = [];
  readonly #changed = new Set<number>();
  #lent = new Map<number, Stroke>();

  static async read(x: Connection): Promise<Keymap> {
    const [rows, modifiers] = await Promise.all([
      x.ask<number[][]>((reply) => x.client.GetKeyboardMapping(x.keycodes.first, x.keycodes.count, reply)),
      x.ask<number[][]>((reply) => x.client.GetModifierMapping(reply)),
    ]);
    return new Keymap(x, rows, new Set(modifiers.flat()));
  }

  private constructor(x: Connection, rows: number[][], modifiers: Set<number>) {
    this.#x = x;
    this.#rows = rows;
    rows.forEach((row, index) => {
      const keycode = x.keycodes.first + index;
      const unused = keycode >= UNUSED_KEYS.first && keycode <= UNUSED_KEYS.last;
      // Keycode 8 is "no key" to Chromium.
      if (keycode === 8) return;
      const empty = keycode >= FIRST_SPARE_KEY && row.every((keysym) => keysym === 0);
      if ((unused || empty) && !modifiers.has(keycode)) {
        this.#spare.push(keycode);
        return;
      }
      const [plain = 0, shifted = 0] = row;
      if (plain && !this.#own.has(plain)) this.#own.set(plain, { keycode, shifted: false });
      // The second level of other keys, such as the keypad's, is not reached by Shift alone.
      const byShift = shifted < 0xfe00 || shifted > 0xffff || shifted === LEFT_TAB;
      if (shifted && byShift && !this.#own.has(shifted)) this.#own.set(shifted, { keycode, shifted: true });
    });
  }

  get spareKeys(): number {
    return this.#spare.length;
  }

  /** Whether an application may still need a lent key to read what it was sent. */
  get lending(): boolean {
    return this.#changed.size > 0;
  }

  owns(keysym: number): boolean {
    return this.#own.has(keysym);
  }

  stroke(keysym: number): Stroke | undefined {
    return this.#own.get(keysym) ?? this.#lent.get(keysym);
  }

  /** Puts these keysyms on spare keys, in place of those lent before. Only once those run out is Shift needed. */
  lend(keysyms: readonly number[]): void {
    const keys = this.#spare.slice(0, keysyms.length);
    this.#lent = new Map();
    keysyms.forEach((keysym, index) => {
      this.#lent.set(keysym, { keycode: keys[index % keys.length] as number, shifted: index >= keys.length });
    });
    for (const keycode of keys) this.#changed.add(keycode);
    // A letter alone on a key would be split into its small and capital forms, so both levels are given.
    const rowOf = (index: number): number[] =>
      [index, index + keys.length].map((at) => keysyms[at] ?? keysyms[index] ?? 0);
    this.#write(new Map(keys.map((keycode, index) => [keycode, rowOf(index)])));
  }

  restore(): void {
    this.#write(new Map([...this.#changed].map((keycode) => [keycode, this.#original(keycode)])));
    this.#changed.clear();
    this.#lent.clear();
  }

  #original(keycode: number): number[] {
    return this.#rows[keycode - this.#x.keycodes.first] ?? [];
  }

  /**
   * For each request every application reads the keymap again, and a window manager may grab all its keys again,
   * which takes Openbox 40 ms. So there is one, which gives the keys in between what they have.
   */
  #write(rows: Map<number, number[]>): void {
    if (rows.size === 0) return;
    const [lowest, highest] = [Math.min(...rows.keys()), Math.max(...rows.keys())];
    const keysyms: number[] = [];
    for (let keycode = lowest; keycode <= highest; keycode++) {
      const row = rows.get(keycode) ?? this.#original(keycode);
      keysyms.push(...this.#original(keycode).map((_, level) => row[level] ?? 0));
    }
    this.#x.client.ChangeKeyboardMapping(lowest, this.#original(lowest).length, keysyms);
    // Chromium does not ask to hear of such changes, and would take a lent key for the one it was before.
    const { first, count } = this.#x.keycodes;
    const notice = Buffer.alloc(32);
    notice.set([MAPPING_NOTIFY, 0, 0, 0, OF_KEYBOARD, first, count]);
    this.#x.client.SendEvent(INPUT_FOCUS, 0, 0, notice);
  }
}
