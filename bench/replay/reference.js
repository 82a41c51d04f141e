// Enters rows as the reference recipe acts, on a plain desktop, and prints each row's milliseconds as JSON.
import { execFile, execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PLAIN_DESKTOP, startPlainBrowser } from '../support/plain-desktop.js';
import { POINTS, rowOf, serveOrders } from './site.js';

const run = promisify(execFile);
const rows = Number(process.argv[2]);
const site = await serveOrders();
execFileSync('sh', ['-c', PLAIN_DESKTOP]);
startPlainBrowser(site.url);
while (site.requests.length === 0) await sleep(100);
await sleep(3000);

async function act(...command) {
  await run('xdotool', command);
  await sleep(2000);
  await run('scrot', ['--overwrite', '--pointer', '/tmp/shot.png']);
  await run('convert', ['/tmp/shot.png', '-resize', '1280x800!', '/tmp/shot.png']);
  return (await readFile('/tmp/shot.png')).toString('base64');
}

for (let index = 0; index < rows; index++) {
  const texts = Object.values(rowOf(index));
  for (const [at, point] of Object.values(POINTS).entries()) {
    await act('mousemove', '--sync', ...point, 'click', '1');
    if (texts[at]) await act('type', '--delay', '12', '--', texts[at]);
  }
  await act('key', 'alt+Home');
}
if (site.count() !== rows) throw new Error(`Only ${site.count()} of ${rows} rows arrived.`);
console.log(JSON.stringify(site.gaps()));
process.exit();
