import { expect, test } from 'vitest';
import { play } from '../../src/recipes/play.ts';
import { Refusal, Stage } from '../../src/recipes/stage.ts';
import { StartingScreen } from '../../src/replay/start.ts';

const PAGE = 'https://shop.example/new';
const SILENT = { application: 'browser', incomplete: true };

/**
 * Types a value into a control that then holds `held`. The gate takes a block a character at a time, and the
 * application does not answer at the looks that `silent` numbers.
 */
async function enter(value, { held = value, role = 'entry', silent = [], silentReadings = 0 } = {}) {
  const field = role === 'entry' ? 'line' : undefined;
  let [typed, looks] = ['', 0];
  const seen = () => ({
    application: 'browser',
    url: PAGE,
    control: { role, name: 'Value' },
    field: field && { kind: field, value: typed && held },
  });
  const gate = {
    async batch([{ input }], { objection }) {
      for (const character of input.text) {
        if (objection(silent.includes(++looks) ? SILENT : seen()))
          return { results: [], statuses: ['error'] };
        typed += character;
      }
      return { results: [{}], statuses: ['ok'] };
    },
  };
  const lookout = {
    observe: async () => (typed && silentReadings-- > 0 ? SILENT : seen()),
    controls: async () => [{ bounds: {} }],
    form: async () => [{ label: 'Value', value: held }],
    rested: async () => {},
    loading: () => false,
  };
  const timeoutMs = silent.length > 0 ? 10_000 : 0;
  const stage = new Stage({ gate, lookout, timeoutMs, signal: new AbortController().signal });
  const step = {
    do: 'type',
    text: '{{value}}',
    replace: true,
    target: { role, name: 'Value', field },
    in: { page: PAGE },
  };
  const fault = await play(stage, step, { params: {}, values: { value } }).catch(({ message }) => message);
  return { typed, fault };
}

test('an application that is slow to answer just before the typing is waited for', async () => {
  expect(await enter('abc', { silent: [1, 2] })).toEqual({ typed: 'abc', fault: undefined });
});

test.for([[[2]], [[1, 3]]])('text that was typed in part is not typed again (%j)', async ([silent]) => {
  expect(await enter('abc', { silent })).toEqual({ typed: 'a', fault: 'The application does not answer.' });
});

test('a field that could not be read back does not count as having taken its value', async () => {
  expect((await enter('abc', { held: 'a', silentReadings: 1 })).fault).toBeDefined();
});

test.for([
  ['entry', '12.50', '1250'],
  ['entry', '12.00', '1,200.00'],
  ['entry', '-5', '5'],
  ['entry', '1250', '12.50'],
  ['entry', '12', '0.12'],
  ['entry', '5', '50'],
  ['entry', '5', '15'],
  ['entry', '5', '5,000'],
  ['entry', 'Ann', 'Anna'],
  ['entry', 'a@b.it', 'ab.it'],
  ['combo box', 'Niger', 'Nigeria'],
  ['combo box', '1', '10'],
  ['combo box', 'Guinea', 'Guinea-Bissau'],
  ['combo box', 'New', 'New York'],
])('the %s that makes %s into %s has not taken it', async ([role, value, held]) => {
  expect((await enter(value, { role, held })).fault).toContain('did not take');
});

test.for([
  ['entry', '1234.5', '1.234,50 €'],
  ['entry', '1,234', '1234'],
  ['entry', '-5', '−5'],
  ['entry', '01.02.2027', '01/02/2027'],
  ['entry', '5551234', '555-1234'],
  ['entry', '5551234', '+39 555 1234'],
  ['entry', '12', '$12.00'],
  ['entry', '0', '0.00'],
  ['entry', '010227', '01.02.27'],
  ['entry', '1/2/2027', '01/02/2027'],
  ['entry', '𠮷田 🙂', '𠮷田 🙂'],
  ['combo box', 'de', 'DE (Germany)'],
  ['combo box', '10', '10 - Sales'],
])('the %s that makes %s into %s has taken it', async ([role, value, held]) => {
  expect((await enter(value, { role, held })).fault).toBeUndefined();
});

test('a page that is too busy to go home is closed and opened again', async () => {
  const done = [];
  const lookout = { observe: async () => SILENT, controls: async () => [], windows: async () => [1] };
  const start = new StartingScreen({ lookout, clear: async () => done.push('clear') });
  async function act(name) {
    done.push(name);
    if (name === 'key') throw new Refusal({ source: 'environment', reason: 'The application is busy.' });
  }
  for (let row = 0; row < 2; row++) {
    const arrive = await start.prepare([PAGE], {});
    await arrive({ parts: { lookout }, act });
    start.rowDone();
  }
  expect(done).toEqual(['clear', 'open', 'key', 'clear', 'open']);
});
