import type { Entry } from './entries.ts';

// Readers open journals that were edited or damaged, so they check each field that they go on to use.
// Loading zod for this would take longer than all the rest of `runs list`.

type Test = (value: unknown) => boolean;

const text: Test = (value) => typeof value === 'string';
const number: Test = (value) => typeof value === 'number';
const maybe =
  (test: Test): Test =>
  (value) =>
    value === undefined || value === null || test(value);
const list =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);

function object(fields: Record<string, Test>): Test {
  const tests = Object.entries(fields);
  return (value) =>
    typeof value === 'object' &&
    value !== null &&
    tests.every(([name, test]) => test((value as Record<string, unknown>)[name]));
}

const texts = (...names: string[]): Record<string, Test> =>
  Object.fromEntries(names.map((name) => [name, text]));
const maybeTexts = (...names: string[]): Record<string, Test> =>
  Object.fromEntries(names.map((name) => [name, maybe(text)]));

const size = object({ width: number, height: number });
const stop = maybe(object(texts('source', 'reason')));
const review = { ...texts('reviewer', 'at'), reason: maybe(text) };
const hash: Test = (value) => typeof value === 'string' && /^[0-9a-f]{64}$/.test(value);
const snapshot = maybe(object({ id: hash, digest: hash, files: number }));
const usage = object({
  input_tokens: number,
  cache_creation_input_tokens: number,
  cache_read_input_tokens: number,
  output_tokens: number,
});

const SHAPES: Record<Entry['type'], Test> = {
  start: object({
    ...texts('runId', 'surface', 'workspace', 'policyVersion'),
    ...maybeTexts('task', 'model', 'parent', 'undoes'),
    view: object({ screen: size, picture: size }),
    snapshot,
  }),
  message: object({ role: text, content: list(object({ type: text, text: maybe(text) })) }),
  turn: object({ usage, costUsd: maybe(number) }),
  intent: object({
    ...texts('toolUseId', 'tool', 'policyVersion'),
    ...maybeTexts('requestId', 'decision', 'rule'),
    step: number,
    review: maybe(object(review)),
    target: maybe(
      object({
        ...maybeTexts('url', 'window', 'application'),
        control: maybe(object(maybeTexts('role', 'name'))),
      }),
    ),
    point: maybe(object({ x: number, y: number })),
  }),
  outcome: object({ ...texts('status', 'text'), step: number, stop, screenshot: maybe(text) }),
  question: object({
    ...texts('id', 'action', 'recipient', 'expectedChange'),
    step: maybe(number),
    values: list(object(texts('label', 'value'))),
    screenshot: maybe(text),
  }),
  answer: object({ id: text, ...review }),
  network: object({ ...texts('method', 'url', 'verdict'), reason: maybe(text) }),
  note: object({ ...texts('topic', 'text'), screenshot: maybe(text) }),
  end: object({
    ...texts('status', 'text'),
    stop,
    snapshot,
    files: list(object(texts('path', 'change'))),
    totals: object({ steps: number, costUsd: maybe(number) }),
    check: maybe(object({ ...texts('command', 'output'), exitCode: number })),
    unsaved: maybe(list(text)),
  }),
};

export function isWellFormed(entry: Entry): boolean {
  return text(entry.time) && Object.hasOwn(SHAPES, entry.type) && SHAPES[entry.type](entry);
}
