import type { Picture } from './action.ts';

// The Messages API's blocks, as far as deskhand reads or writes them.

export interface ToolUse {
  type: 'tool_use';
  id: string;
  name: string;
  toolset_name?: string | null;
  input: unknown;
}

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ImageBlock {
  type: 'image';
  source: { type: 'base64'; media_type: Picture['mediaType']; data: string };
}

export interface ToolResult {
  type: 'tool_result';
  tool_use_id: string;
  toolset_name?: string;
  is_error?: true;
  content: (TextBlock | ImageBlock)[];
}

export interface Usage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
  output_tokens: number;
}

/** The API's own words for a block that an earlier failure kept from running. */
export const HALT_TEXT = 'Not executed: an earlier computer action in this turn failed.';

export function textBlock(text: string): TextBlock {
  return { type: 'text', text };
}

export function imageBlock({ bytes, mediaType }: Picture): ImageBlock {
  return { type: 'image', source: { type: 'base64', media_type: mediaType, data: bytes.toString('base64') } };
}

export function resultOf(call: ToolUse, content: ToolResult['content']): ToolResult {
  return {
    type: 'tool_result',
    tool_use_id: call.id,
    ...(call.toolset_name ? { toolset_name: call.toolset_name } : {}),
    content,
  };
}

/** The API takes only text in an error result. */
export function errorResultOf(call: ToolUse, text: string): ToolResult {
  return { ...resultOf(call, [textBlock(text)]), is_error: true };
}
