import { randomBytes } from 'node:crypto';
import { declaresLegacy } from './check-tools.ts';
import type { Model } from './models.ts';
import { textTokens } from './prompt.ts';
import { blocksOf, type Block, type Body } from './request.ts';
import type { FullTurn } from './script.ts';
import { sign, thinkingSignature } from './signatures.ts';

export interface Reply {
  id: string;
  type: 'message';
  role: 'assistant';
  model: string;
  content: Block[];
  stop_reason: string;
  stop_sequence: null;
  stop_details: object | null;
  usage: Record<string, unknown>;
  context_management?: object;
  input_transformations?: object[];
}

export function newId(kind: string): string {
  return `${kind}_${randomBytes(12).toString('hex')}`;
}

/** The answer to a request for compaction, or to one that forbids tools. */
export function summaryTurn(body: Body): FullTurn {
  const text = `A scripted summary of ${body.messages.length} messages.`;
  return body.compaction
    ? { content: [{ type: 'compaction', content: text }], stopReason: 'compaction' }
    : { content: [{ type: 'text', text }] };
}

export function replyOf(turn: FullTurn, body: Body, model: Model, prefix: string, input: object): Reply {
  const content = signed(withThinking(turn, body, model).map(callForm(body)), prefix);
  const usage = { ...input, output_tokens: textTokens(content), ...turn.usage };
  const none = {
    input_tokens: 0,
    cache_creation_input_tokens: 0,
    cache_read_input_tokens: 0,
    output_tokens: 0,
  };
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model: body.model,
    content,
    stop_reason:
      turn.stopReason ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn'),
    stop_sequence: null,
    stop_details: turn.stopDetails ?? null,
    usage: body.compaction ? { ...none, iterations: [{ type: 'compaction', ...usage }] } : usage,
  };
}

/** A thinking model starts with a block that has a signature and no text, unless the script has its own. */
function withThinking({ content = [] }: FullTurn, { thinking }: Body, model: Model): Block[] {
  const thinks = thinking ? thinking.type !== 'disabled' : model.generation >= 5.6;
  const settled = !content.length || content.some(({ type }) => type === 'thinking' || type === 'compaction');
  return thinks && !settled ? [{ type: 'thinking', thinking: '' }, ...content] : content;
}

function callForm(body: Body): (block: Block) => Block {
  const used = new Set(body.messages.flatMap(({ content }) => blocksOf(content).map(({ id }) => id)));
  return (block) => {
    if (block.type !== 'tool_use') return block;
    const id = block.id && !used.has(block.id) ? block.id : newId('toolu');
    used.add(id);
    const input = block.input ?? {};
    return block.toolset_name && declaresLegacy(body.tools)
      ? { type: 'tool_use', id, name: 'computer', input: { action: block.name, ...input } }
      : Object.assign({ caller: { type: 'direct' } }, block, { id, input });
  };
}

function signed(blocks: Block[], prefix: string): Block[] {
  return blocks.map((plain) => {
    const block = { ...plain };
    if (block.type === 'thinking') block.signature = thinkingSignature(block.thinking ?? '', prefix);
    if (block.type === 'compaction') block.signature = sign(block.content);
    prefix = sign(prefix, sign('assistant', block));
    return block;
  });
}
