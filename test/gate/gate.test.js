import { once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { HALT_TEXT } from '../../src/actions/wire.ts';
import { ActionError, EnvironmentError } from '../../src/errors.ts';
import { click, imageOf, key, member, screenshot, textOf, tool, type } from '../support/blocks.js';
import { rig } from './rig.js';

const SEND = {
  application: 'browser',
  url: 'http://localhost/',
  control: { role: 'push button', name: 'Send' },
};

/** Makes the desktop's next action last until it is aborted. Resolves once that action has begun. */
function stall(desktop) {
  return new Promise((begun) => {
    vi.spyOn(desktop, 'perform').mockImplementationOnce(async (_action, signal) => {
      begun();
      await once(signal, 'abort');
      signal.throwIfAborted();
    });
  });
}

test('answers each block once, in order, and skips the rest after a failure', async () => {
  const { batch, performed, steps } = await rig();
  const legacy = tool('computer', { action: 'cursor_position' });
  const { results, statuses } = await batch(click(1, 2), legacy, click(500, 2), type('never'));

  expect(statuses).toEqual(['ok', 'ok', 'error', 'skipped']);
  expect(results.map(textOf)).toEqual(['Clicked.', 'X=10,Y=20', expect.any(String), HALT_TEXT]);
  expect(results.map((result) => result.toolset_name)).toEqual([
    'computer',
    undefined,
    'computer',
    'computer',
  ]);
  expect(performed).toHaveLength(1);
  expect((await steps()).map(({ status, decision }) => [status, decision])).toEqual([
    ['ok', 'allow'],
    ['ok', 'allow'],
    ['error', null],
    ['skipped', null],
  ]);
});

test('never interleaves batches', async () => {
  const { batch, performed } = await rig();
  await Promise.all([batch(key('a'), member('wait', { duration: 0.02 }), key('b')), batch(key('c'))]);
  expect(performed.map(({ chord }) => chord[0].name)).toEqual(['a', 'b', 'c']);
});

test('syncs the intent before an action that changes something, and not for a picture', async () => {
  const { batch, journal, desktop } = await rig();
  const order = [];
  const commit = journal.commit.bind(journal);
  journal.commit = async (entry) => void (await commit(entry), order.push(`synced ${entry.tool}`));
  desktop.perform = async ({ kind }) => void order.push(kind);
  await batch(click(1, 1), screenshot());

  expect(order).toEqual(['synced left_click', 'click']);
});

test('does not act, and ends the run, when the intent cannot be recorded', async () => {
  const { batch, journal, performed } = await rig();
  const full = () => {
    throw new EnvironmentError('The disk is full.');
  };
  Object.assign(journal, { commit: full, append: full });
  const { statuses, stop } = await batch(click(1, 1), screenshot());

  expect(statuses).toEqual(['error', 'skipped']);
  expect(stop).toEqual({ source: 'environment', reason: 'The disk is full.' });
  expect(performed).toEqual([]);
});

test('ends the run when the display is gone, and refuses every later batch', async () => {
  const { batch, desktop, performed } = await rig();
  vi.spyOn(desktop, 'perform').mockRejectedValueOnce(new EnvironmentError('The X server has gone.'));

  expect((await batch(click(1, 1))).stop).toMatchObject({ source: 'environment' });
  expect(await batch(key('a'), key('b'))).toMatchObject({
    statuses: ['error', 'skipped'],
    stop: { source: 'environment' },
  });
  expect(performed).toEqual([]);
});

test('ends the run at the third denied batch in a row, with the last source', async () => {
  const desk = await rig({ allow: ['localhost'] });
  desk.seen = { application: 'xterm', terminal: true };
  for (const block of [type('ls'), type('ls'), screenshot(), type('ls'), key('Return')]) {
    expect((await desk.batch(block)).stop).toBeUndefined();
  }
  desk.seen = SEND;

  expect((await desk.batch(click(1, 1))).stop).toEqual({
    source: 'human',
    reason: expect.stringContaining('3 batches'),
  });
  expect((await desk.steps())[0]).toMatchObject({ status: 'denied', rule: 'terminal' });
  expect(desk.performed).toEqual([]);
});

test('says that an action was interrupted midway', async () => {
  const { gate, desktop } = await rig();
  const interrupt = new AbortController();
  void stall(desktop).then(() => interrupt.abort());
  const { results, statuses } = await gate.batch([type('long'), key('a')], { signal: interrupt.signal });

  expect(statuses).toEqual(['error', 'skipped']);
  expect(textOf(results[0])).toContain('interrupted midway');
});

test('gives a busy application no input but the way out', async () => {
  const desk = await rig();
  desk.seen = { application: 'browser', incomplete: true };

  expect((await desk.batch(type('a'))).statuses).toEqual(['error']);
  expect((await desk.batch(key('ctrl+w'))).statuses).toEqual(['ok']);
  expect(desk.performed).toMatchObject([{ kind: 'key' }]);
});

test("checks a custom tool's input first, and outlives its failure", async () => {
  const run = vi.fn().mockRejectedValue(new Error('no database'));
  const parse = ({ id }) => {
    if (!id) throw new ActionError('Give an id.');
    return id;
  };
  const { batch } = await rig({ parts: { customTools: [{ name: 'screenshot', parse, run }] } });

  expect(textOf((await batch(tool('screenshot'))).results[0])).toBe('Give an id.');
  const { results, stop } = await batch(tool('screenshot', { id: 7 }));
  expect(textOf(results[0])).toContain('no database');
  expect(stop).toBeUndefined();
  expect(run.mock.calls).toEqual([[7, expect.any(AbortSignal)]]);
});

test.each([
  ['there is no approver', { approver: undefined }],
  ['the approver throws', { approver: () => Promise.reject(new Error('broken')) }],
  ['no one answers', { approver: () => new Promise(() => {}), approvalTimeoutMs: 5 }],
  ['the answer is not plainly yes', { approver: async () => ({ approved: 'no', reviewer: 'test' }) }],
])('takes it as a no when %s', async (_when, parts) => {
  const desk = await rig({ allow: ['localhost'], parts });
  desk.seen = SEND;

  expect((await desk.batch(click(1, 1))).statuses).toEqual(['denied']);
  expect(await desk.entries('answer')).toMatchObject([{ approved: false }]);
  expect(desk.performed).toEqual([]);
});

describe('a takeover', () => {
  test('voids the running batch, and holds the next until the desktop is handed back', async () => {
    const { gate, batch, desktop, performed, entries } = await rig();
    const begun = stall(desktop);
    const running = batch(type('long'), key('a'));
    await begun;
    const { handBack } = await gate.takeOver('ann');
    const waiting = batch(screenshot(), click(1, 1));
    await expect(gate.takeOver('bob')).rejects.toThrow('ann already has');

    expect((await running).statuses).toEqual(['error', 'skipped']);
    expect(await entries('intent')).toHaveLength(2);
    handBack();
    // The click was chosen before the model saw that picture.
    expect((await waiting).statuses).toEqual(['ok', 'error']);
    expect(performed).toEqual([]);
    expect((await batch(click(1, 1))).statuses).toEqual(['ok']);
    expect((await entries('note')).map(({ topic }) => topic)).toEqual(['takeover', 'handback']);
  });

  test('lets the model act again once the loop has looked', async () => {
    const { gate, batch } = await rig();
    (await gate.takeOver('ann')).handBack();

    expect(textOf((await batch(key('a'))).results[0])).toContain('Take a screenshot');
    await gate.look();
    expect((await batch(key('a'))).statuses).toEqual(['ok']);
  });

  test('records nothing of what the person sends', async () => {
    const desk = await rig({ allow: ['localhost'] });
    await desk.gate.takeOver('ann');
    await desk.request('POST', 'http://localhost/login?code=314159', { body: 'word=swordfish' });

    expect(desk.questions).toHaveLength(1);
    expect(JSON.stringify([await desk.entries('question'), await desk.entries('network')])).not.toMatch(
      /swordfish|314159/,
    );
  });
});

describe('masks', () => {
  const maskAt = (y) => [{ label: 'card number', rect: { x: 0, y, width: 50, height: 10 } }];
  const masksOf = async (desk) => JSON.parse(imageOf((await desk.batch(screenshot())).results[0]));

  test('are searched for again only when the screen has changed', async () => {
    const desk = await rig();
    desk.observer.masks = vi.fn(async () => maskAt(desk.version));
    await desk.batch(screenshot());
    desk.observer.masks.mockClear();
    await desk.batch(screenshot(), member('zoom', { region: [0, 0, 20, 20] }));
    expect(desk.observer.masks).not.toHaveBeenCalled();
    desk.version = 30;
    expect(await masksOf(desk)).toEqual(maskAt(30));
  });

  test('cover all the ground that text crossed while the picture was taken', async () => {
    const desk = await rig();
    desk.observer.masks = async () => maskAt(30 + ++desk.version * 5);
    expect(await masksOf(desk)).toMatchObject([{ rect: { y: 15, height: 60 } }]);
  });

  test('over a busy application neither stop a strict run nor stay', async () => {
    const desk = await rig({ policy: 'strict' });
    vi.spyOn(desk.observer, 'masks').mockResolvedValueOnce([{ ...maskAt(0)[0], unread: true }]);
    expect(await masksOf(desk)).toHaveLength(1);
    expect(await masksOf(desk)).toEqual([]);
  });

  test('that cannot be found leave no picture', async () => {
    const desk = await rig();
    desk.observer.masks = () => Promise.reject(new Error('broken'));
    expect((await desk.batch(screenshot())).results).toMatchObject([
      { is_error: true, content: [{ type: 'text' }] },
    ]);
  });
});

describe('on a form with a password field', () => {
  const PAGE = { application: 'browser', url: 'http://localhost/' };

  /** Tab leads from a plain field to one of this kind. */
  async function form(kind) {
    const desk = await rig();
    desk.observer.form = async () => [{ label: 'Password', value: '(hidden)' }];
    desk.observer.observe = async () => ({
      ...PAGE,
      field: { kind: desk.performed.some(({ text }) => text === '\t') ? kind : 'line' },
    });
    return desk;
  }

  test.each(['ann\thunter2\n', '\thunter2'])('keeps the password in %j out of the journal', async (text) => {
    const desk = await form('credential');
    expect((await desk.batch(type(text))).statuses).toEqual(['denied']);
    const entries = await Promise.all(['intent', 'note', 'outcome'].map(desk.entries));
    expect(JSON.stringify(entries)).not.toContain('hunter2');
  });

  test.each([
    ['after a denial', () => [type('\thunter2'), key('Tab'), type('hunter2, again')]],
    ['after an error', () => [click(5000, 5), type('hunter2')]],
    [
      'in a call that is not valid',
      () => [member('type', { text: 'hunter2', coordinate: 'here' }), key('?')],
    ],
    ['in a later call that is refused', () => [type('\thunter2'), tool('open', { target: 'hunter2' })]],
  ])('keeps a password %s out of the journal', async (_where, blocks) => {
    const desk = await form('credential');
    desk.observer.observe = async () => ({ ...PAGE, field: { kind: 'credential' } });
    await desk.batch(...blocks());
    expect(JSON.stringify(await desk.steps())).not.toContain('hunter2');
  });

  test('keeps a password that comes a key at a time out of the journal', async () => {
    const desk = await form('credential');
    await desk.batch(type('\t'), key('q'), key('shift+z'), key('Return'));
    expect((await desk.steps()).map(({ input }) => input.text)).toEqual([
      '\t',
      '{{masked:password}}',
      '{{masked:may be a password}}',
      'Return',
    ]);
  });

  test('keeps a password for the page that Enter brings up out of the journal', async () => {
    const desk = await rig();
    desk.observer.observe = async () => ({
      ...PAGE,
      field: { kind: desk.performed.length > 1 ? 'credential' : 'line' },
    });
    expect((await desk.batch(type('ann\nhunter2\n'))).statuses).toEqual(['denied']);
    expect(await desk.steps()).toMatchObject([{ input: { text: 'ann\n{{masked:may be a password}}' } }]);
  });

  test('journals exactly what is typed elsewhere, though it was once aimed at the password', async () => {
    const desk = await form('credential');
    await desk.batch(type('\tadmin'));
    desk.observer.observe = async () => ({ ...PAGE, field: { kind: 'line' } });
    await desk.batch(type('admin'));
    expect((await desk.steps()).at(-1)).toMatchObject({ status: 'ok', input: { text: 'admin' } });
  });

  test('journals skipped text where there is no such field', async () => {
    const desk = await rig();
    await desk.batch(click(5000, 5), type('hello'));
    expect((await desk.steps()).at(-1)).toMatchObject({ status: 'skipped', input: { text: 'hello' } });
  });

  test('journals text after a Tab that landed in another field', async () => {
    const desk = await form('line');
    await desk.batch(type('Ann\tRossi'));
    expect(await desk.steps()).toMatchObject([{ status: 'ok', input: { text: 'Ann\tRossi' } }]);
  });
});

test.each([
  ['too long', 'a/'.repeat(500_000)],
  ['cut by a NUL', 'a\0b'],
])('refuses a path that is %s before it follows it', async (_why, path) => {
  const desk = await rig({ tools: ['editor'] });
  const { results } = await desk.batch(tool('str_replace_based_edit_tool', { command: 'view', path }));
  expect(textOf(results[0])).toContain('not a valid path');
});
