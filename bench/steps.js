// Steps, screenshots and typing: deskhand through `exec` with every guard on, and its peers on the same page.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import sharp from 'sharp';
import { startMachine } from '../dist/runtime/machine.js';
import { click, imageOf, screenshot, textOf, type } from '../test/support/blocks.js';
import { startExec } from '../test/support/cli.js';
import { median, timed } from './support/figures.js';
import { asciiText, PAGE, servePage, SPOTS } from './support/page.js';
import { apart } from './support/plain-desktop.js';
import { changeUnseen, measure, pause, sample, spot } from './support/work.js';

/** Runs `work` with the page open in a new `exec`. */
async function withDeskhand(flags, work) {
  const page = await servePage();
  const exec = startExec(['--open', page.url, '--allow', page.host, ...flags]);
  async function act(...blocks) {
    const results = await exec.batch(...blocks);
    if (results.some((result) => result.is_error)) throw new Error(results.map(textOf).join(' '));
    return results.at(-1);
  }
  try {
    await act(screenshot());
    return await work(page, {
      click: (at) => act(click(...at)),
      step: (at) => act(click(...at), screenshot()),
      screenshot: () => act(screenshot()),
      type: (text) => act(type(text)),
    });
  } finally {
    await exec.end();
    await page.close();
  }
}

/** How many of the pictures lack their own click's repaint. The page paints its count of clicks as a colour. */
async function stalePictures({ step }, count) {
  const [left, top] = SPOTS.swatch;
  let stale = 0;
  for (let round = 1; round <= count; round++) {
    const picture = imageOf(await step(spot(round % 10 ? 'late' : 'busy', round)));
    const [red] = await sharp(picture).extract({ left, top, width: 1, height: 1 }).raw().toBuffer();
    if (red !== round % 256) stale += await pause().then(() => 1);
  }
  return stale;
}

/** Capture and encoding alone, with no gate and no search for text to mask: what node-screenshots does. */
async function captureAlone(count) {
  const workspace = mkdtempSync(join(tmpdir(), 'deskhand-bench-'));
  writeFileSync(join(workspace, 'page.html'), PAGE);
  const { desktop, opener, close } = await startMachine({ workspace });
  const { signal } = new AbortController();
  const click = ([x, y]) =>
    desktop.perform({ kind: 'click', button: 'left', count: 1, at: { x, y }, hold: [] }, signal);
  const capture = async () =>
    (await (await desktop.frame()).encode({ size: desktop.size })).bytes.toString('base64');
  await opener.open(opener.classify('page.html'), signal);
  const samples = await sample(count, capture, (round) => changeUnseen(click, round));
  await close();
  rmSync(workspace, { recursive: true });
  return samples;
}

async function measureDeskhand(rounds) {
  const ours = await withDeskhand([], async (page, deskhand) => {
    const figures = await measure(page, deskhand, rounds);
    figures.unchanged = await sample(rounds.steps, deskhand.screenshot);
    figures.bytes = imageOf(await deskhand.screenshot()).length;
    await deskhand.click(SPOTS.field);
    figures.long = await timed(
      async () => (figures.longExact = await page.typed(asciiText(10_000), deskhand.type)),
    );
    const inLines = (length) =>
      timed(async () => {
        const exact = await page.typed(asciiText(length).replace(/(.{99})./g, '$1\n'), deskhand.type);
        if (!exact) throw new Error('The lines did not arrive exactly.');
      });
    figures.lines = { short: await inLines(1000), long: await inLines(10_000) };
    return figures;
  });
  const unsettled = await withDeskhand(['--no-settle'], (page, { click, step }) =>
    measure(page, { click, step }, rounds),
  );
  const stale = await withDeskhand([], (_, deskhand) => stalePictures(deskhand, rounds.stale));
  return { ...ours, unsettled: unsettled.step, stale, capture: await captureAlone(rounds.steps) };
}

export default async function steps(report, { quick }) {
  const rounds = quick ? { steps: 5, texts: 1, stale: 20 } : { steps: 30, texts: 3, stale: 200 };
  const ours = await measureDeskhand(rounds);
  const command = [process.execPath, join(import.meta.dirname, 'support/peers.js'), JSON.stringify(rounds)];
  const { stdout } = await promisify(execFile)('bwrap', [
    ...apart(join(import.meta.dirname, '..')),
    ...command,
  ]);
  const { reference, e2b, cua, nodeScreenshots, bare } = JSON.parse(stdout);

  function compare(work, samples, peer, theirs, times) {
    const target = times && { target: `${times}×`, met: median(theirs) / median(samples) >= times };
    report({ work, ours: samples, peer, theirs, unit: 'ms', ...target });
  }
  compare('Click, then a settled picture', ours.step, 'reference', reference.step, 15);
  compare('Click, then a settled picture', ours.step, 'E2B', e2b.step, 3);
  report({
    work: `Stale pictures in ${rounds.stale} steps`,
    ours: ours.stale,
    unit: '',
    target: 'none',
    met: ours.stale === 0,
  });
  compare('Click and picture, `--no-settle`', ours.unsettled, 'cua-driver', cua.step, 3);
  compare('Screenshot of a changed screen', ours.screenshot, 'reference', reference.screenshot, 5);
  compare('Screenshot of a changed screen', ours.screenshot, 'cua-driver', cua.screenshot, 5);
  compare('Screenshot of a changed screen', ours.screenshot, 'node-screenshots', nodeScreenshots.screenshot);
  compare('Its capture and encoding alone', ours.capture, 'node-screenshots', nodeScreenshots.screenshot, 1);
  report({
    work: `Screenshot of an unchanged screen (${Math.round(ours.bytes / 1000)} KB)`,
    ours: ours.unchanged,
    unit: 'ms',
  });
  const ascii = `1,000 ASCII characters (${ours.asciiExact})`;
  compare(ascii, ours.ascii, `reference (${reference.asciiExact})`, reference.ascii, 8);
  compare(ascii, ours.ascii, `cua-driver (${cua.asciiExact})`, cua.ascii, 8);
  const mixed = `300 characters of mixed scripts (${ours.mixedExact})`;
  compare(mixed, ours.mixed, `cua-driver (${cua.mixedExact})`, cua.mixed, 5);
  compare(mixed, ours.mixed, `reference (${reference.mixedExact})`, reference.mixed);
  const tenfold = ours.ascii.map((time) => time * 10);
  compare(
    `10,000 ASCII characters (${ours.longExact ? 'exact' : 'wrong'})`,
    ours.long,
    'ten times 1,000',
    tenfold,
    1,
  );
  compare(
    '10,000 ASCII characters in lines of 100',
    ours.lines.long,
    'ten times 1,000',
    ours.lines.short * 10,
    1,
  );
  const unguarded = 'xdotool with no delay, accessibility off';
  compare('1,000 ASCII characters', ours.ascii, unguarded, bare.ascii);
  compare('10,000 ASCII characters', ours.long, unguarded, bare.long);
}
