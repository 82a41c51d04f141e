import sharp from 'sharp';
import { readEntries } from '../../src/journal/read.ts';
import { startWorkstation } from '../../src/runtime.ts';
import { imageOf, screenshot, textOf } from './blocks.js';
import { folder } from './files.js';

/** A real desktop behind the gate, with an open journal. `options.files` fills a new workspace. */
export async function startDesk({ files, ...options } = {}, driver = {}) {
  const station = await startWorkstation(
    { workspace: options.workspace ?? folder(files), ...options },
    driver,
  );
  const run = await station.begin({ surface: 'sdk' }).catch(async (error) => {
    await station.close();
    throw error;
  });
  const batch = (...blocks) => run.gate.batch(blocks);
  /** As `batch`, for blocks that must all succeed. Returns their results. */
  async function act(...blocks) {
    const { results } = await batch(...blocks);
    const failed = results.find((result) => result.is_error);
    if (failed) throw new Error(textOf(failed));
    return results;
  }
  return {
    station,
    run,
    workspace: station.workspace,
    batch,
    act,
    /** Runs the blocks, then takes a screenshot and returns its pixels. */
    see: async (...blocks) => pixelsOf((await act(...blocks, screenshot())).at(-1)),
    entries: () => readEntries(run.journal.runId),
    close: () => station.close(),
  };
}

/** A result's image, with `at(x, y)` for the colour of a pixel as `#rrggbb`. */
export async function pixelsOf(result) {
  const { data, info } = await sharp(imageOf(result))
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const at = (x, y) => `#${data.toString('hex', (y * info.width + x) * 3, (y * info.width + x + 1) * 3)}`;
  return { width: info.width, height: info.height, data, at };
}
