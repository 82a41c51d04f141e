import type { BetaMessageStreamParams } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import type { BetaMessageParam, BetaToolUnion } from '@anthropic-ai/sdk/resources/beta';
import { EDITOR_TOOL } from '../actions/parse.ts';
import type { CustomTool } from '../gate/ports.ts';
import type { Message } from './events.ts';
import type { History } from './history.ts';
import type { Model } from './models.ts';
import { SUMMARY_REQUEST, type Surroundings } from './prompt.ts';

/** The part of a request that stays the same from turn to turn. */
export interface Preamble {
  model: Model;
  system: string;
  tools: BetaToolUnion[];
}

/** `compaction` has the API summarise the history; `summary` has the model do it in words. */
export type Purpose = 'turn' | 'compaction' | 'summary';

const MARK = { cache_control: { type: 'ephemeral' } } as const;

const TOOL_BETAS = {
  computer_toolset_20260801: undefined,
  computer_20251124: 'computer-use-2025-11-24',
  computer_20250124: 'computer-use-2025-01-24',
};

/** Many results at a time, because each clearing voids the cache from there on. */
const EDITING = {
  type: 'clear_tool_uses_20250919',
  trigger: { type: 'input_tokens', value: 40_000 },
  keep: { type: 'tool_uses', value: 10 },
  clear_at_least: { type: 'input_tokens', value: 15_000 },
} as const;

const OPEN_TOOL = {
  name: 'open',
  description: 'Opens a file, a web address or an application. Its window is then ready and has the focus.',
  input_schema: {
    type: 'object',
    properties: {
      target: {
        type: 'string',
        description: "A path in /workspace, an http(s) address or an application's name.",
      },
    },
    required: ['target'],
  },
} satisfies BetaToolUnion;

export function declareTools(
  model: Model,
  desk: Surroundings,
  custom: readonly CustomTool[],
): BetaToolUnion[] {
  const { toolVersion: type } = model;
  const { width, height } = desk.view.picture;
  const legacy = { name: 'computer', display_width_px: width, display_height_px: height } as const;
  const tools: BetaToolUnion[] = [];
  if (type === 'computer_toolset_20260801') tools.push({ type });
  else
    tools.push(type === 'computer_20251124' ? { type, ...legacy, enable_zoom: true } : { type, ...legacy });
  if (desk.tools.includes('bash')) tools.push({ type: 'bash_20250124', name: 'bash' });
  if (desk.tools.includes('editor')) tools.push({ type: 'text_editor_20250728', name: EDITOR_TOOL });
  if (desk.applications.length) tools.push(OPEN_TOOL);
  for (const { name, description, inputSchema } of custom)
    tools.push({ name, description, input_schema: { ...inputSchema, type: 'object' } });
  return tools;
}

export function buildRequest(
  { model, system, tools }: Preamble,
  { messages, unbound }: History,
  purpose: Purpose,
  maxTokens: number,
): BetaMessageStreamParams {
  const edits = model.history === 'editing' && purpose !== 'compaction';
  const dropsThinking = unbound && model.thinking === 'adaptive';
  const compacted = purpose === 'compaction' || messages[0]?.content[0]?.type === 'compaction';
  const betas = [
    TOOL_BETAS[model.toolVersion],
    compacted && 'compact-2026-09-04',
    edits && 'context-management-2025-06-27',
    dropsThinking && 'thinking-binding-controls-2026-08-01',
  ].filter((beta) => typeof beta === 'string');
  return {
    model: model.id,
    max_tokens: maxTokens,
    system: [{ type: 'text', text: system, ...MARK }],
    tools,
    messages: marked(messages),
    thinking: thinkingOf(model, dropsThinking),
    ...(betas.length > 0 && { betas }),
    ...(model.effort && { output_config: { effort: model.effort } }),
    ...(edits && { context_management: { edits: [EDITING] } }),
    ...(purpose === 'compaction' && { compaction: { type: 'summarize', instructions: SUMMARY_REQUEST } }),
    ...(purpose === 'summary' && { tool_choice: { type: 'none' } }),
  };
}

function thinkingOf({ thinking }: Model, drops: boolean): BetaMessageStreamParams['thinking'] {
  if (thinking === 'off') return { type: 'disabled' };
  if (thinking === 'budget') return { type: 'enabled', budget_tokens: 4096 };
  return {
    type: 'adaptive',
    // Without this, the model's notes between its calls come back empty.
    display: 'summarized',
    ...(drops && { block_binding: { prefix_mismatch_behavior: 'drop_block' } }),
  };
}

/**
 * Marks the end of the last two user messages. The earlier mark is where the last request ended: the API
 * looks only 20 blocks back for a cached prefix, and one long batch has more.
 */
function marked(messages: readonly Message[]): BetaMessageParam[] {
  return messages.map(({ role, content }, index) => ({
    role,
    content:
      role === 'user' && index >= messages.length - 3
        ? content.map((block, at) => (at === content.length - 1 ? { ...block, ...MARK } : block))
        : content,
  })) as BetaMessageParam[];
}
