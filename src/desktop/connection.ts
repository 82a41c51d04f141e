import type { Size } from '../actions/geometry.ts';
import { EnvironmentError } from '../errors.ts';
import {
  createClient,
  EVENT_MASK,
  type Extensions,
  type Reply,
  type XClient,
  type XDisplay,
  type XEvent,
} from './x11.ts';

/** An X server that says nothing for this long is taken for lost. */
const REPLY_DEADLINE_MS = 30_000;
const MAX_PROPERTY_WORDS = 4096;

/** The one open connection to an X server. Once the server is gone, every call throws EnvironmentError. */
export class Connection {
  readonly client: XClient;
  readonly root: number;
  /** A window of our own that is never shown. The window manager answers by setting properties on it. */
  readonly probe: number;
  readonly size: Size;
  readonly keycodes: { first: number; count: number };
  readonly #waiting = new Set<(error: Error) => void>();
  readonly #atoms = new Map<string, Promise<number>>();
  readonly #listeners = new Set<(event: XEvent) => void>();
  #lost: EnvironmentError | undefined;

  static async open(target: { display: string } | { socket: string }): Promise<Connection> {
    let timer: NodeJS.Timeout | undefined;
    const display = await new Promise<XDisplay>((resolve, reject) => {
      const client = createClient(target, (error, opened) => (error ? reject(error) : resolve(opened)));
      client.on('error', reject);
      timer = setTimeout(() => {
        reject(new Error(`it did not answer in ${REPLY_DEADLINE_MS / 1000} s`));
        client.stream?.destroy();
      }, REPLY_DEADLINE_MS);
    }).finally(() => clearTimeout(timer));
    return new Connection(display);
  }

  private constructor({ client, screen: screens, min_keycode, max_keycode }: XDisplay) {
    const screen = screens[Number(client.screenNum)];
    if (screen?.root_depth !== 24) {
      client.stream?.destroy();
      throw new Error('it has no screen of 24-bit colour');
    }
    this.client = client;
    this.root = screen.root;
    this.size = { width: screen.pixel_width, height: screen.pixel_height };
    this.keycodes = { first: min_keycode, count: max_keycode - min_keycode + 1 };
    // The package shares one table of atoms among all its clients, but each server numbers its own.
    client.atoms = { ...client.atoms };
    client.on('event', (event: XEvent) => this.#listeners.forEach((listener) => listener(event)));
    for (const ending of ['end', 'close']) client.stream?.on(ending, () => this.#lose('has gone'));
    client.ChangeWindowAttributes(this.root, { eventMask: EVENT_MASK.substructure | EVENT_MASK.property });
    this.probe = client.AllocID();
    client.CreateWindow(this.probe, this.root, 0, 0, 1, 1, 0, 0, 0, 0, { eventMask: EVENT_MASK.property });
  }

  /** Makes a request that has a reply. */
  ask<T>(request: (reply: Reply<T>) => void): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#lost) throw this.#lost;
      const timer = setTimeout(() => this.#lose('has stopped answering'), REPLY_DEADLINE_MS);
      const finish = (error: Error | null | undefined, value?: T): boolean => {
        clearTimeout(timer);
        this.#waiting.delete(finish);
        if (error) reject(error);
        else resolve(value as T);
        return true;
      };
      this.#waiting.add(finish);
      try {
        request(finish);
      } catch (error) {
        // Left running, the timer would give up a server that was never asked.
        finish(error as Error);
      }
    });
  }

  /** As `ask`, about a window that may have closed meanwhile. */
  async askWindow<T>(request: (reply: Reply<T>) => void): Promise<T | undefined> {
    try {
      return await this.ask(request);
    } catch (error) {
      if (error instanceof EnvironmentError) throw error;
      return undefined;
    }
  }

  /** Resolves once the server has carried out everything sent so far, and its events have arrived. */
  async sync(): Promise<void> {
    await this.ask((reply) => this.client.GetInputFocus(reply));
  }

  extension<K extends keyof Extensions>(name: K): Promise<Extensions[K]> {
    return this.ask<Extensions[K]>((reply) => this.client.require(name, reply)).catch(() => {
      throw this.#lost ?? new EnvironmentError(`The X server lacks the ${name.toUpperCase()} extension.`);
    });
  }

  atom(name: string): Promise<number> {
    const atom =
      this.#atoms.get(name) ?? this.ask<number>((reply) => this.client.InternAtom(false, name, reply));
    this.#atoms.set(name, atom);
    return atom;
  }

  /** Empty where the window or the property is missing. */
  async property(window: number, name: string): Promise<Buffer> {
    const atom = await this.atom(name);
    const found = await this.askWindow<{ data: Buffer }>((reply) =>
      this.client.GetProperty(0, window, atom, 0, 0, MAX_PROPERTY_WORDS, reply),
    );
    return found?.data ?? Buffer.alloc(0);
  }

  /** A property that lists windows, atoms or numbers. */
  async numbers(window: number, name: string): Promise<number[]> {
    const data = await this.property(window, name);
    return Array.from({ length: data.length >> 2 }, (_, index) => data.readUInt32LE(index * 4));
  }

  /** Whether a property that lists atoms holds this one. */
  async lists(window: number, name: string, atom: string): Promise<boolean> {
    const [listed, wanted] = await Promise.all([this.numbers(window, name), this.atom(atom)]);
    return listed.includes(wanted);
  }

  /** Returns the way to stop listening. */
  listen(listener: (event: XEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  close(): void {
    this.#lose('was closed');
  }

  #lose(how: string): void {
    const lost = (this.#lost ??= new EnvironmentError(`The desktop's X server ${how}.`));
    for (const fail of this.#waiting) fail(lost);
    this.client.stream?.destroy();
  }
}
