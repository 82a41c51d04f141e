import type { Block, Body } from './request.ts';

export type Fault =
  /** An error in place of the reply. `retryAfter` is in seconds. */
  | { status: number; message?: string; retryAfter?: number }
  /**
   * A stream that breaks after its blocks: by an `overloaded_error` event, a cut socket, an end before
   * `message_stop`, or silence.
   */
  | { stream: 'error' | 'cut' | 'end' | 'hang' };

export interface FullTurn {
  /** Calls are written in the toolset's form, and sent in the form that the request declares. */
  content?: Block[];
  /** Default: `tool_use` where there is a call, else `end_turn`. `max_tokens` cuts the last call's input. */
  stopReason?: string;
  stopDetails?: object;
  /** Replaces the simulated counts. */
  usage?: Record<string, number>;
  fault?: Fault;
}

/** One reply of the model: its last words, its blocks, or all that can be said of it. */
export type Turn = string | Block[] | FullTurn;

/** `index` counts the turns played so far. Requests for a summary are answered without the script. */
export type Player = (request: { body: Body; index: number }) => Turn | undefined | Promise<Turn | undefined>;

export type Script = (Turn | Player)[] | Player;

export async function play(script: Script, body: Body, index: number): Promise<FullTurn | undefined> {
  const entry = Array.isArray(script) ? script[index] : script;
  const turn = typeof entry === 'function' ? await entry({ body, index }) : entry;
  if (typeof turn === 'string') return { content: [{ type: 'text', text: turn }] };
  return Array.isArray(turn) ? { content: turn } : turn;
}
