import sharp from 'sharp';
import { expect, test } from 'vitest';
import { click, screenshot, tool } from '../support/blocks.js';
import { say, startModel } from '../support/model.js';

const TOOLSET = { type: 'computer_toolset_20260801' };
const LEGACY = {
  type: 'computer_20251124',
  name: 'computer',
  display_width_px: 1280,
  display_height_px: 800,
};
const LEGACY_BETA = { 'anthropic-beta': 'computer-use-2025-11-24' };
const COMPACT_BETA = { 'anthropic-beta': 'compact-2026-09-04' };
const MEMBERS = `screenshot zoom left_click right_click middle_click double_click triple_click left_click_drag
  mouse_move left_mouse_down left_mouse_up cursor_position scroll type key hold_key wait`.split(/\s+/);

const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const task = user(say('Do it.'));
const call = screenshot();
const result = (fields) => ({
  type: 'tool_result',
  tool_use_id: call.id,
  toolset_name: 'computer',
  content: [say('OK')],
  ...fields,
});
const answered = (...blocks) => ({ messages: [task, assistant(call), user(...blocks)] });
const encoded = (bytes, media_type = 'image/png') => ({
  type: 'image',
  source: { type: 'base64', media_type, data: bytes.toString('base64') },
});
const png = (width, height) =>
  sharp({ create: { width, height, channels: 3, background: 'white' } })
    .png()
    .toBuffer();
const image = async (width, height) => encoded(await png(width, height));
const dot = await image(1, 1);
const shown = (...blocks) => ({ messages: [user(...blocks)] });
const marked = { ...say('x'), cache_control: { type: 'ephemeral' } };

async function post(model, fields, headers = {}, path = '/v1/messages') {
  const all = { authorization: 'Bearer key', 'anthropic-version': '2026-10-21', ...headers };
  const response = await fetch(model.url + path, {
    method: 'POST',
    headers: Object.entries(all).filter(([, value]) => value),
    body: JSON.stringify({
      model: 'claude-opus-5-6',
      max_tokens: 99,
      tools: [TOOLSET],
      messages: [task],
      ...fields,
    }),
  });
  return {
    status: response.status,
    requestId: response.headers.get('request-id'),
    ...(await response.json()),
  };
}

