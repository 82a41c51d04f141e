import type { Entry, FirstEntry } from '../journal/entries.ts';

/**
 * Where entries are reported. Logs and traces travel further than a journal does, so a sink passes on
 * names, decisions and figures, and never a task, an input, a result, a file's name or a whole address.
 */
export interface Sink {
  /** Begins a run, and returns the function that takes its later entries. */
  follow(start: FirstEntry): (entry: Entry) => void;
  close(): Promise<void>;
}
