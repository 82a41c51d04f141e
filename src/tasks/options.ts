import type { DeltaEvent } from '../agent/events.ts';
import type { LoopOptions } from '../agent/options.ts';
import type { ClientOptions } from '../agent/platforms.ts';
import type { Entry } from '../journal/entries.ts';
import type { DesktopOptions, Driver } from '../runtime/options.ts';

export interface Example {
  /** The path of a picture. */
  image: string;
  /** What it shows. */
  note?: string;
}

/** How a task is done and judged. A resumed run keeps these unless it is given others. */
export interface Settings extends DesktopOptions, LoopOptions {
  /** A command that must succeed afterwards, in the workspace and in a sandbox. */
  check?: string;
}

export interface TaskOptions extends Settings {
  task: string;
  /** Pictures that the model is shown with the task. */
  examples?: Example[];
}

/** What the program that runs a task adds before the desktop starts. None of it is stored. */
export interface Setup extends Omit<Driver, 'imageLimits'> {
  clientOptions?: ClientOptions;
}

/** Each entry of the run's journal as it is written, and between them the model's words as they arrive. */
export type RunEvent = Entry | DeltaEvent;

/** How a run is watched and steered. */
export interface Controls {
  onEvent?: (event: RunEvent) => void;
  /** Ends the run as `interrupted`. */
  signal?: AbortSignal;
  /** Ends the run as `stopped`, with the source `human`. A reason that is a string goes on record. */
  stop?: AbortSignal;
  /** Puts the model's question to a person. With no answer the run ends, and can be resumed. */
  answer?: (question: string, signal: AbortSignal) => Promise<string | undefined>;
}
