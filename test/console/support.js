import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import axe from 'axe-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { serverFor } from '../http/support.js';
import { folder } from '../support/files.js';
import { startModel } from '../support/model.js';
import { launchBrowser } from './browser.js';

const WIDE = { width: 1440, height: 900 };
const LOOKS = [
  { look: 'phone', colorScheme: 'light', size: { width: 360, height: 760 } },
  { look: 'dark', colorScheme: 'dark', size: WIDE },
  { look: 'light', colorScheme: 'light', size: WIDE },
];

let browser;
beforeAll(async () => void (browser = await launchBrowser()));
afterAll(() => browser?.close());

/** A page in this file's one browser. It fails the test on an exception or a breach of the CSP. */
export async function visit(url) {
  const context = await browser.newContext({ viewport: WIDE, reducedMotion: 'reduce' });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
  );
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** A real `serve` with a state folder of its own, until the test ends. With no script it has no key. */
export async function startServer(script, args = []) {
  const model = script && (await startModel(script));
  const home = folder();
  const server = await serverFor(args, { ...model?.env, DESKHAND_HOME: home });
  return { ...server, link: `${server.url}/#token=${server.token}`, model, home };
}

/** Such a server, and a page at its link. */
export async function openConsole(script, args) {
  const server = await startServer(script, args);
  return { server, page: await visit(server.link) };
}

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const timeline = (page) => page.getByRole('region', { name: 'Timeline' });
export const approval = (page) => page.getByRole('region', { name: 'Approval needed' });
export const runIdOf = (page) => page.url().split('/').at(-1);

export function statusIs(page, status) {
  return page.getByRole('list', { name: 'Progress' }).getByText(status, { exact: true }).waitFor();
}

/** Fills in the form for a new task by its labels, and starts it. */
export async function startTask(page, task, fields = {}) {
  await page.getByRole('textbox', { name: 'Task', exact: true }).fill(task);
  for (const [label, value] of Object.entries(fields))
    await page.getByLabel(label, { exact: true }).fill(value);
  await button(page, 'Start').click();
}

/** A turn of the model that comes only once the test calls its `release`. */
export function heldTurn(turn) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  return Object.assign(() => released.then(() => turn), { release });
}

/**
 * The view has no serious axe finding and is never wider than the window: in light, in dark, and on a phone.
 * Set CONSOLE_PICTURES to a folder to keep a picture of each.
 */
export async function expectSound(page, name) {
  await page.evaluate(`window.axe || (() => { ${axe.source} })()`);
  for (const { look, colorScheme, size } of LOOKS) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(size);
    const { violations } = await page.evaluate(() =>
      window.axe.run({ resultTypes: ['violations'], preload: false }),
    );
    if (process.env.CONSOLE_PICTURES)
      await page.screenshot({ path: join(process.env.CONSOLE_PICTURES, `${name}-${look}.png`) });
    const serious = violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) =>
        nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
      );
    expect.soft(serious, `${name}, ${look}`).toEqual([]);
    const tooWide = await page.evaluate(() =>
      [...document.querySelectorAll('html, main, .page, .run, .sheet, .scroller, dialog')]
        .filter(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth)
        .map(({ className, tagName }) => className || tagName),
    );
    expect.soft(tooWide, `${name}, ${look}`).toEqual([]);
  }
}

/** Stands between the browser and the server, so that a test can cut the line and mend it. */
export async function startRelay(url) {
  const sockets = new Set();
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(new URL(url).port, '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(() => void (cut(), relay.close()));
  return { url: `http://127.0.0.1:${relay.address().port}`, cut, mend: () => (isCut = false) };
}
