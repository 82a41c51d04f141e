// Times the peers on a desktop of the kind that they are made for, and prints the samples as JSON.
// It runs in namespaces of its own, with no network but its loopback.
import { execFile, execFileSync } from 'node:child_process';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { PLAIN_DESKTOP, startPlainBrowser } from './plain-desktop.js';
import { timed } from './figures.js';
import { asciiText, servePage, SPOTS } from './page.js';
import { measure, sample } from './work.js';

const run = promisify(execFile);
const rounds = JSON.parse(process.argv[2]);
const page = await servePage();
// The peers change the keymap as they type. With its default settings Openbox then freezes the pointer for a minute.
const settings = await readFile('/etc/xdg/openbox/rc.xml', 'utf8');
await mkdir('/tmp/.config/openbox', { recursive: true });
await writeFile(
  '/tmp/.config/openbox/rc.xml',
  settings.replace('<keyboard>', '<keyboard><rebindOnMappingNotify>false</rebindOnMappingNotify>'),
);
execFileSync('sh', ['-c', PLAIN_DESKTOP]);
startPlainBrowser(page.url);
await page.ready;
await sleep(3000);

const click = ([x, y]) => run('xdotool', ['mousemove', '--sync', x, y, 'click', '1']);
async function scrot(resize) {
  await run('scrot', ['--overwrite', '--pointer', '/tmp/shot.png']);
  if (resize) await run('convert', ['/tmp/shot.png', '-resize', '1280x800!', '/tmp/shot.png']);
  return (await readFile('/tmp/shot.png')).toString('base64');
}

const { CuaDriver } = await import('@trycua/cua-driver');
const { Monitor } = await import('node-screenshots');
const driver = CuaDriver.create(undefined);
async function cua(name, input) {
  const result = await driver.callTool(name, JSON.stringify(input));
  if (result.isError) throw new Error(`cua-driver's ${name}: ${result.text}`);
}
const cuaClick = ([x, y]) => cua('click', { scope: 'desktop', x, y });
const cuaPicture = () => cua('get_desktop_state', {});
const [monitor] = Monitor.all();

const peers = {
  reference: {
    step: (at) =>
      click(at)
        .then(() => sleep(2000))
        .then(() => scrot(true)),
    screenshot: () => scrot(true),
    async type(text) {
      for (const chunk of text.match(/.{1,50}/gu))
        await run('xdotool', ['type', '--delay', '12', '--', chunk]);
    },
  },
  e2b: {
    step: (at) =>
      click(at)
        .then(() => sleep(300))
        .then(() => scrot(false)),
  },
  cua: {
    step: (at) => cuaClick(at).then(cuaPicture),
    screenshot: cuaPicture,
    type: (text) => cua('type_text', { scope: 'desktop', text }),
  },
  nodeScreenshots: { screenshot: async () => monitor.captureImageSync().toPngSync().toString('base64') },
};

const figures = {};
for (const [name, peer] of Object.entries(peers))
  figures[name] = await measure(page, { click, ...peer }, rounds);
// What the browser itself takes, with accessibility off and keys sent as fast as they go.
const flood = (length) =>
  page.typed(asciiText(length), (text) => run('xdotool', ['type', '--delay', '0', '--', text]));
await click(SPOTS.field);
figures.bare = {
  ascii: await sample(rounds.texts, () => flood(1000)),
  long: await timed(() => flood(10_000)),
};
console.log(JSON.stringify(figures));
process.exit();
