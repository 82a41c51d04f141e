export const DEFAULT_MODEL = 'claude-opus-5-6';
export const DEFAULT_MAX_TURNS = 500;

export const TOOL_VERSIONS = ['computer_toolset_20260801', 'computer_20251124', 'computer_20250124'] as const;
export const PLATFORMS = ['anthropic', 'bedrock', 'vertex', 'foundry', 'aws'] as const;
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export const HISTORY_METHODS = ['compaction', 'editing', 'pruning', 'summary'] as const;

export type ToolVersion = (typeof TOOL_VERSIONS)[number];
export type Platform = (typeof PLATFORMS)[number];
export type HistoryMethod = (typeof HISTORY_METHODS)[number];

/** Which model works, and how. All of it is plain data, which a journal or a task file can hold. */
export interface LoopOptions {
  /** Default: `claude-opus-5-6`. */
  model?: string;
  /** Default: the Claude API. */
  platform?: Platform;
  /** Default: the newest that the model has on its platform. */
  toolVersion?: ToolVersion;
  /** Default: on for the models that can choose when to think. */
  thinking?: boolean;
  effort?: (typeof EFFORTS)[number];
  /** How a long conversation is kept small. Default: the best way that the model has. */
  history?: HistoryMethod;
  /** The most requests that the model may answer. Default: 500. */
  maxTurns?: number;
  /** In US dollars. No request starts once this is spent. */
  maxCost?: number;
  /** Added to the system prompt. */
  system?: string;
}
