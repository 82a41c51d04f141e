// What a VNC viewer sends (RFC 6143, and the extensions that noVNC uses).

const VERSION = /^RFB 003\.00[78]\n$/;
const NO_SECURITY = 1;
const [SET_ENCODINGS, KEY, POINTER, CUT_TEXT, RESIZE, EXTENDED_KEY] = [2, 4, 5, 6, 251, 255];

/** For each message: the bytes that it always has, and how many more those announce. */
const LENGTHS = new Map<number, [number, ((head: Buffer) => number)?]>([
  [0, [20]], // Set the pixel format.
  [SET_ENCODINGS, [4, (head) => 4 * head.readUInt16BE(2)]],
  [3, [10]], // Ask for an update.
  [KEY, [8]],
  [POINTER, [6]],
  // The extended clipboard gives its length as a negative number.
  [CUT_TEXT, [8, (head) => Math.abs(head.readInt32BE(4))]],
  [150, [10]], // Turn on continuous updates.
  [248, [9, (head) => head.readUInt8(8)]], // A fence.
  [RESIZE, [8, (head) => 16 * head.readUInt8(6)]],
  [EXTENDED_KEY, [12]],
]);

// Extended keys, the extended clipboard and extended mouse buttons are never agreed on. The last would change
// the length of a pointer message, and the server would then split the stream elsewhere than this file does.
const NEVER_OFFERED = new Set([-258, 0xc0a1e5ce | 0, -316]);

/** Stands between a viewer and the VNC server, and passes on only whole messages that it knows. */
export class InputFilter {
  readonly #mayAct: () => boolean;
  readonly #keysDown = new Set<number>();
  #stage: 'version' | 'security' | 'init' | 'messages' = 'version';
  #unread: Buffer = Buffer.alloc(0);
  #skipping = 0;
  #buttonsDown: Buffer | undefined;

  /** Keys and the pointer pass while `mayAct` holds. The clipboard and resizing never do. */
  constructor(mayAct: () => boolean) {
    this.#mayAct = mayAct;
  }

  /** Returns what the server may be sent. Throws at anything that it cannot make out. */
  pass(bytes: Buffer): Buffer {
    this.#unread = Buffer.concat([this.#unread, bytes]);
    const passed: Buffer[] = [];
    for (let next; (next = this.#next());) passed.push(next);
    return Buffer.concat(passed);
  }

  /** The messages that release every key and button that the viewer holds. */
  letGo(): Buffer {
    const releases: Buffer[] = [...this.#keysDown].map((keysym) => {
      const message = Buffer.from([KEY, 0, 0, 0, 0, 0, 0, 0]);
      message.writeUInt32BE(keysym, 4);
      return message;
    });
    if (this.#buttonsDown) releases.push(Buffer.from([POINTER, 0, ...this.#buttonsDown.subarray(2)]));
    this.#keysDown.clear();
    this.#buttonsDown = undefined;
    return Buffer.concat(releases);
  }

  #take(length: number): Buffer | undefined {
    if (this.#unread.length < length) return undefined;
    const taken = this.#unread.subarray(0, length);
    this.#unread = this.#unread.subarray(length);
    return taken;
  }

  /** Undefined until more has arrived, and empty for a message that is dropped. */
  #next(): Buffer | undefined {
    this.#skipping -= this.#take(Math.min(this.#skipping, this.#unread.length))?.length ?? 0;
    const [first] = this.#unread;
    if (first === undefined) return undefined;
    switch (this.#stage) {
      case 'version': {
        const version = this.#take(12);
        if (version && !VERSION.test(version.toString())) throw new Error('Only RFB 3.7 and 3.8 are spoken.');
        if (version) this.#stage = 'security';
        return version;
      }
      case 'security':
        if (first !== NO_SECURITY) throw new Error('The only security type is None.');
        this.#stage = 'init';
        return this.#take(1);
      case 'init':
        this.#stage = 'messages';
        // Always shared, so that no viewer can shut the others out.
        return this.#take(1)?.fill(1);
      case 'messages':
        return this.#message(first);
    }
  }

  #message(type: number): Buffer | undefined {
    const [head, more] = LENGTHS.get(type) ?? [];
    if (head === undefined) throw new Error(`The message type ${type} is not known.`);
    if (this.#unread.length < head) return undefined;
    const length = head + (more?.(this.#unread) ?? 0);
    const dropped = Buffer.alloc(0);
    if (type === CUT_TEXT || type === RESIZE || type === EXTENDED_KEY) {
      this.#skipping = length;
      return dropped;
    }
    const message = this.#take(length);
    if (message && type === SET_ENCODINGS) return withoutInputExtensions(message);
    if (!message || (type !== KEY && type !== POINTER)) return message;
    if (!this.#mayAct()) return dropped;
    if (type === POINTER) this.#buttonsDown = message[1] ? message : undefined;
    else if (message[1]) this.#keysDown.add(message.readUInt32BE(4));
    else this.#keysDown.delete(message.readUInt32BE(4));
    return message;
  }
}

function withoutInputExtensions(message: Buffer): Buffer {
  const kept: Buffer[] = [];
  for (let at = 4; at < message.length; at += 4) {
    if (!NEVER_OFFERED.has(message.readInt32BE(at))) kept.push(message.subarray(at, at + 4));
  }
  const head = Buffer.from([SET_ENCODINGS, 0, 0, 0]);
  head.writeUInt16BE(kept.length, 2);
  return Buffer.concat([head, ...kept]);
}
