// Page loads in Chromium, direct and through the proxy. One copy of the site runs inside the sandbox, where
// the browser reaches it directly, and one outside, behind the bridge and the proxy. Each load starts with no
// cache and no connection. Loopback has no latency to hide the proxy's work, so this is its hardest case.
import { execFileSync, spawn } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { loadSecrets } from '../dist/gate/secrets.js';
import { Traffic } from '../dist/gate/traffic.js';
import { RequestWarden } from '../dist/gate/warden.js';
import { startJournal } from '../dist/journal/write.js';
import { loadPolicy } from '../dist/policy/load.js';
import { startProxy } from '../dist/sandbox/network/proxy.js';
import { PROXY_URL, WORKSPACE } from '../dist/sandbox/ports.js';
import { startSandbox } from '../dist/sandbox/sandbox.js';
import { devtools } from './proxy/devtools.js';
import { median } from './support/figures.js';

const RESOURCES = 29;
const WARM_UP = 2;
const TARGET = 1.2;

const portsOf = async (child) =>
  String(await once(child.stdout, 'data'))
    .trim()
    .split(' ');

async function prepareSite(folder) {
  const noise = { type: 'gaussian', mean: 128, sigma: 20 };
  await sharp({ create: { width: 400, height: 300, channels: 3, noise } }).toFile(join(folder, 'photo.jpg'));
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=localhost';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=DNS:localhost'], {
    cwd: folder,
    stdio: 'ignore',
  });
  copyFileSync(new URL('proxy/site.js', import.meta.url), join(folder, 'site.mjs'));
}

/** The gate's own warden: each request is decided, searched for a secret and journalled. None is held. */
async function startWarden(workspace) {
  const policy = await loadPolicy({ allow: ['localhost'], isolated: true });
  const secrets = loadSecrets(['PASSWORD@localhost'], { PASSWORD: 'correct horse battery' });
  const journal = await startJournal({
    surface: 'sdk',
    workspace,
    policyVersion: policy.version,
    options: {},
  });
  const never = new AbortController().signal;
  return {
    journal,
    warden: new RequestWarden({ policy, secrets, journal }, undefined, new Traffic(), never),
  };
}

function startBrowser(folder, socket, certificate) {
  const trusted = [certificate, readFileSync(join(folder, 'cert.pem'))];
  const policy = { CACertificates: trusted.map((pem) => new X509Certificate(pem).raw.toString('base64')) };
  writeFileSync(join(folder, 'policy.json'), JSON.stringify(policy));
  return startSandbox({
    command: [
      ['sh', '-c', `/run/node site.mjs ${WORKSPACE} 0 0 3<&- 4>&- & exec "$@"`, 'sh'],
      [
        '/usr/lib/chromium/chromium',
        '--headless',
        '--remote-debugging-pipe',
        '--user-data-dir=/run/user/browser',
      ],
      ['--no-proxy-server', '--disable-gpu', '--force-renderer-accessibility', '--window-size=1280,800'],
    ].flat(),
    workspace: folder,
    proxy: { socket, certificate },
    mounts: {
      '/run/node': { path: process.execPath },
      '/etc/chromium/policies/managed/bench.json': { path: join(folder, 'policy.json') },
    },
    stdio: ['ignore', 'pipe', 'ignore', 'pipe', 'pipe'],
  });
}

/** Milliseconds from the start of the navigation to the end of the load event, by the page's own clock. */
async function load({ call, next }, url, context) {
  const { browserContextId } = await call('Target.createBrowserContext', context);
  const { targetId } = await call('Target.createTarget', { url: 'about:blank', browserContextId });
  const { sessionId } = await call('Target.attachToTarget', { targetId, flatten: true });
  const evaluate = async (expression) =>
    (await call('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true }, sessionId))
      .result.value;
  // The new tab's own start is no part of the load.
  await evaluate('new Promise((resolve) => setTimeout(resolve, 300))');
  await call('Page.enable', {}, sessionId);
  await Promise.all([next('Page.loadEventFired'), call('Page.navigate', { url }, sessionId)]);
  const [duration, loaded] = await evaluate(`[
    performance.getEntriesByType('navigation')[0].duration,
    performance.getEntriesByType('resource').filter((entry) => entry.responseStatus === 200).length]`);
  if (loaded < RESOURCES) throw new Error(`${url} loaded ${loaded} of its ${RESOURCES} resources.`);
  await call('Target.disposeBrowserContext', { browserContextId });
  return duration;
}

export default async function (report, { quick }) {
  const folder = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  await prepareSite(folder);
  const socket = join(folder, 'proxy.sock');
  const { warden, journal } = await startWarden(folder);
  const proxy = await startProxy({
    socket,
    env: { NODE_EXTRA_CA_CERTS: join(folder, 'cert.pem') },
    warden,
  });
  const sandbox = startBrowser(folder, socket, await proxy.certificate());
  const site = spawn(process.execPath, [join(folder, 'site.mjs'), folder, '0', '0']);
  try {
    const [inside, outside] = await Promise.all([portsOf(sandbox.process), portsOf(site)]);
    const browser = devtools(sandbox.process.stdio[3], sandbox.process.stdio[4]);
    const proxied = { proxyServer: PROXY_URL, proxyBypassList: '<-loopback>' };
    for (const [index, scheme] of ['http', 'https'].entries()) {
      const [ours, theirs] = [[], []];
      for (let round = 0; round < WARM_UP + (quick ? 3 : 25); round++) {
        theirs.push(await load(browser, `${scheme}://localhost:${inside[index]}/`, {}));
        ours.push(await load(browser, `${scheme}://localhost:${outside[index]}/`, proxied));
      }
      for (const samples of [ours, theirs]) samples.splice(0, WARM_UP);
      report({
        work: `Load a page of ${RESOURCES + 1} requests through the proxy, ${scheme.toUpperCase()}`,
        ours,
        peer: 'direct',
        theirs,
        unit: 'ms',
        target: `at most ${TARGET}× direct`,
        met: median(ours) <= TARGET * median(theirs),
      });
    }
  } finally {
    site.kill();
    await sandbox.stop();
    await proxy.close();
    await journal.end({ status: 'done', stop: null, text: '' });
    rmSync(folder, { recursive: true });
  }
}
