import { contains, type Point, type View } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { UsageError } from '../errors.ts';
import { readPicture } from '../journal/read.ts';
import { titleOf } from './anchors.ts';
import { pictureName } from './file.ts';
import { inDocument, type Moment } from './moments.ts';
import { bitmapOf, cutPatch } from './patch.ts';
import { addressPattern, wordsPattern } from './patterns.ts';
import type { Anchor, Place } from './schema.ts';
import { templateOf, type Values } from './template.ts';

// Says what a run acted on in a way that finds it again.

/** What steps are drafted from. */
export interface Source {
  runId: string;
  view: View;
  values: Values;
  /** All that the user told the model. */
  said: string;
  /** The recipe's file, which names the folder of its pictures. */
  file: string;
  /** Takes the pictures that the steps name. */
  pictures: Map<string, Buffer>;
}

/** What such a control is called says nothing of the spot in it. */
const SURFACES =
  /^(?:canvas|drawing area|document .*|embedded|filler|frame|image map|panel|scroll pane|section|form|unknown|video|viewport)$/;
/** In these, it matters where the pointer is. */
const POSITIONAL = /^(?:slider|scroll bar|spin button|image)$/;

export function placeOf(seen: Observation, values: Values): Place | undefined {
  const { application, url } = seen;
  if (!application) return undefined;
  // A page chooses the browser's title, and changes it at will.
  if (application === 'browser') return { application, ...(url && { page: addressPattern(url, values) }) };
  return { application, ...(titleOf(seen) && { window: wordsPattern(titleOf(seen), values) }) };
}

export function focusOf(seen: Observation, values: Values): Anchor | undefined {
  const { control, field } = seen;
  // A document's paragraphs and cells come and go, and so do the files in a list.
  if (inDocument(seen)) return { field: 'document' };
  if (!control || SURFACES.test(control.role)) return undefined;
  const name = /^table cell|icon$/.test(control.role) ? undefined : nameOf(control.name, values);
  return { role: control.role, name, field: field?.kind };
}

/** Only a name that is a whole value is a parameter: an option in a list, a file, a customer's link. */
function nameOf(name: string, values: Values): string {
  return templateOf(name, Object.values(values).includes(name) ? values : {});
}

async function patchAt(
  point: Point,
  { picture }: Moment,
  { runId, view, file, pictures }: Source,
): Promise<Anchor | undefined> {
  const patch =
    picture && (await cutPatch(await bitmapOf(readPicture(runId, picture).bytes, view.screen), point));
  if (!patch) return undefined;
  const name = pictureName(file, patch.png);
  pictures.set(name, patch.png);
  return { patch: name, offset: patch.offset };
}

function unanchored({ step, picture }: Moment): never {
  throw new UsageError(
    `Step ${step} points at something with no name, so only a picture can find it again, and ` +
      (picture
        ? 'the screen around it is plain, or like another part.'
        : 'the run took none before it. Take a screenshot first.'),
  );
}

/** Where a drag starts, the journal names no control. */
export async function originOf(moment: Moment, source: Source): Promise<Anchor> {
  return (moment.from && (await patchAt(moment.from, moment, source))) ?? unanchored(moment);
}

export async function anchorOf(moment: Moment, source: Source): Promise<Anchor> {
  const { point = { x: 0, y: 0 }, seen, tool } = moment;
  const { control, field, url, application } = seen;
  const { role = 'unknown', name = '', bounds } = control ?? {};
  const offset: Anchor['offset'] = bounds && [point.x - bounds.x, point.y - bounds.y];
  // Calc's cells cannot be searched for.
  if (application === 'calc' && role === 'table cell') return { role, name, point: [point.x, point.y] };
  if (inDocument(seen))
    return role === 'text'
      ? { role, field: 'document', offset }
      : { role, field: 'document', point: [point.x, point.y] };
  if (name && !SURFACES.test(role)) {
    const matters =
      POSITIONAL.test(role) ||
      tool === 'left_click_drag' ||
      field?.value ||
      (bounds && !contains(bounds, point));
    return { role, name: nameOf(name, source.values), ...(matters && { offset }) };
  }
  const patch = await patchAt(point, moment, source);
  if (patch) return { role: control?.role, ...patch };
  // A click on a page's empty background only takes the focus away, and any such spot will do.
  return url && /^(?:document web|section|form)$/.test(role)
    ? { role, point: [point.x, point.y] }
    : unanchored(moment);
}
