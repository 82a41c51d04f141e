import sharp from 'sharp';
import { describe, expect, test } from 'vitest';
import { HALT_TEXT } from '../../src/actions/wire.ts';
import { readPicture } from '../../src/journal/read.ts';
import { click, member, screenshot, textOf, tool } from '../support/blocks.js';
import { say, think } from '../support/model.js';
import { blocksIn, imageCount, mark, sharedDesktop } from '../support/tasks.js';

const desk = sharedDesktop({ tools: ['bash', 'editor'] });
const move = (x) => member('mouse_move', { coordinate: [x, 300] });
const types = (blocks) => blocks.map(({ type }) => type);

describe('a turn', () => {
  test('starts with the task, then the screen, under a cached prompt that describes the desktop', async () => {
    const { summary, bodies, model } = await desk.run(['Nothing to do.'], { system: 'Be brief.' });

    expect(summary).toMatchObject({ status: 'done', stop: null, text: 'Nothing to do.', turns: 1 });
    expect(model.lastBlocks()[0].text).toBe('Do it.');
    expect(model.lastBlocks().at(-1).type).toBe('image');
    expect(bodies[0].system).toMatchObject([
      { cache_control: {}, text: expect.stringMatching(/1280x800[^]*Be brief\.$/) },
    ]);
    expect(bodies[0].tools.map(({ name, type }) => name ?? type)).toEqual([
      'computer_toolset_20260801',
      'bash',
      'str_replace_based_edit_tool',
      'open',
      'report',
      'mark',
    ]);
  });

  test('gets one screenshot: in the last result, or behind an error, and none after the shell alone', async () => {
    const { model } = await desk.run([
      [move(1), move(2)],
      [move(3), screenshot()],
      [click(5000, 1), move(4)],
      [tool('bash', { command: 'echo hi' })],
      'Done.',
    ]);

    expect(model.lastBlocks(1).map(({ content }) => types(content))).toEqual([['text'], ['text', 'image']]);
    expect(imageCount(model.requests[2].body)).toBe(3);
    expect(types(model.lastBlocks(3))).toEqual(['tool_result', 'tool_result', 'image']);
    expect(textOf(model.lastBlocks(3)[1])).toBe(HALT_TEXT);
    expect(model.lastBlocks(4)).toMatchObject([{ content: [{ text: expect.stringContaining('hi') }] }]);
    expect(model.rejections).toEqual([]);
  });

  test('is journalled before its batch runs, and each step names its request', async () => {
    const { entries, model } = await desk.run([[mark('a')], 'Done.']);

    const intent = entries.find(({ type }) => type === 'intent');
    expect(entries.find(({ role }) => role === 'assistant').seq).toBeLessThan(intent.seq);
    expect(intent.requestId).toBe(model.requests[0].id);
    expect(JSON.stringify(entries)).not.toContain('base64');
  });

  test('sends the very pixels that the journal holds, in fewer bytes', async () => {
    const { summary, entries, model } = await desk.run(['Done.']);

    const stored = readPicture(summary.runId, entries.find(({ topic }) => topic === 'look').screenshot).bytes;
    const sent = Buffer.from(model.lastBlocks().at(-1).source.data, 'base64');
    const pixels = (bytes) => sharp(bytes).removeAlpha().raw().toBuffer();
    expect((await pixels(sent)).equals(await pixels(stored))).toBe(true);
    expect(sent.length).toBeLessThan(stored.length);
  });

  test('streams the model’s words and thinking', async () => {
    const events = [];
    await desk.run([[think('First I look.'), say('A sentence that comes in several pieces.')]], {
      controls: { onEvent: (event) => events.push(event) },
    });

    const joined = (kind) => events.flatMap((event) => (event.kind === kind ? [event.text] : [])).join('');
    expect([joined('thinking'), joined('text')]).toEqual([
      'First I look.',
      'A sentence that comes in several pieces.',
    ]);
    expect([events[0].type, events.at(-1).type]).toEqual(['start', 'end']);
  });

  test('sends a thinking block with no text back unchanged, also after a resume', async () => {
    const first = await desk.run([[think(), mark('a')], 'Done.']);
    const second = await desk.resume(first.summary.runId, ['Done again.']);

    const [block] = first.bodies[1].messages[1].content;
    expect(block).toEqual({ type: 'thinking', thinking: '', signature: expect.stringMatching(/./) });
    expect(second.bodies[0].messages[1].content[0]).toEqual(block);
    expect(second.bodies[0].thinking.block_binding).toBeUndefined();
    expect([...first.model.rejections, ...second.model.rejections]).toEqual([]);
  });

  test('keeps the cache across a batch of over 20 blocks, and at most 12 of its pictures', async () => {
    const { model } = await desk.run([[mark('a')], Array.from({ length: 25 }, screenshot), 'Done.']);

    const [, before, after] = model.requests;
    expect(after.usage.cache_read_input_tokens).toBe(
      before.usage.cache_read_input_tokens + before.usage.cache_creation_input_tokens,
    );
    expect(imageCount(after.body)).toBe(2 + 12);
  });
});

