// Reading the journal. A run's size is its steps, half of them new pictures, and as many files changed.
import { startJournal } from '../../dist/journal/write.js';
import { listRuns, showRun, verifyRun } from '../../dist/surfaces/sdk/index.js';
import { launchBrowser } from '../../test/console/browser.js';
import { key, screenshot, tool } from '../../test/support/blocks.js';
import { startExec } from '../../test/support/cli.js';
import { folder } from '../../test/support/files.js';
import { startServer } from '../../test/support/server.js';
import { timed } from '../support/figures.js';
import { command } from '../support/surfaces.js';
import { eachOf, manyFiles } from './inputs.js';

const USUAL = 50;

async function recorded(size, steps) {
  const workspace = folder(manyFiles(size));
  const exec = startExec([
    '--workspace',
    workspace,
    '--tools',
    'bash',
    ...(steps ? ['--open', 'editor', '--no-settle'] : []),
  ]);
  await exec.batch(tool('bash', { command: "sed -i '7s/$/ changed/' */*.txt" }));
  for (let step = 0; step < steps; step += 2) await exec.batch(key('a'), screenshot());
  return /run (\S+),/.exec((await exec.end()).stderr)[1];
}

export async function records(compare) {
  const runs = {
    [USUAL]: await recorded(USUAL, USUAL),
    [USUAL * 10]: await recorded(USUAL * 10, USUAL * 10),
  };
  const server = await startServer();
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(`${server.url}/#token=${server.token}`);
  const get = async (path) => {
    const response = await server.request('GET', path);
    if (!response.ok) throw new Error(await response.text());
    await response.arrayBuffer();
  };
  const visit = async (fragment, shown) => {
    await page.goto('about:blank');
    await page.goto(`${server.url}/#${fragment}`);
    await page.getByText(shown).first().waitFor();
  };
  const reading = (work, through) =>
    compare(
      work,
      USUAL,
      eachOf(through, (read) => (size) => timed(() => read(runs[size], size))),
    );
  try {
    await reading('Show a run of steps', {
      'Command line': (id) => command(['runs', 'show', id]),
      Library: (id) => showRun(id),
      HTTP: (id) => get(`/v1/runs/${id}`),
      Console: (id, size) => visit(`/runs/${id}`, `${size + 1} steps`),
    });
    await reading('Verify it', {
      'Command line': (id) => command(['runs', 'verify', id]),
      Library: (id) => verifyRun(id),
      HTTP: (id) => get(`/v1/runs/${id}/verify`),
    });
    for (const format of ['html', 'json', 'csv'])
      await reading(`Export it as ${format.toUpperCase()}`, {
        'Command line': (id) => command(['runs', 'export', id, '--format', format]),
        HTTP: (id) => get(`/v1/runs/${id}/export?format=${format}`),
      });
    await reading('Show the changes to files', {
      HTTP: (id) => get(`/v1/runs/${id}/diffs`),
      async Console(id, size) {
        await visit(`/runs/${id}`, `${size + 1} steps`);
        await page.getByRole('tab', { name: 'Files' }).click();
        await page.getByRole('heading', { name: 'folder-0/file-0.txt' }).waitFor();
      },
    });
    const start = { surface: 'sdk', workspace: folder(), options: {} };
    for (let run = 0; run < USUAL * 10; run++)
      await (await startJournal(start)).end({ status: 'done', stop: null, text: '' });
    await reading('List runs', {
      'Command line': (_, limit) => command(['runs', 'list', '--limit', `${limit}`]),
      Library: (_, limit) => listRuns({ limit }),
      HTTP: (_, limit) => get(`/v1/runs?limit=${limit}`),
    });
    const undoing = {
      'Command line': (id) => command(['runs', 'undo', id]),
      HTTP: (id) => server.post(`/v1/runs/${id}/undo`, {}),
    };
    await compare(
      'Undo the changes to files',
      USUAL,
      eachOf(undoing, (undo) => async (size) => {
        const id = await recorded(size, 0);
        return timed(() => undo(id));
      }),
    );
  } finally {
    await browser.close();
    await server.close();
  }
}
