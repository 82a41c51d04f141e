// The console's frame times in Chromium, while 2,000 steps stream into its timeline and while they are scrolled.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser } from '../test/console/browser.js';
import { member } from '../test/support/blocks.js';
import { startDeskhand } from '../test/support/cli.js';
import { percentile, timed } from './support/figures.js';

const BATCH = 10;
/** Two frames of a 60 Hz screen: at most one is dropped. */
const SMOOTH_MS = 34;

/** The times between the page's frames while `work` goes on. */
async function frameTimes(page, work) {
  const watch = await page.evaluateHandle(() => {
    const state = { times: [], on: true };
    const tick = (time) => state.on && state.times.push(time) && requestAnimationFrame(tick);
    requestAnimationFrame(tick);
    return state;
  });
  await work();
  const times = await watch.evaluate((state) => ((state.on = false), state.times));
  return times.slice(1).map((time, index) => time - times[index]);
}

/** From the end to the start, a third of a screen each frame. */
async function scrollUp(timeline) {
  while (timeline.scrollTop > 0) {
    timeline.scrollTop -= timeline.clientHeight / 3;
    await new Promise(requestAnimationFrame);
  }
}

export default async function (report, { quick }) {
  const steps = quick ? 200 : 2000;
  const browser = await launchBrowser();
  const server = startDeskhand(['serve', '--json', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const { url, token } = JSON.parse((await once(createInterface(server.stdout), 'line'))[0]);
    const post = async (path, body) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
      const response = await fetch(`${url}/v1${path}`, {
        method: 'POST',
        headers,
        body: JSON.stringify(body),
      });
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    };
    const { id } = await post('/desktops', { open: ['editor'] });
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(`${url}/#token=${token}`);
    await page.getByRole('link', { name: 'HTTP API session' }).click();
    await page.getByText('View only').waitFor();
    const allShown = () => page.getByText(`${steps} steps`).waitFor();
    const frames = async (work, doing) => {
      const ours = await frameTimes(page, doing);
      const target = `95th percentile under ${SMOOTH_MS} ms`;
      report({ work, ours, unit: 'ms', target, met: percentile(ours, 95) < SMOOTH_MS });
    };

    await frames(`A frame while ${steps} steps stream in, beside the live desktop`, async () => {
      for (let done = 0; done < steps; done += BATCH) {
        const moves = Array.from({ length: BATCH - 1 }, (_, index) =>
          member('mouse_move', { coordinate: [100 + ((done + index) % 1000), 400] }),
        );
        // Up to 100 steps a second, which is far more than a model makes.
        await Promise.all([post(`/desktops/${id}/batches`, [...moves, member('screenshot')]), sleep(100)]);
      }
      await allShown();
    });
    const timeline = page.getByRole('region', { name: 'Timeline' });
    await frames(`A frame while scrolling through ${steps} steps`, () => timeline.evaluate(scrollUp));
    const opening = [];
    for (let round = 0; round < (quick ? 1 : 5); round++)
      opening.push(await timed(() => page.reload().then(allShown)));
    report({ work: `Loading the page at a run of ${steps} steps`, ours: opening, unit: 'ms' });
  } finally {
    await browser.close();
    server.kill();
    await once(server, 'close');
  }
}
