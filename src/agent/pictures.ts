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
  const { default: sharp } = await import('sharp');
  const { data, info } = await sharp(Buffer.from(source.data, 'base64'))
    .jpeg({ quality: 75 })
    .toBuffer({ resolveWithObject: true });
  return imageBlock({ bytes: data, mediaType: 'image/jpeg', width: info.width, height: info.height });
}