// prettier-ignore
const REJECTED = [
  ['no key', 401, /key/, {}, { authorization: '' }],
  ['no version', 400, /anthropic-version/, {}, { 'anthropic-version': '' }],
  ...['model', 'max_tokens', 'messages'].map((field) => [`no ${field}`, 400, RegExp(`^${field}`), { [field]: undefined }]),
  ...['colour', 'temperature', 'top_p', 'top_k'].map((field) => [`the field ${field}`, 400, RegExp(field), { [field]: 1 }]),
  ['an unknown model', 404, /claude-nope/, { model: 'claude-nope' }],
  ['the toolset on a model without it', 400, /lacks/, { model: 'claude-opus-4-7' }],
  ['a legacy tool on a model without it', 400, /lacks/, { tools: [LEGACY] }, LEGACY_BETA],
  ['a legacy tool without its beta', 400, /beta/, { model: 'claude-opus-5', tools: [LEGACY] }],
  ['context editing without its beta', 400, /beta/, { context_management: { edits: [] } }],
  ['compaction without its beta', 400, /beta/, { compaction: { type: 'summarize' } }],
  ['block binding without its beta', 400, /beta/, { thinking: { type: 'adaptive', block_binding: {} } }],
  ...['name', 'display_width_px', 'enable_zoom', 'strict', 'defer_loading'].map((field) =>
    [`${field} on the toolset`, 400, RegExp(field), { tools: [{ ...TOOLSET, [field]: 1 }] }]),
  ['an unknown member in configs', 400, /not a member/, { tools: [{ ...TOOLSET, configs: { jump: {} } }] }],
  ['an unknown field in configs', 400, /no field/, { tools: [{ ...TOOLSET, configs: { zoom: { strict: true } } }] }],
  ['every member off', 400, /at least one/, { tools: [{ ...TOOLSET, configs: Object.fromEntries(MEMBERS.map((name) => [name, { enabled: false }])) }] }],
  ['the toolset twice', 400, /unique/, { tools: [TOOLSET, TOOLSET] }],
  ['the toolset beside a tool named computer', 400, /unique/, { tools: [TOOLSET, { name: 'computer', input_schema: { type: 'object' } }] }],
  ['the toolset with fine-grained streaming', 400, /fine-grained/, {}, { 'anthropic-beta': 'fine-grained-tool-streaming-2025-05-14' }],
  ['a renamed legacy tool', 400, /must be computer/, { model: 'claude-opus-5', tools: [{ ...LEGACY, name: 'pc' }] }, LEGACY_BETA],
  ['a renamed shell', 400, /must be bash/, { tools: [{ type: 'bash_20250124', name: 'sh' }] }],
  ['a renamed editor', 400, /must be str_replace/, { tools: [{ type: 'text_editor_20250728', name: 'edit' }] }],
  ['a legacy tool with no size', 400, /size/, { model: 'claude-opus-5', tools: [{ type: LEGACY.type, name: 'computer' }] }, LEGACY_BETA],
  ['a forced tool on 5.5', 400, /forced/, { model: 'claude-sonnet-5-5', tool_choice: { type: 'any' } }],
  ['a member as the chosen tool', 400, /member/, { model: 'claude-opus-5', tool_choice: { type: 'tool', name: 'zoom' } }],
  ['thinking turned off on 5.6', 400, /adaptive/, { thinking: { type: 'disabled' } }],
  ['a prefill on 5.6', 400, /prefill/, { messages: [task, assistant(say('Sure'))] }],
  ['a call with no result', 400, /has 0/, answered(say('Go on.'))],
  ['a call with no input', 400, /must be an object/, { messages: [task, assistant({ ...call, input: undefined }), user(result())] }],
  ['a call with two results', 400, /has 2/, answered(result(), result())],
  ['a result with no call', 400, /no call/, shown(result())],
  ['a block before the results', 400, /before/, answered(say('Here:'), result())],
  ['a result without its toolset', 400, /toolset_name/, answered(result({ toolset_name: undefined }))],
  ['a result from another toolset', 400, /toolset_name/, answered(result({ toolset_name: 'browser' }))],
  ['an empty error', 400, /is_error/, answered(result({ is_error: true, content: [] }))],
  ['an image in an error', 400, /is_error/, answered(result({ is_error: true, content: [say('No.'), dot] }))],
  ['a document in a member’s result', 400, /only text and images/, answered(result({ content: [{ type: 'document' }] }))],
  ['an empty text block', 400, /empty/, answered(result({ content: [say('')] }))],
  ['an image that is cut short', 400, /media_processing_failed/, shown(encoded((await png(900, 900)).subarray(0, 900)))],
  ['a TIFF', 400, /one of/, shown(encoded(await sharp(await png(1, 1)).tiff().toBuffer(), 'image/tiff'))],
  ['an image over 8000 px', 400, /image_dimensions_too_large/, shown(await image(8001, 1))],
  ['an image over 2000 px among 21', 400, /image_dimensions_too_large/, shown(await image(2001, 1), ...Array(20).fill(dot))],
  ['an oversized member result', 400, /too large/, answered(result({ content: [await image(2577, 1)] }))],
  ['an oversized image that must not be shrunk', 400, /too large/, shown({ ...(await image(2577, 1)), transformations: { oversized_image: 'error' } })],
  ['an image over 10 MB', 400, /10 MB/, shown(encoded(Buffer.alloc(8_000_000)))],
  ['an image over 5 MB on Bedrock', 400, /5 MB/, { model: 'anthropic.claude-opus-5-6', ...shown(encoded(Buffer.alloc(4_000_000))) }, {}, '/bedrock/v1/messages'],
  ['601 images', 400, /600/, shown(...Array(601).fill(dot))],
  ['101 images on a small model', 400, /100/, { model: 'claude-haiku-4-5', tools: [], ...shown(...Array(101).fill(dot)) }],
  ['a body over 32 MB', 413, /too large/, { system: 'x'.repeat(32_000_000) }],
  ['a prompt over the context window', 400, /too long/, { system: 'x'.repeat(4_100_000) }],
  ['five cache marks', 400, /4 marks/, { cache_control: { type: 'ephemeral' }, ...shown(marked, marked, marked, marked) }],
  ['compaction with context editing', 400, /combined/, { compaction: { type: 'summarize' }, context_management: {} }, { 'anthropic-beta': 'compact-2026-09-04,context-management-2025-06-27' }],
  ['compaction with an unanswered call', 400, /no tool_result/, { compaction: { type: 'summarize' }, messages: [task, assistant(call)] }, COMPACT_BETA],
  ['compaction on Bedrock', 400, /not available/, { model: 'anthropic.claude-opus-5-6', compaction: { type: 'summarize' } }, COMPACT_BETA, '/bedrock/v1/messages'],
];

test.for(REJECTED)('rejects %s', async ([, status, words, ...request]) => {
  const model = await startModel(() => 'Done.');

  const reply = await post(model, ...request);

  expect(reply).toMatchObject({ status, type: 'error', request_id: reply.requestId });
  expect(`${reply.error.message} ${reply.error.details?.error_code}`).toMatch(words);
  expect(model.rejections).toHaveLength(1);
});

