import type { EditAction, ShellAction } from '../actions/action.ts';

// Each returns the result's text, and throws ActionError for what the model should be told.

export interface Shell {
  perform(action: ShellAction, signal: AbortSignal): Promise<string>;
  close(): Promise<void>;
}

export interface Editor {
  perform(action: EditAction, signal: AbortSignal): Promise<string>;
}

/** What the `open` tool's target turns out to be. A `path` is absolute, as the desktop sees it. */
export type OpenTarget =
  { kind: 'application'; name: string } | { kind: 'url'; url: string } | { kind: 'file'; path: string };

export interface Opener {
  classify(target: string): OpenTarget;
  /** Returns once the window is maximised, drawn and focused. */
  open(target: OpenTarget, signal: AbortSignal): Promise<string>;
}

export interface WorkspacePaths {
  /**
   * Where a path leads as the desktop sees it, after `..` and every link on the way.
   * A relative path starts at `/workspace`. The path need not exist.
   */
  resolve(path: string): Promise<string>;
}
