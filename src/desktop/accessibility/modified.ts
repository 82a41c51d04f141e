import { setTimeout as pause } from 'node:timers/promises';
import { inState, those, withRole } from './accessible.ts';
import type { Scene } from './scene.ts';
import { BUTTONS } from './vocabulary.ts';

/** The label of the button that the desktop's LibreOffice profile adds. */
const LABEL = '\u2060';
/** LibreOffice updates its buttons on a short timer, and gives no sign that an update is due. */
const STEADY_MS = 700;
const POLL_MS = 175;

/** Whether a LibreOffice window holds unsaved changes. */
export async function isModified(scene: Scene): Promise<boolean> {
  let down = await isDown(scene);
  for (let since = performance.now(); performance.now() - since < STEADY_MS;) {
    await pause(POLL_MS, undefined, { signal: scene.signal });
    if (down === (await isDown(scene))) continue;
    down = !down;
    since = performance.now();
  }
  return down;
}

async function isDown(scene: Scene): Promise<boolean> {
  const buttons = await withRole(await scene.below(scene.top.cached, 'visible'), BUTTONS);
  const labelled = await those(buttons, async (button) => (await button.name()) === LABEL);
  return (await inState(labelled, 'checked')).length > 0;
}
