// A request as it arrives. Nothing in it can be trusted until the checks have passed.

export type Platform = 'anthropic' | 'bedrock' | 'vertex' | 'foundry' | 'aws';

export interface Block {
  type: string;
  id?: string;
  name?: string;
  toolset_name?: string | null;
  input?: unknown;
  text?: string;
  thinking?: string;
  signature?: string;
  tool_use_id?: string;
  is_error?: boolean;
  content?: string | Block[];
  source?: { type: string; media_type: string; data: string };
  transformations?: { oversized_image?: string };
  cache_control?: object | null;
}

export interface Message {
  role: string;
  content: string | Block[];
}

export interface Tool extends Record<string, unknown> {
  type?: string;
  name?: string;
  configs?: Record<string, { enabled?: boolean } | null> | null;
}

export interface ContextEdit {
  type: string;
  trigger?: { value: number };
  keep?: { value: number };
  clear_at_least?: { value: number };
}

export interface Body {
  model: string;
  max_tokens: number;
  messages: Message[];
  system?: string | Block[];
  tools?: Tool[];
  tool_choice?: { type: string; name?: string };
  thinking?: { type: string; display?: string; block_binding?: { prefix_mismatch_behavior?: string } };
  cache_control?: object | null;
  context_management?: { edits?: ContextEdit[] };
  compaction?: { type: string };
  stream?: boolean;
}

/** A request with each platform's own wrapping taken off. */
export interface Request {
  platform: Platform;
  betas: string[];
  body: Body;
}

export class Rejection extends Error {
  readonly status: number;
  readonly code: string | undefined;

  constructor(status: number, message: string, code?: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function refuseIf(wrong: unknown, message: string, code?: string): void {
  if (wrong) throw new Rejection(400, message, code);
}

export function needsBeta({ betas }: Request, beta: string, what: string): void {
  refuseIf(!betas.includes(beta), `${what} needs the beta ${beta}.`);
}

export function blocksOf(content: string | Block[] | undefined): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
}

/** A block, and after it those that a tool result holds. */
export function withInner(block: Block): Block[] {
  return block.type === 'tool_result' ? [block, ...blocksOf(block.content)] : [block];
}
