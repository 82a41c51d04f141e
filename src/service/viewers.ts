import type { Duplex } from 'node:stream';
import { messageOf } from '../errors.ts';
import type { Gate } from '../gate/ports.ts';
import { Refusal } from './refusal.ts';
import { InputFilter } from './rfb.ts';

const MOST_VIEWERS = 16;
/** Long enough to reload the page, and short enough that a closed tab does not hold the agent up. */
const RECONNECT_MS = 15_000;

interface Connection {
  letGo(): void;
  close(): void;
}

interface Holder {
  viewer: string;
  /** Absent until the agent's hands are off. */
  handBack?: () => void;
  lapse?: NodeJS.Timeout;
}

/** The people who watch one desktop, and the one among them who may have taken it over. */
export class Viewers {
  readonly #connections = new Map<string, Connection>();
  readonly #changed: () => void;
  readonly #reconnectMs: number;
  #holder: Holder | undefined;

  constructor(changed: () => void, reconnectMs = RECONNECT_MS) {
    this.#changed = changed;
    this.#reconnectMs = reconnectMs;
  }

  get takenOver(): boolean {
    return this.#holder !== undefined;
  }

  requireRoom(viewer: string): void {
    if (this.#connections.size >= MOST_VIEWERS && !this.#connections.has(viewer))
      throw new Refusal('full', `A desktop has at most ${MOST_VIEWERS} viewers.`);
  }

  /** Joins a viewer to the VNC server. A new connection under the same name takes the old one's place. */
  connect(viewer: string, client: Duplex, server: Duplex): void {
    const holds = (): Holder | undefined => (this.#holder?.viewer === viewer ? this.#holder : undefined);
    const filter = new InputFilter(() => holds()?.handBack !== undefined);
    const connection: Connection = {
      letGo: () => {
        if (server.writable) server.write(filter.letGo());
      },
      close: () => {
        if (this.#connections.get(viewer) !== connection) return;
        this.#connections.delete(viewer);
        connection.letGo();
        server.unpipe(client).end().resume();
        client.destroy();
        const holder = holds();
        if (holder) holder.lapse = setTimeout(() => this.release(), this.#reconnectMs).unref();
      },
    };
    this.#connections.get(viewer)?.close();
    this.#connections.set(viewer, connection);
    clearTimeout(holds()?.lapse);

    client.on('data', (bytes: Buffer) => {
      try {
        if (server.writable && !server.write(filter.pass(bytes))) client.pause();
      } catch {
        connection.close();
      }
    });
    server.on('drain', () => client.resume()).pipe(client);
    for (const side of [client, server]) {
      for (const event of ['end', 'error', 'close']) side.on(event, () => connection.close());
    }
  }

  /** Pauses the agent, and only then lets this viewer's input through. */
  async takeOver(viewer: string, gate: Gate, person: string): Promise<void> {
    if (this.#holder?.viewer === viewer) return;
    if (this.#holder) throw new Refusal('conflict', 'Someone else has taken this desktop over.');
    if (!this.#connections.has(viewer))
      throw new Refusal('conflict', "This viewer is not connected to the desktop's VNC socket.");
    const holder: Holder = (this.#holder = { viewer });
    try {
      const turn = await gate.takeOver(person);
      if (this.#holder === holder) holder.handBack = () => turn.handBack();
      else turn.handBack();
    } catch (error) {
      if (this.#holder === holder) this.release();
      throw new Refusal('conflict', messageOf(error));
    }
    this.#changed();
  }

  handBack(viewer: string): void {
    if (this.#holder && this.#holder.viewer !== viewer)
      throw new Refusal('conflict', 'Only the viewer that took this desktop over can hand it back.');
    this.release();
  }

  /** Gives the desktop back to the agent, whoever has it. */
  release(): void {
    const holder = this.#holder;
    if (!holder) return;
    this.#holder = undefined;
    clearTimeout(holder.lapse);
    this.#connections.get(holder.viewer)?.letGo();
    try {
      holder.handBack?.();
    } catch {
      // The journal cannot be written. The agent's next step finds that out, and ends the run.
    }
    this.#changed();
  }

  close(): void {
    this.release();
    for (const connection of this.#connections.values()) connection.close();
  }
}
