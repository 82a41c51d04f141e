import type { Duplex } from 'node:stream';
import type { View } from '../actions/geometry.ts';
import type { DeltaEvent } from '../agent/events.ts';
import type { Approver, Gate, Lookout } from '../gate/ports.ts';
import type { Ending, RunSummary, StartEntry } from '../journal/entries.ts';
import type { Journal } from '../journal/ports.ts';

/** What a model must be told about a desktop. */
export interface Description {
  view: View;
  /** False for `--display`. */
  isolated: boolean;
  applications: { name: string; title: string }[];
  opened: string[];
  /** The hosts that may be read. */
  hosts: string[];
  secrets: { name: string; host?: string }[];
  tools: ('bash' | 'editor')[];
}

/** One record on a desktop: a journal, and the gate that writes it. */
export interface Run {
  readonly journal: Journal;
  readonly gate: Gate;
  end(ending: Ending): Promise<RunSummary>;
}

export type RunStart = Pick<StartEntry, 'surface' | 'task' | 'model' | 'parent'> & {
  /** Default: a new one. A run that waits in a queue is named before it begins. */
  runId?: string;
  /** Stored beside the desktop's own options. */
  options?: Record<string, unknown>;
};

/** A working desktop. It holds one run at a time, and can hold several in turn. */
export interface Workstation extends AsyncDisposable {
  readonly workspace: string;
  readonly description: Description;
  /** Starts a record. The first one also opens what the options name. */
  begin(start: RunStart): Promise<Run>;
  /** The titles of the windows that hold unsaved changes. */
  unsaved(): Promise<string[]>;
  readonly lookout: Lookout;
  /** Closes what is open, and drops unsaved changes. Files and the browser's logins stay. */
  clear(signal: AbortSignal): Promise<void>;
  /** Runs a command in the workspace, in a sandbox with no network and no display. */
  check(command: string, signal?: AbortSignal): Promise<{ exitCode: number; output: string }>;
  /** A connection to the desktop's VNC server. */
  vnc(): Duplex;
  close(): Promise<void>;
}

/** Shows a desktop while it works. */
export interface Onlooker {
  /** A record has begun on the desktop. Nothing is opened yet. */
  attend(station: Workstation, run: Run): void;
  /** The model's words as they arrive, which the journal holds only once they are whole. */
  hear(runId: string, delta: DeltaEvent): void;
  /** The desktop is closing. */
  leave(station: Workstation): void;
}

/** Whoever answers questions may watch as well, as a person at the console does. */
export type Reviewer = Approver & { onlooker?: Onlooker };
