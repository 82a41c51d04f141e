import type { Picture, StepStatus, Stop } from '../actions/action.ts';
import type { Observation } from '../actions/observation.ts';
import type { ToolResult, ToolUse } from '../actions/wire.ts';
import type { Observer } from '../desktop/ports.ts';
import type { QuestionEntry } from '../journal/entries.ts';
import type { StrayPasswords } from './strays.ts';

export interface Question extends Omit<QuestionEntry, 'type' | 'screenshot'> {
  runId: string;
  /** The absolute path of the picture with the target marked. */
  screenshot: string | null;
  /** For a held request, its method and address: the reviewer may allow these for the rest of the run. */
  route?: string;
}

export interface Answer {
  approved: boolean;
  reviewer: string;
  /** The model is told this. */
  reason?: string;
  /** Allows the question's `route` for the rest of the run. */
  always?: boolean;
}

/** Asks a person. `signal` fires when the question no longer stands. To throw is to refuse. */
export type Approver = (question: Question, signal: AbortSignal) => Promise<Answer>;

/** A tool of the caller's own. It passes the gate like any other. */
export interface CustomTool {
  name: string;
  description: string;
  /** JSON Schema. */
  inputSchema: Record<string, unknown>;
  /** Checks the input before the policy sees it. Throws ActionError. */
  parse(input: unknown): unknown;
  run(input: unknown, signal: AbortSignal): Promise<string>;
  /** True for a tool that only talks to the loop, as `report` does. Even `view-only` allows it. */
  inert?: boolean;
}

export interface BatchOptions {
  requestId?: string;
  /** On abort the batch still resolves, with a result for every block. */
  signal?: AbortSignal;
  /** Given the gate's own observation, just before each input. What it returns is why that must not happen. */
  objection?: (seen: Observation) => string | undefined;
  /** No picture follows these blocks, so none is made ahead. */
  unwatched?: boolean;
}

export interface BatchResult {
  /** Exactly one for each block, in order. */
  results: ToolResult[];
  statuses: StepStatus[];
  /** Set when the run must end. Every later batch is refused. */
  stop?: Stop;
}

export interface Look {
  picture: Picture;
  /** What the model should be told with it: masks, blocked requests. */
  notes: string[];
}

/** Reads the desktop for deskhand's own use, and can change nothing. It is not masked, so no model gets it. */
export interface Lookout extends Pick<Observer, 'observe' | 'controls' | 'form' | 'pageText' | 'unsaved'> {
  /** Waits until the applications have reacted to the last input. */
  rested(signal: AbortSignal): Promise<void>;
  /** Whether a request that could change the screen is on its way. */
  loading(): boolean;
  /** The ids of the open windows. */
  windows(): Promise<number[]>;
}

/** The one path for every action. Batches queue, and never interleave. */
export interface Gate {
  batch(calls: readonly ToolUse[], options?: BatchOptions): Promise<BatchResult>;
  /**
   * A settled picture that no block asked for. It is decided, masked and stored like a screenshot, and
   * becomes the last step's picture. Where the policy refuses it there is no `look`.
   */
  look(signal?: AbortSignal): Promise<{ look?: Look; stop?: Stop }>;
  /** Puts each secret's placeholder in place of its value, however it is encoded. */
  redact(text: string): string;
  /** The passwords that were written out in this run, which its record leaves out. */
  readonly strays: StrayPasswords;
  /** Waits for held requests, then says which sends were tried and stayed refused. */
  refusedSends(signal?: AbortSignal): Promise<Stop[]>;
  /** A person takes the desktop: the running batch is voided, and new ones wait until it is handed back. */
  takeOver(person: string): Promise<{ handBack: () => void }>;
}
