import sharp from 'sharp';
import { imageBlock, textBlock, type ImageBlock } from '../actions/wire.ts';
import type { Block } from './events.ts';
import { imagesIn, mapParts } from './history.ts';

/** What one turn may add. With the limits on the history, this keeps a request under the API's own. */
export const TURN_LIMITS = { images: 12, bytes: 10_000_000 } as const;

/** In base64. Bedrock takes 5 MB; only a large photograph comes near it. */
const IMAGE_BYTES = 3_000_000;

/** `content` within the limits for one turn. The newest pictures are the ones that stay. */
export async function fitPictures(content: Block[]): Promise<Block[]> {
  const fitted = new Map<Block, ImageBlock>();
  let bytes = 0;
  for (const image of imagesIn(content).slice(-TURN_LIMITS.images).reverse()) {
    const small = image.source.data.length > IMAGE_BYTES ? await asJpeg(image) : image;
    bytes += small.source.data.length;
    if (bytes <= TURN_LIMITS.bytes) fitted.set(image, small);
  }
  return mapParts(content, (part) =>
    part.type === 'text'
      ? part
      : (fitted.get(part) ?? textBlock('[This picture was left out: ask for fewer in one turn.]')),
  );
}

async function asJpeg({ source }: ImageBlock): Promise<ImageBlock> {
  const { data, info } = await sharp(Buffer.from(source.data, 'base64'))
    .jpeg({ quality: 75 })
    .toBuffer({ resolveWithObject: true });
  return imageBlock({ bytes: data, mediaType: 'image/jpeg', width: info.width, height: info.height });
}

/**
 * `content` as it is sent: each PNG as lossless WebP, which has the same pixels in well under half the bytes.
 * That repays the encoding, because a picture is uploaded again with every later turn. The same PNG always
 * gives the same bytes, so a history that is rebuilt from the journal's PNGs is the one that was sent.
 */
export async function packPictures(content: readonly Block[]): Promise<Block[]> {
  const pngs = imagesIn(content).filter(({ source }) => source.media_type === 'image/png');
  const packed = new Map<Block, ImageBlock>(
    await Promise.all(pngs.map(async (image) => [image, await asWebp(image)] as const)),
  );
  return mapParts(content, (part) => packed.get(part) ?? part);
}

async function asWebp(image: ImageBlock): Promise<ImageBlock> {
  // Below this effort a screenshot can come out larger than its PNG. Above it, only the time grows.
  const webp = sharp(Buffer.from(image.source.data, 'base64')).webp({
    lossless: true,
    effort: 2,
    quality: 75,
  });
  const data = (await webp.toBuffer()).toString('base64');
  if (data.length >= image.source.data.length) return image;
  // No other part of deskhand meets this type, so the shared block does not list it.
  return { type: 'image', source: { type: 'base64', media_type: 'image/webp' as never, data } };
}
