import { readFile } from 'node:fs/promises';
import sharp from 'sharp';
import { viewOf, type ImageLimits } from '../actions/geometry.ts';
import { imageBlock, textBlock } from '../actions/wire.ts';
import type { Block } from '../agent/events.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import type { Example } from './options.ts';

/** Each example as its caption and then its picture, scaled to what the model takes. */
export async function exampleBlocks(examples: readonly Example[], limits: ImageLimits): Promise<Block[]> {
  const blocks: Block[] = [];
  for (const [index, { image, note = '' }] of examples.entries()) {
    try {
      const source = sharp(await readFile(image), { autoOrient: true });
      const { picture } = viewOf((await source.metadata()).autoOrient, limits);
      const bytes = await source
        .resize({ ...picture, fit: 'fill' })
        .png()
        .toBuffer();
      blocks.push(
        textBlock(`Example ${index + 1}, which is not the present screen. ${note}`.trim()),
        imageBlock({ bytes, mediaType: 'image/png', ...picture }),
      );
    } catch (error) {
      const cause = codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
      throw new UsageError(`Cannot read the example picture ${image}: ${cause}.`);
    }
  }
  return blocks;
}
