import type { ServerResponse } from 'node:http';
import { crc32 } from 'node:zlib';
import type { Reply } from './reply.ts';
import type { Block } from './request.ts';
import type { Routed } from './routes.ts';

interface StreamEvent extends Record<string, unknown> {
  type: string;
}

export function stream(
  response: ServerResponse,
  reply: Reply,
  framing: Routed['framing'],
  fault?: string,
): void {
  const amazon = framing === 'amazon';
  const encode = (events: StreamEvent[]): Buffer =>
    Buffer.concat(events.map(amazon ? amazonFrame : serverSent));
  response.setHeader('content-type', amazon ? 'application/vnd.amazon.eventstream' : 'text/event-stream');
  const events = eventsOf(reply);
  const beforeStop = events.slice(0, -1);
  const overloaded = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
  if (fault === 'error') response.end(encode([...events.slice(0, -2), overloaded]));
  else if (fault === 'cut') response.write(encode(beforeStop), () => response.destroy());
  else if (fault === 'end') response.end(encode(beforeStop));
  else if (fault === 'hang') response.write(encode(beforeStop));
  else response.end(encode(events));
}

function eventsOf(reply: Reply): StreamEvent[] {
  const { content, stop_reason, stop_sequence, stop_details, usage, ...rest } = reply;
  const { context_management, input_transformations, ...head } = rest;
  const open = { stop_reason: null, stop_sequence: null, stop_details: null };
  return [
    {
      type: 'message_start',
      message: { ...head, ...open, content: [], usage: { ...usage, output_tokens: 1 } },
    },
    ...content.flatMap((block, index) => {
      const cut = stop_reason === 'max_tokens' && index === content.length - 1;
      const [start, deltas] = split(block, cut);
      return [
        { type: 'content_block_start', index, content_block: start },
        ...(index === 0 ? [{ type: 'ping' }] : []),
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ];
    }),
    {
      type: 'message_delta',
      delta: { stop_reason, stop_sequence, stop_details },
      usage,
      context_management,
      input_transformations,
    },
    { type: 'message_stop' },
  ];
}

function split(block: Block, cut: boolean): [Block, object[]] {
  const pieces = (text = ''): string[] => text.match(/.{1,24}/gsu) ?? [];
  switch (block.type) {
    case 'text':
      return [{ ...block, text: '' }, pieces(block.text).map((text) => ({ type: 'text_delta', text }))];
    case 'thinking':
      return [
        { ...block, thinking: '', signature: '' },
        [
          ...pieces(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking })),
          { type: 'signature_delta', signature: block.signature },
        ],
      ];
    case 'tool_use': {
      const json = JSON.stringify(block.input).slice(0, cut ? -2 : undefined);
      const parts = ['', ...(block.toolset_name ? [json] : pieces(json))];
      return [
        { ...block, input: {} },
        parts.map((part) => ({ type: 'input_json_delta', partial_json: part })),
      ];
    }
    default:
      return [block, []];
  }
}

function serverSent(event: StreamEvent): Buffer {
  return Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event).slice(0, -1)}  }\n\n`);
}

/** Amazon's event stream: two lengths and their checksum, string headers, the payload, a last checksum. */
function amazonFrame(event: StreamEvent): Buffer {
  const headers = Buffer.concat(
    Object.entries({ ':event-type': 'chunk', ':message-type': 'event' }).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const payload = Buffer.from(
    JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString('base64') }),
  );
  const frame = Buffer.concat([Buffer.alloc(12), headers, payload, Buffer.alloc(4)]);
  frame.writeUInt32BE(frame.length, 0);
  frame.writeUInt32BE(headers.length, 4);
  frame.writeUInt32BE(crc32(frame.subarray(0, 8)), 8);
  frame.writeUInt32BE(crc32(frame.subarray(0, -4)), frame.length - 4);
  return frame;
}
