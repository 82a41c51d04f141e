import type { StepStatus, Stop } from '../actions/action.ts';
import type { Point, View } from '../actions/geometry.ts';
import type { FormValue, Observation } from '../actions/observation.ts';
import type { Usage } from '../actions/wire.ts';

// What a journal holds. Live views and the library's events are these same entries.
// A picture is named by its path in the run's folder, and that name holds its hash.

export const JOURNAL_FORMAT = 1;

export interface StartEntry {
  type: 'start';
  format: typeof JOURNAL_FORMAT;
  runId: string;
  /** Who drove the desktop. */
  surface: 'run' | 'exec' | 'mcp' | 'http' | 'sdk' | 'replay' | 'undo';
  task?: string;
  model?: string;
  /** The run that this one goes on from. */
  parent?: string;
  workspace: string;
  view: View;
  policyVersion: string;
  /** The options that the run was started with, for `resume` and `record`. Secrets appear by name alone. */
  options: Record<string, unknown>;
  /** For an undo: the run whose changes it takes back. */
  undoes?: string;
  /** Added by the journal: the workspace as the run found it. */
  snapshot?: SnapshotNote;
  /** Added by the journal: the fingerprint of the key that signs it. */
  key?: string;
}

export interface SnapshotNote {
  /** Names the stored snapshot. */
  id: string;
  /** Equal for two snapshots exactly when their names, bytes, modes and links are. */
  digest: string;
  files: number;
}

/** A change to the conversation. In `content`, an image's source is `{type: 'journal', path}`. */
export interface MessageEntry {
  type: 'message';
  role: 'user' | 'assistant';
  content: unknown[];
  /** The history starts anew with this message. */
  restart?: true;
  requestId?: string;
}

/** One request to the model, whether or not its reply was kept. */
export interface TurnEntry {
  type: 'turn';
  requestId: string | null;
  stopReason: string | null;
  usage: Usage;
  /** Null where the model's prices are unknown. */
  costUsd: number | null;
  durationMs: number;
}

export interface Review {
  approved: boolean;
  /** Who answered, such as `terminal:root`; `nobody` where no one could be asked. */
  reviewer: string;
  at: string;
  reason?: string;
}

/** Written durably before the step runs. Denied, invalid and skipped steps have one too. */
export interface IntentEntry {
  type: 'intent';
  /** Counts from 1. */
  step: number;
  toolUseId: string;
  requestId: string | null;
  /** The member's or tool's name, whichever tool version carried it. */
  tool: string;
  /** As the model sent it, without secrets. */
  input: unknown;
  policyVersion: string;
  /** Null for a step that was skipped or could not be parsed. */
  decision: 'allow' | 'ask' | 'deny' | 'stop' | null;
  rule: string | null;
  review?: Review;
  target?: Observation;
  /** Where the pointer acts, in the screen's pixels. */
  point?: Point;
}

export interface OutcomeEntry {
  type: 'outcome';
  step: number;
  status: StepStatus;
  text: string;
  stop: Stop | null;
  screenshot: string | null;
  /** Keys can move the focus. These are the targets of the block's later pieces, after the intent's own. */
  reached?: Observation[];
  /** The whole input, where the intent withheld text that then met no password field. */
  input?: unknown;
}

/** A question to a person. Its answer is the `answer` entry with the same id. */
export interface QuestionEntry {
  type: 'question';
  id: string;
  step: number | null;
  action: string;
  recipient: string;
  expectedChange: string;
  values: FormValue[];
  /** With the target marked. */
  screenshot: string | null;
}

export interface AnswerEntry extends Review {
  type: 'answer';
  id: string;
}

export interface NetworkEntry {
  type: 'network';
  /** The step that was running, or ran last. */
  step: number | null;
  method: string;
  url: string;
  sends: boolean;
  /** A send is `allowed` or `approved` durably before it leaves. */
  verdict: 'allowed' | 'held' | 'approved' | 'refused' | 'dropped' | 'failed';
  rule: string | null;
  reason?: string;
}

/** Something that a reviewer should know: a retry, a compaction, a takeover, a crashed application. */
export interface NoteEntry {
  type: 'note';
  topic: string;
  text: string;
  screenshot?: string;
}

export interface FileChange {
  /** Relative to the workspace. */
  path: string;
  change: 'added' | 'changed' | 'deleted';
}

export interface Ending {
  status: 'done' | 'failed' | 'stopped' | 'interrupted';
  stop: Stop | null;
  /** The model's last words. */
  text: string;
  /** Absent where no check was run. */
  check?: { command: string; exitCode: number; output: string };
  /** The titles of the windows left with unsaved changes. */
  unsaved?: string[];
}

export interface Totals {
  steps: number;
  turns: number;
  usage: Usage;
  costUsd: number | null;
}

export interface EndEntry extends Ending {
  type: 'end';
  files: FileChange[];
  /** Lets a list of runs read only the two ends of each journal. */
  totals: Totals;
  /** The workspace as the run left it. Absent where it could not be read. */
  snapshot?: SnapshotNote;
}

/** The entries that others write. The journal writes the first and the last itself. */
export type Event =
  | MessageEntry
  | TurnEntry
  | IntentEntry
  | OutcomeEntry
  | QuestionEntry
  | AnswerEntry
  | NetworkEntry
  | NoteEntry;

/** An entry as it is stored. `seq` counts from 0. */
export type Entry = (StartEntry | Event | EndEntry) & { seq: number; time: string };

export type FirstEntry = Extract<Entry, StartEntry>;
export type LastEntry = Extract<Entry, EndEntry>;

/** What `run --json` prints. */
export interface RunSummary extends Omit<Ending, 'status'> {
  runId: string;
  status: Ending['status'] | 'running';
  turns: number;
  usage: Usage;
  costUsd: number | null;
  workspace: string;
  files: FileChange[];
}