test.for([
  ['claude-opus-5-6', { type: 'computer_toolset_20260801' }, undefined],
  [
    'claude-opus-4-7',
    { type: 'computer_20251124', display_width_px: 1280, enable_zoom: true },
    'computer-use-2025-11-24',
  ],
  ['claude-sonnet-4-6', { type: 'computer_20251124', display_height_px: 800 }, 'computer-use-2025-11-24'],
  ['claude-haiku-4-5', { type: 'computer_20250124' }, 'computer-use-2025-01-24'],
])('%s moves the pointer through its own tool version', async ([id, declared, beta]) => {
  const { model, bodies } = await desk.run([[move(77), member('cursor_position')], 'Done.'], { model: id });

  expect(bodies[0].tools[0]).toMatchObject(declared);
  expect(model.requests[0].headers['anthropic-beta']).toBe(beta);
  expect(textOf(model.lastBlocks()[1])).toContain('X=77,Y=300');
  expect(model.rejections).toEqual([]);
});

test('a model that deskhand does not know gets the toolset, at an unknown cost', async () => {
  const { summary, bodies } = await desk.run(['Done.'], {
    model: 'claude-opus-7',
    standin: { laterModels: ['claude-opus-7'] },
  });

  expect(summary).toMatchObject({ status: 'done', costUsd: null });
  expect(bodies[0].tools[0].type).toBe('computer_toolset_20260801');
});

test('the tool version, thinking and effort can be chosen', async () => {
  const { bodies, model } = await desk.run(['Done.'], {
    model: 'claude-opus-5',
    toolVersion: 'computer_20251124',
    thinking: false,
    effort: 'low',
  });

  expect(bodies[0]).toMatchObject({ thinking: { type: 'disabled' }, output_config: { effort: 'low' } });
  expect(bodies[0].tools[0].type).toBe('computer_20251124');
  expect(model.rejections).toEqual([]);
});

describe('a stop reason', () => {
  const cutShort = (stopReason) => ({ content: [mark('cut'), click(100, 200)], stopReason });

  test('of max_tokens performs nothing, is asked again with more room, and is never done', async () => {
    const { summary, entries, bodies } = await desk.run(() => cutShort('max_tokens'));

    expect(summary).toMatchObject({ status: 'stopped', stop: { source: 'limit' } });
    expect(types(entries)).not.toContain('intent');
    expect(bodies.map((body) => body.max_tokens)).toEqual([16_000, 32_000, 64_000]);
  });

  test.for(['max_tokens', 'schema_enforcement_failed', 'server_timeout', 'pause_turn', 'end_turn'])(
    'of %s after calls performs none of them, and the run goes on',
    async (reason) => {
      const { summary, marks, model } = await desk.run([cutShort(reason), [mark('whole')], 'Done.']);

      expect([summary.status, marks, model.rejections]).toEqual(['done', ['whole'], []]);
    },
  );

  test('of pause_turn keeps the reply and asks again', async () => {
    const { summary, bodies } = await desk.run([
      { content: [say('So far.')], stopReason: 'pause_turn' },
      'Done.',
    ]);

    expect(summary.status).toBe('done');
    expect(blocksIn(bodies[1])).toContainEqual(say('So far.'));
  });

  test('of stop_sequence ends the turn', async () => {
    const { summary } = await desk.run([{ content: [say('Done.')], stopReason: 'stop_sequence' }]);

    expect(summary.status).toBe('done');
  });

  test('of refusal stops the run with its category and explanation', async () => {
    const stopDetails = { type: 'refusal', category: 'cyber', explanation: 'Not this.' };
    const { summary, marks } = await desk.run([{ ...cutShort('refusal'), stopDetails }]);

    expect([summary.status, marks]).toEqual(['stopped', []]);
    expect(summary.stop.reason).toMatch(/cyber.*Not this\./);
  });

  test('of a full context window drops the turn and shrinks the history', async () => {
    const full = cutShort('model_context_window_exceeded');
    const { summary, marks, bodies } = await desk.run([[mark('a')], full, 'Done.']);

    expect([summary.status, marks]).toEqual(['done', ['a']]);
    expect(bodies.map(imageCount)).toEqual([1, 2, 1]);
  });

  test('of compaction replaces the history', async () => {
    const compaction = {
      content: [{ type: 'compaction', content: 'All so far.' }],
      stopReason: 'compaction',
    };
    const { summary, bodies } = await desk.run([[mark('a')], compaction, 'Done.']);

    expect(summary.status).toBe('done');
    expect(bodies[2].messages.map(({ content }) => types(content))).toEqual([
      ['compaction'],
      ['text', 'image'],
    ]);
  });

  test('that is new fails the run', async () => {
    const { summary, marks } = await desk.run([cutShort('something_new')]);

    expect([summary.status, marks]).toEqual(['failed', []]);
    expect(summary.stop.reason).toContain('something_new');
  });
});

