import { extname } from 'node:path';
import type { Observation } from '../actions/observation.ts';
import { EDITOR_TOOL } from '../actions/parse.ts';
import type { Entry } from '../journal/entries.ts';
import { readPicture } from '../journal/read.ts';
import { oneLine } from '../text.ts';
import { pictureName } from './file.ts';
import { momentsOf, type Moment } from './moments.ts';
import { commandOf, openTemplate } from './patterns.ts';
import { isMute } from './reading.ts';
import { CLICKS, type Step, type StepOf } from './schema.ts';
import { anchorOf, focusOf, originOf, placeOf, type Source } from './targets.ts';
import { partsOf, templateOf, wholly } from './template.ts';

/** A step, with the moment that it comes from. */
export interface Drafted {
  step: Step;
  moment: Moment;
}

const MUTE =
  'This types where nothing can be read back, so a value that the page drops or changes would go unnoticed.';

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

/** How a box is left by one press. */
function stateAfter({ control }: Observation): boolean | undefined {
  return control?.checked === undefined ? undefined : control.role.startsWith('radio') || !control.checked;
}

/** Undefined for what a recipe cannot or need not do again, such as a call of the loop's own tool. */
async function stepOf(moment: Moment, source: Source): Promise<Step | undefined> {
  const { tool, input, seen, point } = moment;
  const { values } = source;
  const text = (name: string): string => (typeof input[name] === 'string' ? input[name] : '');
  const place = { in: placeOf(seen, values) };
  const focused = { target: focusOf(seen, values), ...place };
  const hold = [text('text'), text('key')].filter(Boolean).join('+') || undefined;
  const click = CLICKS.find((name) => name === tool);
  if (click) {
    const checked = click === 'left_click' ? stateAfter(seen) : undefined;
    return { do: click, target: await anchorOf(moment, source), checked, hold, ...place };
  }
  switch (tool) {
    case 'mouse_move':
    case 'left_mouse_down':
    case 'left_mouse_up':
      return { do: tool, target: await anchorOf(moment, source), ...place };
    case 'left_click_drag':
      return {
        do: tool,
        from: await originOf(moment, source),
        target: await anchorOf(moment, source),
        hold,
        ...place,
      };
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
      const { value, empty, selection: [from, to] = [0, 0] } = seen.field ?? {};
      const replace = empty || to - from === value?.length ? true : undefined;
      if (isMute(seen, template))
        return {
          do: tool,
          text: template,
          readBack: false,
          ...focused,
          unconfirmed: doubtAbout([template], source) ?? MUTE,
        };
      return { do: tool, text: template, replace, ...focused, unconfirmed: doubtAbout([template], source) };
    }
    case 'key': {
      const repeat = Number(input['repeat'] ?? 1);
      // Enter in a check box sends its form.
      const turns =
        /^space$/i.test(text('text')) ||
        (text('text') === 'Return' && seen.control?.role.match(/toggle|menu/));
      const checked = turns && repeat === 1 ? stateAfter(seen) : undefined;
      return { do: tool, keys: text('text'), repeat: repeat > 1 ? repeat : undefined, checked, ...focused };
    }
    case 'hold_key':
      return { do: tool, keys: text('text'), seconds: Number(input['duration']), ...focused };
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

/** The steps that do again what a run did. */
export async function draft(entries: readonly Entry[], source: Source): Promise<Drafted[]> {
  const drafted: Drafted[] = [];
  for (const moment of momentsOf(entries, source.view)) {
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
