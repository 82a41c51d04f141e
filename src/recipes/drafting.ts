import { extname } from 'node:path';
import { contains, type Point, type View } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { EDITOR_TOOL } from '../actions/parse.ts';
import { UsageError } from '../errors.ts';
import { readPicture } from '../journal/read.ts';
import { oneLine } from '../text.ts';
import { titleOf } from './anchors.ts';
import { pictureName } from './file.ts';
import type { Moment } from './moments.ts';
import { bitmapOf, cutPatch } from './patch.ts';
import { CLICKS, type Anchor, type Place, type Step, type StepOf } from './schema.ts';
import { partsOf, templateOf, variableOf, wholly, type Values } from './template.ts';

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

/** An address with whatever differs from row to row left open. */
export function addressPattern(address: string, values: Values): string {
  const [, origin = '', path = ''] = /^([a-z]+:\/\/[^/?#]*|)([^?#]*)/.exec(address) ?? [];
  const own = Object.values(values).flatMap((value) => (value ? [value, encodeURIComponent(value)] : []));
  const varies = (part: string): boolean =>
    /\d|[{}]/.test(part) || own.some((value) => new RegExp(wholly(value), 'iu').test(part));
  return (
    origin +
    path
      .split('/')
      .map((part) => (varies(part) ? '*' : part))
      .join('/')
  );
}

/** A title or a sentence, with the values as parameters and every other number left open. */
export function wordsPattern(text: string, values: Values): string {
  return partsOf(templateOf(text, values))
    .map(({ kind, text: part }) =>
      kind === 'value' ? `{{${part}}}` : kind === 'secret' ? '*' : part.replace(/\S*\d\S*|\{\{/g, '*'),
    )
    .join('');
}

export function openTemplate(target: string, values: Values): string {
  const [, origin = '', rest = ''] = /^(https?:\/\/[^/?#]*|)(.*)$/is.exec(target) ?? [];
  const spelled = Object.entries(values).map(([name, value]) => [
    name,
    origin && rest.includes(encodeURIComponent(value)) ? encodeURIComponent(value) : value,
  ]);
  return origin + templateOf(rest, Object.fromEntries(spelled) as Values);
}

function placeOf(seen: Observation, values: Values): Place | undefined {
  const { application, url } = seen;
  if (!application) return undefined;
  // A page chooses the browser's title, and changes it at will.
  if (application === 'browser') return { application, ...(url && { page: addressPattern(url, values) }) };
  return { application, ...(titleOf(seen) && { window: wordsPattern(titleOf(seen), values) }) };
}

function focusOf({ control, field, url }: Observation, values: Values): Anchor | undefined {
  // A document's paragraphs and cells come and go, and so do the files in a list.
  if (field?.kind === 'document' && !url) return { field: 'document' };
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

async function anchorOf(moment: Moment, source: Source): Promise<Anchor> {
  const { point = { x: 0, y: 0 }, seen, tool } = moment;
  const { control, field, url, application } = seen;
  const { role = 'unknown', name = '', bounds } = control ?? {};
  const offset: Anchor['offset'] = bounds && [point.x - bounds.x, point.y - bounds.y];
  // Calc's cells cannot be searched for.
  if (application === 'calc' && role === 'table cell') return { role, name, point: [point.x, point.y] };
  if (field?.kind === 'document' && !url)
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

/** Text that came from neither a parameter nor the user was probably read off the screen. */
function doubtAbout(templates: string[], { said }: Source): string | undefined {
  const stray = templates
    .flatMap(partsOf)
    .flatMap(({ kind, text }) => (kind === 'text' ? text.split(/[\t\n]/) : []))
    .map((text) => text.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, ''))
    .find((text) => text && !new RegExp(wholly(text), 'iu').test(said));
  return (
    stray &&
    `"${oneLine(stray, 60)}" is neither a parameter nor in the task. It may have been read off the screen, and be wrong for other rows.`
  );
}

/** Puts a variable for each value in a command, written as the quotes around it need. */
function commandOf(command: string, values: Values): string {
  let quote = '';
  return partsOf(templateOf(command, values))
    .map(({ kind, text }) => {
      const variable = `\${${variableOf(text)}}`;
      if (kind === 'value') return quote === '"' ? variable : `${quote}"${variable}"${quote}`;
      for (const [mark] of text.matchAll(/\\[^']|['"]/g))
        quote = mark === quote ? '' : quote || (mark.length === 1 ? mark : '');
      return text;
    })
    .join('');
}

/** Undefined for what a recipe cannot or need not do again, such as a call of the loop's own tool. */
async function stepOf(moment: Moment, source: Source): Promise<Step | undefined> {
  const { tool, input, seen, point } = moment;
  const { values } = source;
  const text = (name: string): string => (typeof input[name] === 'string' ? input[name] : '');
  const place = { in: placeOf(seen, values) };
  const hold = [text('text'), text('key')].filter(Boolean).join('+') || undefined;
  const click = CLICKS.find((name) => name === tool);
  if (click) return { do: click, target: await anchorOf(moment, source), hold, ...place };
  switch (tool) {
    case 'mouse_move':
    case 'left_mouse_down':
    case 'left_mouse_up':
      return { do: tool, target: await anchorOf(moment, source), ...place };
    case 'left_click_drag': {
      const from = (moment.from && (await patchAt(moment.from, moment, source))) ?? unanchored(moment);
      return { do: tool, from, target: await anchorOf(moment, source), hold, ...place };
    }
    case 'scroll': {
      const direction = text('scroll_direction') as StepOf<'scroll'>['direction'];
      return {
        do: tool,
        direction,
        amount: Number(input['scroll_amount']),
        target: { point: point && [point.x, point.y] },
        hold,
        ...place,
      };
    }
    case 'type': {
      const template = templateOf(text('text'), values);
      const { value, selection: [from, to] = [0, 0] } = seen.field ?? {};
      const replace = value !== undefined && to - from === value.length ? true : undefined;
      return {
        do: tool,
        text: template,
        replace,
        target: focusOf(seen, values),
        ...place,
        unconfirmed: doubtAbout([template], source),
      };
    }
    case 'key': {
      const repeat = Number(input['repeat'] ?? 1);
      return {
        do: tool,
        keys: text('text'),
        repeat: repeat > 1 ? repeat : undefined,
        target: focusOf(seen, values),
        ...place,
      };
    }
    case 'hold_key':
      return {
        do: tool,
        keys: text('text'),
        seconds: Number(input['duration']),
        target: focusOf(seen, values),
        ...place,
      };
    case 'open':
      return { do: tool, open: openTemplate(text('target'), values) };
    case 'bash':
      return {
        do: tool,
        command: commandOf(text('command'), values),
        unconfirmed:
          'A command can hold what was read off the screen. Check it, and how it uses each row_ variable.',
      };
    case EDITOR_TOOL: {
      const given = Object.entries(input).flatMap(([key, item]): [string, string | number][] =>
        typeof item === 'number'
          ? [[key, item]]
          : typeof item === 'string'
            ? [[key, templateOf(item, key === 'command' ? {} : values)]]
            : [],
      );
      const written = ['file_text', 'new_str', 'insert_text'].map((key) => templateOf(text(key), values));
      return { do: 'edit', input: Object.fromEntries(given), unconfirmed: doubtAbout(written, source) };
    }
    default:
      return undefined;
  }
}

/** The steps that do again what a run did, each with the moment that it comes from. */
export async function draft(
  moments: readonly Moment[],
  source: Source,
): Promise<{ step: Step; moment: Moment }[]> {
  const drafted: { step: Step; moment: Moment }[] = [];
  for (const moment of moments) {
    const step = await stepOf(moment, source);
    if (!step) continue;
    if (moment.picture && 'target' in step) {
      const { bytes } = readPicture(source.runId, moment.picture);
      step.picture = pictureName(source.file, bytes, extname(moment.picture));
      source.pictures.set(step.picture, bytes);
    }
    drafted.push({ step, moment });
  }
  // A page is scrolled to look at it. Replay scrolls to a named target by itself, wherever that now is.
  return drafted.filter(({ step, moment }, index) => {
    if (step.do !== 'scroll' || step.hold || !moment.seen.url) return true;
    const next = drafted
      .slice(index + 1)
      .find((later) => later.step.do !== 'scroll' && later.moment.point)?.step;
    return next && 'target' in next && (next.target?.patch ?? next.target?.point);
  });
}