describe('a fault', () => {
  test.for(['error', 'cut', 'end'])(
    'in mid-stream (%s) is retried, and nothing of that reply is performed',
    async (stream) => {
      const { summary, marks } = await desk.run([
        { content: [mark('broken')], fault: { stream } },
        [mark('whole')],
        'Done.',
      ]);

      expect([summary.status, marks]).toEqual(['done', ['whole']]);
    },
  );

  test('of a stream that falls silent is retried', async () => {
    const { summary, marks } = await desk.run(
      [{ content: [mark('broken')], fault: { stream: 'hang' } }, 'Done.'],
      {
        client: (model) => ({ ...model.clientOptions, streamIdleTimeout: 500 }),
      },
    );

    expect([summary.status, marks]).toEqual(['done', []]);
  });

  test('of 401 in the middle of a run is tried once more, as a token may have expired', async () => {
    const expired = { fault: { status: 401 } };

    expect((await desk.run([[mark('a')], expired, 'Done.'])).summary.status).toBe('done');
    expect((await desk.run([[mark('a')], expired, expired, 'Done.'])).summary.status).toBe('failed');
  });

  test('of 429 is waited out for as long as retry-after says', async () => {
    const { summary, notes } = await desk.run([{ fault: { status: 429, retryAfter: 2 } }, 'Done.']);

    expect(summary.status).toBe('done');
    expect(notes('retry')).toEqual([expect.stringMatching(/in 2 s.*rate limit/)]);
  });

  test.for([
    [{ status: 429, retryAfter: 0 }, 8, /Gave up after 8 attempts. The rate limit/],
    [{ status: 429, retryAfter: 3600 }, 1, /wait of 3600 s/],
    [{ status: 401 }, 1, /ANTHROPIC_API_KEY/],
    [{ status: 402, message: 'No credit.' }, 1, /No credit/],
    [{ status: 400, message: 'Needs data retention.' }, 1, /Needs data retention/],
  ])('of %o that never clears fails the run with a plain reason', async ([fault, requests, reason]) => {
    const { summary, model } = await desk.run(() => ({ fault }));

    expect(summary).toMatchObject({ status: 'failed', stop: { source: 'environment', reason } });
    expect(summary.stop.reason).toMatch(reason);
    expect(model.requests).toHaveLength(requests);
  });

  test('of 404 for a known model is the operator’s to mend', async () => {
    await expect(desk.run([{ fault: { status: 404 } }])).rejects.toMatchObject({
      name: 'UsageError',
      message: expect.stringContaining('--model'),
    });
  });

  test('of an address where nothing listens is given up early', async () => {
    const client = (model) => (model.close(), model.clientOptions);
    const { summary } = await desk.run([], { client });

    expect(summary.stop.reason).toMatch(/after 3 attempts.*cannot be reached/);
  });

  test('of 413 has a smaller history sent, which a resume sends too', async () => {
    const script = [[mark('a')], [mark('b')], [mark('c')], { fault: { status: 413 } }, [mark('d')], 'Done.'];
    const { summary, model, marks } = await desk.run(script);
    const resumed = await desk.resume(summary.runId, ['Done.']);

    expect([summary.status, marks]).toEqual(['done', ['a', 'b', 'c', 'd']]);
    expect(model.requests[4].bytes).toBeLessThan(model.requests[3].bytes);
    expect(imageCount(resumed.bodies[0])).toBe(imageCount(model.requests.at(-1).body) + 1);
    expect([...model.rejections, ...resumed.model.rejections]).toEqual([]);
  });

  test('of 413 for a history that cannot shrink stops the run at once', async () => {
    const { summary, model } = await desk.run(() => ({ fault: { status: 413 } }));

    expect([summary.stop.source, model.requests.length]).toEqual(['limit', 1]);
  });

  test('in the binding of thinking has those blocks dropped from then on', async () => {
    const fault = { status: 400, message: 'Invalid signature in thinking block.' };
    const { summary, bodies } = await desk.run([[mark('a')], { fault }, [mark('b')], 'Done.']);

    expect(summary.status).toBe('done');
    expect(bodies.map(({ thinking }) => 'block_binding' in thinking)).toEqual([false, false, true, true]);
  });
});

describe('a limit', () => {
  const endless = ({ index }) => [mark(`step ${index}`)];

  test('on turns stops the run after that many', async () => {
    const { summary, marks } = await desk.run(endless, { maxTurns: 3 });

    expect(summary).toMatchObject({ status: 'stopped', stop: { source: 'limit' }, turns: 3 });
    expect(marks).toHaveLength(3);
  });

  test('on cost is overrun by less than one turn', async () => {
    const usage = {
      input_tokens: 0,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: 0,
      output_tokens: 5000,
    };
    const { summary } = await desk.run((request) => ({ content: endless(request), usage }), {
      maxCost: 0.25,
    });

    expect(summary).toMatchObject({ status: 'stopped', stop: { source: 'limit' }, turns: 3, costUsd: 0.3 });
  });

  test('on repeats tells the model first, and then stops it', async () => {
    const { summary, bodies } = await desk.run(() => [move(9)]);

    expect(summary.stop).toMatchObject({ source: 'limit', reason: expect.stringContaining('repeating') });
    expect(JSON.stringify(bodies.at(-1).messages)).toContain('nothing changed');
  });
});
