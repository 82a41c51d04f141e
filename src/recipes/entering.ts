import type { Rect } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { mismatch, misplaced, wantedBy, type Wanted } from './anchors.ts';
import { boundsOf, look } from './locate.ts';
import { readBack } from './reading.ts';
import type { KeyStep, Recipe, StepOf } from './schema.ts';
import type { Stage, Try } from './stage.ts';
import type { Values } from './template.ts';
import { bring, stateOf } from './ticking.ts';
import { strokesOf, type Stroke } from './typing.ts';

// Plays the steps that go to the focus.

const BOX = /^(?:check box|(?:radio|toggle) button)$/;

/** One row of one recipe. */
export interface Script {
  params: Recipe['params'];
  values: Values;
}

export async function press(stage: Stage, step: StepOf<'key' | 'hold_key'>, values: Values): Promise<void> {
  const wanted = wantedBy(step, values);
  const seen = await focus(stage, step, wanted);
  if (step.do === 'hold_key')
    return stage.insist('hold_key', { text: step.keys, duration: step.seconds }, wanted);
  if (step.checked !== undefined)
    return bring(stage, { seen, wanted, checked: stateOf(step.checked, values) }, (given) =>
      stage.insist('key', { text: step.keys }, given),
    );
  // A key that is pressed several times moves on from its first target.
  await stage.insist(
    'key',
    { text: step.keys, repeat: step.repeat },
    (step.repeat ?? 1) > 1 ? undefined : wanted,
  );
}

/** A step's text, cut so that each field's can be read back before the Tab or Enter that leaves it. */
export function stretchesOf({ text, target, in: place }: StepOf<'type'>): string[] {
  if (target?.field === 'document' && !place?.page) return [text];
  return text.split(/([\t\n])/).filter((stretch, index) => stretch || index === 0);
}

export async function enter(stage: Stage, step: StepOf<'type'>, { params, values }: Script): Promise<void> {
  const wanted = wantedBy(step, values);
  for (const [index, text] of stretchesOf(step).entries()) {
    const strokes = strokesOf({ ...step, text }, params, values);
    const alone = index === 0 && step.replace;
    let into = await afterClick(stage, strokes[0], { ...wanted, empty: alone });
    if (into) strokes.shift();
    else {
      into = await focus(stage, step, wanted, index === 0);
      if (alone) strokes.unshift(...clearing(into, strokes.length === 0));
    }
    for (const stroke of strokes) await stage.insist(...blockOf(stroke), wanted);
    if (step.readBack !== false) await readBack(stage, { template: text, values, into, alone });
  }
}

const blockOf = (stroke: Stroke): [string, object] =>
  'keys' in stroke ? ['key', { text: stroke.keys }] : ['type', stroke];

/**
 * After a click into the field, the gate's own wait and look are enough, and one of ours before them would
 * double both. Returns what the stroke went into, if it did.
 */
async function afterClick(
  stage: Stage,
  stroke: Stroke | undefined,
  wanted: Wanted,
): Promise<Observation | undefined> {
  const { clicked } = stage;
  if (!stroke || !clicked?.field || !wanted.anchor?.name || mismatch(clicked, wanted)) return undefined;
  return 'found' in (await stage.attempt(...blockOf(stroke), wanted)) ? clicked : undefined;
}

/** The keys after which a text takes the place of all that the field holds. */
function clearing({ field, url }: Observation, nothingFollows: boolean): Stroke[] {
  const { kind, value, empty, selection: [from, to] = [0, 0] } = field ?? {};
  if (empty || (!value && !(kind === 'document' && url !== undefined))) return [];
  return [
    ...(to - from === value?.length ? [] : [{ keys: 'ctrl+a' }]),
    ...(nothingFollows ? [{ keys: 'BackSpace' }] : []),
  ];
}

function tabTowards({ x, y, height }: Rect, { control }: Observation): string {
  const from = control?.role === 'document web' ? undefined : control?.bounds;
  return from && (y + height <= from.y || (y < from.y + from.height && x < from.x)) ? 'shift+Tab' : 'Tab';
}

/**
 * Waits for the focus. A page's field that Tab no longer leads to is clicked. A box is reached with Tab: it
 * lacks the focus where it needed no click, and a click would turn it over.
 */
function focus(stage: Stage, step: KeyStep, wanted: Wanted, mayClick = false): Promise<Observation> {
  const { lookout, signal } = stage.parts;
  const { anchor } = wanted;
  const named = step.in?.page && anchor?.name && anchor.role ? { ...wanted, anchor } : undefined;
  const clickable = named && mayClick && anchor?.field;
  return stage.until(async (): Promise<Try<Observation>> => {
    const seen = await lookout.observe('focus', signal);
    const missing = mismatch(seen, wanted);
    // Enter or Space on one of two like buttons is as much of a guess as a click on it.
    const only = named && !anchor?.field && (await boundsOf(stage, named));
    if (!missing) return only && 'missing' in only ? only : { found: seen };
    if (only && 'found' in only && BOX.test(anchor?.role ?? '') && !misplaced(seen, wanted)) {
      await stage.act(
        'key',
        { text: tabTowards(only.found, seen) },
        { place: step.in, values: wanted.values },
      );
      await lookout.rested(signal);
    }
    if (!clickable || misplaced(seen, wanted)) return { missing };
    const place = await look(stage, named);
    if ('missing' in place) return place;
    await stage.act('left_click', { coordinate: stage.coordinate(place.found) }, wanted);
    await lookout.rested(signal);
    return { missing };
  });
}
