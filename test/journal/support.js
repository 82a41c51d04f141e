import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { startJournal } from '../../src/journal/write.ts';
import { folder } from '../support/files.js';

const size = { width: 1280, height: 800 };
export const START = {
  surface: 'exec',
  view: { screen: size, picture: size },
  policyVersion: 'v1',
  options: {},
};
export const DONE = { status: 'done', stop: null, text: '' };

/** Gives the test a state folder with no runs in it. */
export const newHome = () => (process.env.DESKHAND_HOME = join(folder(), 'home'));

export const begin = (start = {}) =>
  startJournal({ ...START, workspace: start.workspace ?? folder(), ...start });

export const picture = (text) => ({ bytes: Buffer.from(text), mediaType: 'image/png', ...size });

export const intent = (step, fields) => ({
  type: 'intent',
  step,
  toolUseId: `toolu_${step}`,
  requestId: 'req_1',
  tool: 'left_click',
  input: { coordinate: [10, 20] },
  policyVersion: 'v1',
  decision: 'allow',
  rule: 'default',
  ...fields,
});

export const outcome = (step, fields) => ({
  type: 'outcome',
  step,
  status: 'ok',
  text: 'OK',
  stop: null,
  screenshot: null,
  ...fields,
});

export const turn = (fields) => ({
  type: 'turn',
  requestId: 'req_1',
  stopReason: 'tool_use',
  usage: { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 30, output_tokens: 5 },
  costUsd: 0.1,
  durationMs: 700,
  ...fields,
});

/** A sealed run in which `work(journal)` happens. Resolves to its summary and its folder. */
export async function record(start, work = async () => {}, ending = DONE) {
  const journal = await begin(start);
  await work(journal);
  return { ...(await journal.end(ending)), folder: journal.folder };
}

export async function takeSteps(journal, count) {
  for (let step = 1; step <= count; step++) {
    await journal.commit(intent(step));
    journal.append(outcome(step, { screenshot: journal.store(picture(`screen ${step}`)) }));
  }
}

/** Runs `code` in a process of its own, where `startJournal` is the built one. `wrapper` goes before `node`. */
export function spawnWriter(code, wrapper = []) {
  const writer = new URL('../../dist/journal/write.js', import.meta.url);
  const [command, ...args] = [...wrapper, process.execPath, '--input-type=module', '-e'];
  return spawn(command, [...args, `import { startJournal } from '${writer}';\n${code}`], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
}

/** A run in another process, which has finished one step and begun a second. */
export async function runElsewhere(workspace = folder()) {
  const child = spawnWriter(`
    const journal = await startJournal(${JSON.stringify({ ...START, workspace })});
    await journal.commit(${JSON.stringify(intent(1))});
    journal.append(${JSON.stringify(outcome(1))});
    await journal.commit(${JSON.stringify(intent(2))});
    console.log(JSON.stringify({ runId: journal.runId, folder: journal.folder }));
    process.stdin.resume();`);
  const [line] = await once(child.stdout, 'data');
  return { ...JSON.parse(line), kill: () => child.kill('SIGKILL') && once(child, 'exit') };
}

/** Every name, mode, link and byte under `root`, read without the code under test. */
export function stateOf(root) {
  const state = {};
  const at = (path) => Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, 'latin1')]);
  const walk = (prefix) => {
    for (const name of readdirSync(at(prefix), 'latin1')) {
      const path = prefix + name;
      const stats = lstatSync(at(path));
      const content = stats.isSymbolicLink()
        ? readlinkSync(at(path))
        : stats.isFile() && readFileSync(at(path), 'hex');
      state[path] = `${stats.mode.toString(8)} ${stats.uid} ${content}`;
      if (stats.isDirectory()) walk(`${path}/`);
    }
  };
  walk('');
  return state;
}

/** The paths of all the objects in the history of every workspace. */
export function storedObjects() {
  const history = join(process.env.DESKHAND_HOME, 'history');
  return readdirSync(history, { recursive: true })
    .filter((path) => path.includes('/objects/'))
    .map((path) => join(history, path));
}
