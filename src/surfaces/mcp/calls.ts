import { randomUUID } from 'node:crypto';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { isRecord } from '../../actions/fields.ts';
import { MEMBERS, parseBatch } from '../../actions/parse.ts';
import type { ToolResult, ToolUse } from '../../actions/wire.ts';
import { ActionError } from '../../errors.ts';
import type { BatchResult } from '../../gate/ports.ts';
import { oneLine } from '../../text.ts';
import { BATCH_TOOL } from './tools.ts';

type Content = CallToolResult['content'];

/** The official client hangs up on a message over 10 MiB, which would end the desktop and its unsaved work. */
const MOST_RESULT_BYTES = 8 * 2 ** 20;
const LEFT_OUT = 'This is left out, because the result would be too large. Ask for less in one batch.';

/** The batch that one MCP call stands for. Throws ActionError. */
export function callsOf(name: string, input: Record<string, unknown>): ToolUse[] {
  const calls = name === BATCH_TOOL ? input['calls'] : [{ name, input }];
  if (!Array.isArray(calls) || calls.length === 0)
    throw new ActionError(`${BATCH_TOOL} takes "calls": a list of at least one {name, input}.`);
  return parseBatch(
    calls.map((call: unknown, index) => {
      const { name, input = {}, ...others } = isRecord(call) ? call : {};
      // A coordinate beside the name would be lost, and the click would land where the pointer is.
      if (typeof name !== 'string' || Object.keys(others).length > 0)
        throw new ActionError(
          `Call ${index + 1} must be {name, input}, with nothing beside them. Nothing was done.`,
        );
      const toolset = MEMBERS.some((member) => member === name) && { toolset_name: 'computer' };
      return { type: 'tool_use', id: `mcp_${randomUUID()}`, name, input, ...toolset };
    }),
  );
}

function contentOf({ content }: ToolResult): Content {
  return content.map((block) =>
    block.type === 'text'
      ? block
      : { type: 'image', data: block.source.data, mimeType: block.source.media_type },
  );
}

/** The last pictures stay, since they show the screen as it is. */
function fitted(content: Content): Content {
  let room = MOST_RESULT_BYTES;
  return content
    .toReversed()
    .map((block): Content[number] => {
      room -= block.type === 'image' ? block.data.length : Buffer.byteLength(JSON.stringify(block));
      const fits = room >= 0 || (block.type === 'text' && block.text.length <= LEFT_OUT.length);
      return fits ? block : { type: 'text', text: LEFT_OUT };
    })
    .toReversed();
}

export function resultOf(
  name: string,
  calls: ToolUse[],
  { results, statuses, stop }: BatchResult,
): CallToolResult {
  const content = results.flatMap((result, index): Content => {
    const heading = `${index + 1}. ${oneLine(calls[index]?.name ?? '')}: ${statuses[index]}`;
    return name === BATCH_TOOL ? [{ type: 'text', text: heading }, ...contentOf(result)] : contentOf(result);
  });
  if (stop) content.push({ type: 'text', text: `This desktop's run has ended. ${stop.reason}` });
  return { content: fitted(content), isError: results.some((result) => result.is_error) };
}

export function errorOf(text: string): CallToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}
