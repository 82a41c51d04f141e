import type { Picture } from '../actions/action.ts';
import type { Ending, Entry, Event, FirstEntry, RunSummary } from './entries.ts';

/** One run's open journal. A write that fails throws EnvironmentError, and so does every later one. */
export interface Journal {
  readonly runId: string;
  readonly folder: string;
  readonly start: FirstEntry;
  /** Writes the entry before it returns, so that it outlives the process. */
  append(event: Event): void;
  /** As `append`, and resolves once it and all before it would outlive the machine too. */
  commit(event: Event): Promise<void>;
  /** Stores a picture, once however often it is given, and returns its path in the run's folder. */
  store(picture: Picture): string;
  /** Calls `listener` with each entry from now on. Returns the way to stop. */
  watch(listener: (entry: Entry) => void): () => void;
  /** Notes what changed in the workspace, and seals the journal. */
  end(ending: Ending): Promise<RunSummary>;
}
