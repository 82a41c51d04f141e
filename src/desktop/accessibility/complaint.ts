import { intersection, type Rect } from '../../actions/geometry.ts';
import { present } from './passages.ts';
import { grown } from './rects.ts';

/** In pixels: how far above or below its field the bubble reaches with a few words in it, and a line's height. */
const REACH = 160;
const LINE = 24;

/** Where in a page's `area` the browser's bubble can be that says why a field is not valid. Nothing tells its place. */
export function bubbleAround(field: Rect, words: string, area: Rect): Rect[] {
  const reach = REACH + words.length + LINE * (words.split('\n').length - 1);
  return present(intersection(area, { ...grown(field, reach), x: area.x, width: area.width }));
}
