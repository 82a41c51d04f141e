import type { Picture } from '../actions/action.ts';
import type { Point, Rect, Size } from '../actions/geometry.ts';

/** In the screen's pixels. */
export interface Mark {
  bounds?: Rect;
  point?: Point;
}

/** Frames the control and rings the point, in red on white so that they show on any ground. */
export async function marked(picture: Picture, screen: Size, { bounds, point }: Mark): Promise<Picture> {
  if (!bounds && !point) return picture;
  const shapes =
    (bounds
      ? `<rect x="${bounds.x - 4}" y="${bounds.y - 4}" width="${bounds.width + 8}" height="${bounds.height + 8}" rx="4"/>`
      : '') + (point ? `<circle cx="${point.x}" cy="${point.y}" r="12"/>` : '');
  const overlay =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${picture.width}" height="${picture.height}" ` +
    `viewBox="0 0 ${screen.width} ${screen.height}" fill="none">` +
    `<g stroke="#fff" stroke-width="7">${shapes}</g><g stroke="#e11d48" stroke-width="3">${shapes}</g></svg>`;
  const { default: sharp } = await import('sharp');
  const bytes = await sharp(picture.bytes)
    .composite([{ input: Buffer.from(overlay) }])
    .png()
    .toBuffer();
  return { ...picture, bytes, mediaType: 'image/png' };
}
