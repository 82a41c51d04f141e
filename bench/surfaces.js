// The same steps through each surface, each on a desktop of its own with the editor open.
// The surfaces take turns, so that a busy moment of the machine falls on all of them alike.
import { startDesktop } from '../dist/surfaces/sdk/index.js';
import { member } from '../test/support/blocks.js';
import { startExec } from '../test/support/cli.js';
import { mcpOnStdio, mcpOverHttp } from '../test/support/mcp.js';
import { startServer } from '../test/support/server.js';
import { median, timed } from './support/figures.js';

const MOST = 1.15;
const WARM_UP = 3;
const STEPS = [
  {
    work: 'A key and a settled screenshot',
    blocks: () => [member('key', { text: 'a' }), member('screenshot')],
    judged: true,
  },
  // Next to no work, so this shows what the surface itself costs.
  { work: 'The pointer’s position', blocks: () => [member('cursor_position')] },
];

const succeeded = (results) => !results.some((result) => result.is_error);
const throughMcp = (mcp) => async (blocks) =>
  !(await mcp.call('batch', { calls: blocks.map(({ name, input }) => ({ name, input })) })).isError;

export default async function (report, { quick }) {
  const flags = ['--open', 'editor', '--approve', 'deny'];
  const endings = [];
  const started = (thing) => (endings.unshift(() => (thing.end ?? thing.close)()), thing);
  try {
    const exec = started(startExec(flags));
    const server = started(await startServer(flags));
    const { id } = await server.post('/v1/desktops');
    const library = started(await startDesktop({ open: ['editor'] }));
    const surfaces = Object.entries({
      exec: async (blocks) => succeeded(await exec.batch(...blocks)),
      HTTP: async (blocks) => succeeded(await server.post(`/v1/desktops/${id}/batches`, blocks)),
      'MCP on stdio': throughMcp(started(await mcpOnStdio(flags))),
      'MCP over HTTP': throughMcp(started(await mcpOverHttp(server))),
      'the library': async (blocks) => succeeded((await library.batch(blocks)).results),
    });

    for (const { work, blocks, judged } of STEPS) {
      const samples = Object.fromEntries(surfaces.map(([name]) => [name, []]));
      for (let round = -WARM_UP; round < (quick ? 10 : 200); round++) {
        for (const [name, step] of surfaces) {
          const time = await timed(async () => {
            if (!(await step(blocks()))) throw new Error(`${work} failed through ${name}.`);
          });
          if (round >= 0) samples[name].push(time);
        }
      }
      const { exec: theirs, ...others } = samples;
      for (const [name, ours] of Object.entries(others)) {
        const verdict = { target: `at most ${MOST}× as long`, met: median(ours) <= MOST * median(theirs) };
        report({
          work: `${work}, through ${name}`,
          ours,
          peer: '`exec`',
          theirs,
          unit: 'ms',
          ...(judged && verdict),
        });
      }
    }
  } finally {
    for (const end of endings) await end();
  }
}
