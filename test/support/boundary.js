import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { readEntries, showRun } from '../../src/journal/read.ts';
import { startWorkstation } from '../../src/runtime.ts';
import { member, open, screenshot, textOf } from './blocks.js';
import { pixelsOf } from './desk.js';
import { folder } from './files.js';
import { serve } from './pages.js';

export const yes = () => ({ approved: true, reviewer: 'test' });
export const no = () => ({ approved: false, reviewer: 'test', reason: 'Not this one.' });

const DONE = { status: 'done', stop: null, text: '' };

/**
 * One real desktop and two loopback sites for a group of tests, each of which gets a run of its own.
 * `configure(desk)` returns the desktop's options, with `files` and `secretValues`. Questions go to
 * `desk.answer`, which says no until a test replaces it.
 */
export function sharedDesk(configure) {
  const pages = new Map();
  const desk = {
    pages,
    batch: (...blocks) => desk.run.gate.batch(blocks),
    async act(...blocks) {
      const { results } = await desk.batch(...blocks);
      expect(results.filter((result) => result.is_error).map(textOf)).toEqual([]);
      return results;
    },
    see: async (...blocks) => pixelsOf((await desk.act(...blocks, screenshot())).at(-1)),
    entries: async (type) => readEntries(desk.run.journal.runId).filter((entry) => entry.type === type),
    steps: async () => (await showRun(desk.run.journal.runId)).steps,
    /** The step that the journal says was denied. */
    denial: async () => (await desk.steps()).findLast(({ status }) => status === 'denied'),
    sends: () => [...desk.site.requests, ...desk.other.requests].filter(({ method }) => method !== 'GET'),
    /** Opens a page. `aim` finds its elements of the classes a, b and c, which each have a colour. */
    async show(html, site = desk.site) {
      const path = `/page${pages.size}`;
      pages.set(path, `<!doctype html><title>Page</title><style>${STYLE}</style>${html}`);
      await desk.act(open(site.url + path));
    },
    aim: async (name) => centreOf(await desk.see(), COLOURS[name]),
    click: async (name) => member('left_click', { coordinate: await desk.aim(name) }),
  };

  beforeAll(async () => {
    const answer = ({ path }) => pages.get(path) ?? '<title>Done</title>Done';
    [desk.site, desk.other] = await Promise.all([serve(answer), serve(answer)]);
    const { files, secretValues, ...options } = configure(desk);
    desk.workspace = options.workspace ?? folder(files);
    const approver = (question, signal) => {
      desk.questions.push(question);
      return desk.answer(question, signal);
    };
    desk.station = await startWorkstation(
      { ...options, workspace: desk.workspace },
      { approver, secretValues },
    );
  });
  beforeEach(async () => {
    Object.assign(desk, { questions: [], answer: no });
    desk.site.requests.length = desk.other.requests.length = 0;
    desk.run = await desk.station.begin({ surface: 'sdk' });
  });
  afterEach(() => desk.run.end(DONE));
  afterAll(() => Promise.all([desk.station?.close(), desk.site.close(), desk.other.close()]));
  return desk;
}

const COLOURS = { a: '#a0f0a0', b: '#a0c0f0', c: '#f0e0a0' };
const STYLE =
  'body{font:28px sans-serif}input,button,textarea,select{display:block;font:inherit;margin:12px;padding:8px;border:0}' +
  Object.entries(COLOURS)
    .map(([name, colour]) => `.${name}{background:${colour}}`)
    .join('');

/** The pixels of one colour, as [x, y]. */
export function pixelsIn({ data, width }, colour) {
  const sought = Number.parseInt(colour.slice(1), 16);
  const found = [];
  for (let index = 0; index < data.length / 3; index++) {
    if (data.readUIntBE(index * 3, 3) === sought) found.push([index % width, Math.floor(index / width)]);
  }
  return found;
}

function centreOf(pixels, colour) {
  const found = pixelsIn(pixels, colour);
  expect(found.length, `pixels of ${colour}`).toBeGreaterThan(50);
  return [0, 1].map((axis) => Math.round(found.reduce((sum, point) => sum + point[axis], 0) / found.length));
}
