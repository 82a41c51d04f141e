import { afterAll, beforeAll } from 'vitest';
import { REPORT_TOOL } from '../../src/agent/report.ts';
import { readEntries } from '../../src/journal/read.ts';
import { startWorkstation } from '../../src/runtime.ts';
import { prepareTask } from '../../src/tasks/prepare.ts';
import { prepareResume } from '../../src/tasks/resume.ts';
import { runOn } from '../../src/tasks/run-on.ts';
import { tool } from './blocks.js';
import { folder } from './files.js';
import { startModel } from './model.js';

/** A call whose every performance is noted in `marks`, and whose result is `size` characters long. */
export const mark = (name, size = 2) => tool('mark', { name, size });

/** One real desktop for all the tests of a file, on which each runs tasks with a model of its own. */
export function sharedDesktop({ files, ...options } = {}) {
  let marks = [];
  const markTool = {
    name: 'mark',
    description: 'Notes a name.',
    inputSchema: { type: 'object' },
    parse: (input) => input,
    run({ name, size }) {
      marks.push(name);
      return Promise.resolve('x'.repeat(size));
    },
  };
  let station;
  beforeAll(async () => {
    const customTools = [REPORT_TOOL, markTool];
    station = await startWorkstation({ workspace: folder(files), ...options }, { customTools });
  });
  afterAll(() => station?.close());

  async function play(prepare, script, { standin, controls, client, ...settings } = {}) {
    const model = await startModel(script, standin);
    const clientOptions = client?.(model) ?? model.clientOptions;
    const task = await prepare(settings, { clientOptions, customTools: [markTool] });
    marks = [];
    const summary = await runOn(station, task, controls);
    const entries = readEntries(summary.runId);
    const notes = (topic) => entries.filter((entry) => entry.topic === topic).map(({ text }) => text);
    return { summary, model, entries, notes, marks, bodies: model.requests.map(({ body }) => body) };
  }
  return {
    /** Beside a task's own options: `standin`'s, `controls`, and `client(model)` for the client's. */
    run: (...rest) => play((settings, setup) => prepareTask({ task: 'Do it.', ...settings }, setup), ...rest),
    resume: (runId, ...rest) => play((settings, setup) => prepareResume(runId, settings, setup), ...rest),
    station: () => station,
  };
}

/** Every block of a request, with those inside its tool results. */
export const blocksIn = (body) =>
  body.messages
    .flatMap(({ content }) => content)
    .flatMap((block) => (block.type === 'tool_result' ? [block, ...block.content] : [block]));

export const imageCount = (body) => blocksIn(body).filter(({ type }) => type === 'image').length;
