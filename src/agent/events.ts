import type { Stop } from '../actions/action.ts';
import type { ImageBlock, TextBlock, ToolResult, ToolUse, Usage } from '../actions/wire.ts';

/** The loop looks into the first four. The others go back to the API as they came. */
export type Block =
  TextBlock | ImageBlock | ToolUse | ToolResult | { type: 'thinking' | 'redacted_thinking' | 'compaction' };

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

/** `restart`: the history starts anew with this message. */
export type MessageEvent = Message & { type: 'message'; restart?: true; requestId?: string };

/** `pruning` and `unbinding` change how the history is sent, so a resumed run replays them. */
export interface NoteEvent {
  type: 'note';
  topic: 'retry' | 'dropped' | 'summary' | 'pruning' | 'unbinding' | 'repeating';
  text: string;
}

export interface TurnEvent {
  type: 'turn';
  requestId: string | null;
  stopReason: string | null;
  usage: Usage;
  costUsd: number | null;
  durationMs: number;
}

/** A piece of the model's words or of its summarised thinking, as it arrives. */
export interface DeltaEvent {
  type: 'delta';
  kind: 'text' | 'thinking';
  text: string;
}

export type LoopEvent = MessageEvent | NoteEvent | TurnEvent | DeltaEvent;

/** Thrown to end the run before the model has ended its turn. */
export class Halt extends Error {
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.reason);
    this.stop = stop;
  }
}
