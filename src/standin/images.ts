import sharp from 'sharp';
import type { Model } from './models.ts';
import { blocksOf, refuseIf, Rejection, withInner, type Block, type Request } from './request.ts';
import { sign } from './signatures.ts';

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const MEGABYTE = 1024 * 1024;

export interface Decoded {
  mediaType: string;
  width: number;
  height: number;
}

/** Checks every image and returns what each costs. `seen` spares decoding the history again and again. */
export async function checkImages(
  { body, platform }: Request,
  model: Model,
  seen: Map<string, Decoded>,
): Promise<Map<Block, number>> {
  const images = body.messages
    .flatMap(({ content }) => blocksOf(content))
    .flatMap((outer) => withInner(outer).map((block) => ({ block, fromToolset: !!outer.toolset_name })))
    .filter(({ block }) => block.type === 'image');
  refuseIf(images.length > model.images, `A request may hold at most ${model.images} images.`);
  const side = images.length > 20 ? 2000 : 8000;
  const megabytes = platform === 'bedrock' ? 5 : 10;

  const costs = new Map<Block, number>();
  for (const { block, fromToolset } of images) {
    const { media_type: declared = '', data = '' } = block.source ?? {};
    refuseIf(!MEDIA_TYPES.includes(declared), `An image must be one of ${MEDIA_TYPES.join(', ')}.`);
    refuseIf(data.length > megabytes * MEGABYTE, `An image may be at most ${megabytes} MB of base64.`);
    const key = sign(data);
    const decoded = seen.get(key) ?? (await decode(data));
    seen.set(key, decoded);
    const { mediaType, width, height } = decoded;
    const edge = Math.max(width, height);
    const tokens = Math.ceil(width / 28) * Math.ceil(height / 28);
    refuseIf(mediaType !== declared, `An image declared as ${declared} is ${mediaType}.`);
    refuseIf(edge > side, `An image's side may be at most ${side} px here.`, 'image_dimensions_too_large');
    refuseIf(
      (edge > model.longEdge || tokens > model.imageTokens) &&
        (fromToolset || block.transformations?.oversized_image === 'error'),
      `An image of ${width}x${height} is too large for this model.`,
      'image_dimensions_too_large',
    );
    costs.set(block, Math.min(tokens, model.imageTokens));
  }
  return costs;
}

async function decode(data: string): Promise<Decoded> {
  try {
    const image = sharp(Buffer.from(data, 'base64'));
    const { format, width, height } = await image.metadata();
    // The header alone says nothing of a file that is cut short.
    await image.raw().toBuffer();
    return { mediaType: `image/${format}`, width, height };
  } catch {
    throw new Rejection(400, 'An image could not be processed.', 'media_processing_failed');
  }
}
