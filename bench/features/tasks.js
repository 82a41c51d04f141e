// A task from its start to its result, against a stand-in that answers at once. Each turn is a key and a picture.
import { startStandin } from '../../dist/standin/server.js';
import { resume, run } from '../../dist/surfaces/sdk/index.js';
import { key } from '../../test/support/blocks.js';
import { folder } from '../../test/support/files.js';
import { eventsOf, startServer } from '../../test/support/server.js';
import { timed } from '../support/figures.js';
import { command } from '../support/surfaces.js';
import { eachOf } from './inputs.js';

const TASK = 'Move about in the notes.';
const OPEN = 'notes.txt';

export async function tasks(compare) {
  let turns = 0;
  const model = await startStandin(() => (--turns > 0 ? [key(turns % 2 ? 'Down' : 'Up')] : 'Done.'), {
    keepBodies: false,
  });
  const clientOptions = { apiKey: 'sk-ant-scripted-model', baseURL: model.url };
  const env = { ANTHROPIC_API_KEY: clientOptions.apiKey, ANTHROPIC_BASE_URL: model.url };
  const server = await startServer([], { env });
  const printed = async (...args) => JSON.parse((await command([...args, '--json'], { env })).split('\n')[0]);
  const served = async (path, body) => {
    const { runId } = await server.post(path, body);
    await eventsOf(server.request('GET', `/v1/runs/${runId}/events`));
    return server.get(`/v1/runs/${runId}`);
  };
  const interfaces = {
    'Command line': {
      start: (workspace) => printed('run', TASK, '--workspace', workspace, '--open', OPEN),
      goOn: (runId) => printed('resume', runId, TASK),
    },
    Library: {
      start: (workspace) => run({ task: TASK, workspace, open: [OPEN], clientOptions }),
      goOn: (runId) => resume(runId, { message: TASK, clientOptions }),
    },
    HTTP: {
      start: (workspace) => served('/v1/runs', { task: TASK, workspace, open: [OPEN] }),
      goOn: (runId) => served(`/v1/runs/${runId}/messages`, { message: TASK }),
    },
  };
  const last = new Map();
  const played = (id, count, work) =>
    timed(async () => {
      turns = count;
      const { runId, status, stop } = await work();
      if (status !== 'done' || turns !== 0) throw new Error(`The task was ${status}: ${stop?.reason}`);
      last.set(id, runId);
    });
  try {
    await compare(
      'Run a task of turns',
      5,
      eachOf(
        interfaces,
        ({ start }, name) =>
          (size) =>
            played(name + size, size, () => start(folder({ [OPEN]: 'One\nTwo\n' }))),
      ),
      1,
    );
    await compare(
      'Resume, for one turn, a task of turns',
      5,
      eachOf(
        interfaces,
        ({ goOn }, name) =>
          (size) =>
            played(name + size, 1, () => goOn(last.get(name + size))),
      ),
    );
  } finally {
    await server.close();
    await model.close();
  }
}
