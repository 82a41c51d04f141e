import { setTimeout as sleep } from 'node:timers/promises';
import { timed } from './figures.js';
import { asciiText, mixedText, SPOTS } from './page.js';

/** Between steps a model would be thinking. Nothing is timed meanwhile. */
export const pause = () => sleep(250);

/** One unmeasured round to warm up, then `count` timed ones. */
export async function sample(count, work, before = pause) {
  const samples = [];
  for (let round = 0; round <= count; round++) {
    await before(round);
    samples.push(await timed(() => work(round)));
  }
  return samples.slice(1);
}

/** Two points on one button in turn, because the reference's `mousemove --sync` hangs where the pointer already is. */
export const spot = (name, round) => [SPOTS[name][0] + (round % 2) * 20, SPOTS[name][1]];

/** Has the page change well after the click is over, so that no picture can have been made ahead. */
export const changeUnseen = (click, round) => Promise.all([click(spot('swatch', round)), sleep(700)]);

/** Times whatever a contender has of `step`, `screenshot` and `type`. Its `click` sets the scene. */
export async function measure(page, { click, step, screenshot, type }, rounds) {
  const figures = {};
  if (step) figures.step = await sample(rounds.steps, (round) => step(spot('now', round)));
  await click(SPOTS.field);
  if (screenshot)
    figures.screenshot = await sample(rounds.steps, screenshot, (round) => changeUnseen(click, round));
  await click(spot('field', 1));
  for (const [name, text] of type
    ? [
        ['ascii', asciiText(1000)],
        ['mixed', mixedText(300)],
      ]
    : []) {
    const exact = [];
    figures[name] = await sample(rounds.texts, async () => exact.push(await page.typed(text, type)));
    figures[`${name}Exact`] = `${exact.filter(Boolean).length} of ${exact.length} exact`;
  }
  await click(spot('now', 0))
    .then(() => click(spot('late', 0)))
    .then(pause);
  return figures;
}
