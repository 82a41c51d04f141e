import { onTestFinished } from 'vitest';
import { createGate } from '../../src/gate/gate.ts';
import { loadSecrets } from '../../src/gate/secrets.ts';
import { readEntries, showRun } from '../../src/journal/read.ts';
import { startJournal } from '../../src/journal/write.ts';
import { loadPolicy } from '../../src/policy/load.ts';
import { workspacePaths } from '../../src/tools/paths.ts';
import { folder } from '../support/files.js';

const size = { width: 200, height: 100 };
const view = { screen: size, picture: size };

/**
 * A gate with the real policy and journal before a scripted desktop, for the failures and races that a real
 * one cannot be made to produce on cue. Nothing in it opens a connection.
 */
export async function rig({ secrets = [], values = {}, parts = {}, ...options } = {}) {
  const workspace = folder();
  const policy = await loadPolicy({ isolated: true, ...options });
  const journal = await startJournal({
    surface: 'sdk',
    workspace,
    view,
    policyVersion: policy.version,
    options: {},
  });
  const state = {
    performed: [],
    questions: [],
    seen: {},
    version: 0,
    answer: () => ({ approved: false, reviewer: 'test' }),
  };
  const desktop = {
    size,
    perform: async (action) => void state.performed.push(action),
    pointer: async () => ({ x: 10, y: 20 }),
    release: async () => true,
    settle: async () => {},
    version: async () => state.version,
    frame: async () => ({
      version: state.version,
      matches: () => false,
      encode: async ({ masks }) => ({
        bytes: Buffer.from(JSON.stringify(masks)),
        mediaType: 'image/png',
        ...size,
      }),
    }),
  };
  const observer = { observe: async () => state.seen, form: async () => [], masks: async () => [] };
  const gate = createGate({
    desktop,
    observer,
    paths: workspacePaths(workspace),
    policy,
    journal,
    view,
    secrets: loadSecrets(secrets, values),
    settle: true,
    approver: async (question, signal) => {
      state.questions.push(question);
      return state.answer(question, signal);
    },
    ...parts,
  });
  onTestFinished(async () => {
    await gate.close();
    await journal.end({ status: 'done', stop: null, text: '' });
  });
  return Object.assign(state, {
    gate,
    desktop,
    observer,
    journal,
    batch: (...blocks) => gate.batch(blocks),
    entries: async (type) => readEntries(journal.runId).filter((entry) => entry.type === type),
    steps: async () => (await showRun(journal.runId)).steps,
    /** Puts a request to the warden, as a page's script would make it. */
    request: (method, url, { body = '', headers, signal = new AbortController().signal } = {}) =>
      gate.warden.judge({
        method,
        url: new URL(url),
        headers: { 'sec-fetch-dest': 'empty', 'sec-fetch-mode': 'cors', ...headers },
        body: Buffer.from(body),
        signal,
      }),
  });
}