// prettier-ignore
test.for([
  ['a text-only screenshot result, for a call with no caller', answered(result())],
  ['the halt text without is_error', answered(result({ content: 'Not executed: an earlier computer action in this turn failed.' }))],
  ['a picture behind an error result', answered(result({ is_error: true }), dot)],
  ['a custom tool named as a member', { tools: [TOOLSET, { name: 'screenshot', input_schema: { type: 'object' } }] }],
  ['a large picture outside a result', shown(await image(2577, 1))],
])('accepts %s', async ([, fields]) => {
  expect(await post(await startModel(['Done.']), fields)).toMatchObject({ status: 200, stop_reason: 'end_turn' });
});

test('binds a thinking block to its text and to all before it, but not to cache marks', async () => {
  const model = await startModel(() => 'Done.');
  const [thinking, text] = (await post(model)).content;
  const after = (first, block = thinking) => ({ messages: [first, assistant(block, text), task] });
  const edited = after(user(say('Do something else.')));
  const dropping = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };

  expect((await post(model, after(user({ ...marked, text: 'Do it.' })))).status).toBe(200);
  expect((await post(model, after(task, { ...thinking, thinking: 'Hm.' }))).error.message).toMatch(/changed/);
  expect((await post(model, edited)).error.message).toMatch(/bound/);
  expect((await post(model, { ...after(task), system: 'New.' })).error.message).toMatch(/bound/);
  expect((await post(model, { ...edited, model: 'claude-opus-5' })).status).toBe(200);
  expect(
    await post(
      model,
      { ...edited, thinking: dropping },
      { 'anthropic-beta': 'thinking-binding-controls-2026-08-01' },
    ),
  ).toMatchObject({ status: 200, input_transformations: [{ type: 'thinking_dropped' }] });
});

test('takes a compaction block back only first, alone and unchanged', async () => {
  const model = await startModel(['Done.']);
  const summary = await post(model, { compaction: { type: 'summarize' } }, COMPACT_BETA);
  const [block] = summary.content;
  const codeOf = async (...messages) =>
    (await post(model, { messages }, COMPACT_BETA)).error?.details.error_code;

  expect(summary.usage).toMatchObject({ input_tokens: 0, iterations: [{ type: 'compaction' }] });
  expect(await codeOf(task, assistant(block), task)).toBe('compaction_block_misplaced');
  expect(await codeOf(assistant(block, block), task)).toBe('compaction_block_ambiguous');
  expect(await codeOf(assistant({ ...block, content: 'Other.' }), task)).toBe('compaction_content_mismatch');
  expect(await codeOf(assistant(block), task)).toBeUndefined();
});

test('serves a marked prefix from the cache, until it changes or lies over 20 blocks back', async () => {
  const model = await startModel(() => 'Done.');
  const read = async (...blocks) =>
    (await post(model, { cache_control: { type: 'ephemeral' }, ...shown(...blocks) })).usage
      .cache_read_input_tokens;

  expect(await read(say('a'))).toBe(0);
  expect(await read(say('a'), say('b'))).toBeGreaterThan(4500);
  expect(await read(say('c'), say('b'))).toBe(0);
  expect(await read(say('a'), ...Array(21).fill(say('d')))).toBe(0);
});

test('clears old tool results once the prompt passes the trigger', async () => {
  const model = await startModel(() => 'Done.');
  const turns = Array.from({ length: 5 }, () => tool('read')).flatMap((read) => [
    assistant(read),
    user({ type: 'tool_result', tool_use_id: read.id, content: 'x'.repeat(4000) }),
  ]);
  const edits = [{ type: 'clear_tool_uses_20250919', trigger: { value: 9000 }, keep: { value: 2 } }];

  const reply = await post(
    model,
    { messages: [task, ...turns], context_management: { edits } },
    { 'anthropic-beta': 'context-management-2025-06-27' },
  );

  expect(reply.context_management.applied_edits).toMatchObject([{ cleared_tool_uses: 3 }]);
  expect(reply.usage.input_tokens).toBeLessThan(7000);
});

test('streams the documented events in order', async () => {
  const model = await startModel([[click(1, 2)]]);

  const response = await fetch(`${model.url}/v1/messages?beta=true`, {
    method: 'POST',
    headers: { 'x-api-key': 'key', 'anthropic-version': '2026-10-21' },
    body: JSON.stringify({ model: 'claude-opus-5', max_tokens: 9, stream: true, messages: [task] }),
  });
  const events = [...(await response.text()).matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));

  expect(events.map((event) => event.delta?.partial_json ?? event.type)).toEqual([
    'message_start',
    'content_block_start',
    'ping',
    '',
    '{"coordinate":[1,2]}',
    'content_block_stop',
    'message_delta',
    'message_stop',
  ]);
});
