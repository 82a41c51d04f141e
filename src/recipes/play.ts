import { EDITOR_TOOL } from '../actions/parse.ts';
import type { Point } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import { oneLine } from '../text.ts';
import { describe, mismatch, misplaced, sameName, type Wanted } from './anchors.ts';
import { failedCommand } from './evidence.ts';
import { boundsOf, locate, look } from './locate.ts';
import {
  isKeyed,
  isPointed,
  type KeyStep,
  type PointedStep,
  type Recipe,
  type Step,
  type StepOf,
} from './schema.ts';
import { Mismatch, Refusal, textOf, unless, type Stage, type Try } from './stage.ts';
import { fieldTook, listTook } from './taken.ts';
import { fill, namesIn, variableOf, type Values } from './template.ts';
import { strokesOf } from './typing.ts';

/** One row of one recipe. */
export interface Script {
  params: Recipe['params'];
  values: Values;
}

function wantedBy(step: Step, values: Values): Wanted {
  return { place: step.in, anchor: 'target' in step ? step.target : undefined, values };
}

/** A value is one part of an address, whatever it holds. */
export function filledTarget(template: string, values: Values): string {
  if (/^https?:\/\//i.test(template)) return fill(template, values, encodeURIComponent);
  const target = fill(template, values);
  // A file called "calc" is not the application.
  return template.startsWith('{{') && !/^(?:\.?\/|https?:\/\/)/i.test(target) ? `./${target}` : target;
}

/** Whether the step could begin now. */
export async function isReady(stage: Stage, step: Step, values: Values): Promise<Try<unknown>> {
  const { lookout, signal } = stage.parts;
  const wanted = wantedBy(step, values);
  if (isPointed(step)) return look(stage, { ...wanted, anchor: step.target });
  return unless(mismatch(await lookout.observe('focus', signal), wanted));
}

/** Waits for what must be true before the step, and performs it. Throws Mismatch or Refusal. */
export async function play(stage: Stage, step: Step, script: Script): Promise<void> {
  const { values } = script;
  if (isPointed(step)) return point(stage, step, values);
  if (isKeyed(step)) return press(stage, step, script);
  if (step.in) await stage.until(() => isReady(stage, step, values));
  switch (step.do) {
    case 'open':
      return stage.act('open', { target: filledTarget(step.open, values) });
    case 'edit': {
      const input = Object.entries(step.input).map(([key, item]) => [
        key,
        typeof item === 'string' ? fill(item, values) : item,
      ]);
      return stage.act(EDITOR_TOOL, Object.fromEntries(input) as object);
    }
    case 'bash':
      return command(stage, step, values);
  }
}

/** A target that has moved by the time the gate looks is sought again. */
function point(stage: Stage, step: PointedStep, values: Values): Promise<void> {
  const wanted = { place: step.in, anchor: step.target, values };
  return stage.until(async () => {
    const place = await look(stage, wanted);
    return 'missing' in place ? place : { found: await pointAt(stage, step, wanted, place.found) };
  });
}

async function pointAt(stage: Stage, step: PointedStep, wanted: Wanted, place: Point): Promise<void> {
  const coordinate = stage.coordinate(place);
  if (step.do === 'left_mouse_down' || step.do === 'left_mouse_up') {
    await stage.act('mouse_move', { coordinate }, wanted);
    return stage.act(step.do, {}, wanted);
  }
  const input = {
    coordinate,
    text: 'hold' in step ? step.hold : undefined,
    ...(step.do === 'scroll' && { scroll_direction: step.direction, scroll_amount: step.amount }),
    ...(step.do === 'left_click_drag' && {
      start_coordinate: stage.coordinate(await locate(stage, { ...wanted, anchor: step.from })),
    }),
  };
  await stage.act(step.do, input, wanted);
}

async function press(stage: Stage, step: KeyStep, { params, values }: Script): Promise<void> {
  const wanted = wantedBy(step, values);
  const { field } = await focus(stage, step, wanted);
  if (step.do === 'key')
    return stage.insist('key', { text: step.keys, repeat: step.repeat }, onlyFirst(step, wanted));
  if (step.do === 'hold_key')
    return stage.insist('hold_key', { text: step.keys, duration: step.seconds }, wanted);

  const strokes = strokesOf(step, params, values);
  const [from, to] = field?.selection ?? [0, 0];
  if (step.replace && field?.value) {
    if (to - from < field.value.length) await stage.insist('key', { text: 'ctrl+a' }, wanted);
    if (strokes.length === 0) await stage.insist('key', { text: 'BackSpace' }, wanted);
  }
  for (const stroke of strokes) {
    if ('keys' in stroke) await stage.insist('key', { text: stroke.keys }, wanted);
    else await stage.insist('type', stroke, wanted);
  }
  if (!/[\t\n]|\{\{secret:/.test(step.text)) await confirmTaken(stage, step.text, wanted);
}

/** A key that is pressed several times moves on from its first target. */
function onlyFirst(step: StepOf<'key'>, wanted: Wanted): Wanted | undefined {
  return (step.repeat ?? 1) > 1 ? undefined : wanted;
}

/** Waits for the focus. A page's field that Tab no longer leads to is clicked. */
async function focus(stage: Stage, step: KeyStep, wanted: Wanted): Promise<Observation> {
  const { lookout, signal } = stage.parts;
  const { anchor } = wanted;
  const named = step.in?.page && anchor?.name && anchor.role ? { ...wanted, anchor } : undefined;
  const clickable = named && step.do === 'type' && anchor?.field;
  return stage.until(async (): Promise<Try<Observation>> => {
    const seen = await lookout.observe('focus', signal);
    const missing = mismatch(seen, wanted);
    // Enter or Space on one of two like buttons is as much of a guess as a click on it.
    const only = named && !anchor?.field && (await boundsOf(stage, named));
    if (!missing) return only && 'missing' in only ? only : { found: seen };
    if (!clickable || misplaced(seen, wanted)) return { missing };
    const place = await look(stage, named);
    if ('missing' in place) return place;
    await stage.act('left_click', { coordinate: stage.coordinate(place.found) }, wanted);
    await lookout.rested(signal);
    return { missing };
  });
}

/** A field may cut a value short, and a list may lack it. */
async function confirmTaken(stage: Stage, template: string, wanted: Wanted): Promise<void> {
  const { lookout, signal } = stage.parts;
  const { anchor, place, values } = wanted;
  const text = fill(template, values);
  const list = anchor?.role === 'combo box' && !anchor.field;
  if (!text || !place?.page || !anchor || !(list || (anchor.role === 'entry' && anchor.field))) return;
  await stage
    .until(async () => {
      const seen = await lookout.observe('focus', signal);
      if (seen.incomplete) return unless(mismatch(seen, wanted));
      // A full field can pass the focus on by itself, and then only the form tells what it holds.
      const own = mismatch(seen, wanted) ? undefined : seen.field?.value;
      const name = fill(anchor.name ?? '', values);
      const held =
        own ??
        (await lookout.form('focus', signal)).find(({ label }) => name && sameName(label, name))?.value;
      const taken =
        held === undefined ||
        (list ? listTook(held, text, namesIn(template).length > 0) : fieldTook(held, text));
      return unless(
        taken ? undefined : `The ${describe(anchor, values)} did not take the value "${oneLine(text)}".`,
      );
    })
    .catch((error: unknown) => {
      // The fault is in the data, and a model could only type something else in its place.
      throw error instanceof Mismatch
        ? new Refusal({ source: 'invalid_input', reason: error.message })
        : error;
    });
}

/** Values reach the shell as variables, so it never reads one as a command. */
async function command(stage: Stage, step: StepOf<'bash'>, values: Values): Promise<void> {
  const variables = Object.entries(values)
    .filter(([name]) => step.command.includes(variableOf(name)))
    .map(([name, value]) => `${variableOf(name)}='${value.replaceAll("'", "'\\''")}'\n`);
  const output = textOf(await stage.perform('bash', { command: variables.join('') + step.command }));
  if (failedCommand(output))
    throw new Refusal({
      source: 'environment',
      reason: `The command failed: ${oneLine(output.slice(-200), 200)}`,
    });
}
