import { EDITOR_TOOL } from '../actions/parse.ts';
import type { Point } from '../actions/geometry.ts';
import { oneLine } from '../text.ts';
import { mismatch, wantedBy, type Wanted } from './anchors.ts';
import { enter, press, type Script } from './entering.ts';
import { failedCommand } from './evidence.ts';
import { locate, look } from './locate.ts';
import { readAgain } from './reading.ts';
import { isKeyed, isPointed, onlyFills, type PointedStep, type Step, type StepOf } from './schema.ts';
import { Refusal, textOf, unless, type Stage, type Try } from './stage.ts';
import { fill, variableOf, type Values } from './template.ts';
import { bring, stateOf } from './ticking.ts';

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
  if (!onlyFills(step)) await readAgain(stage);
  if (isPointed(step)) return point(stage, step, values);
  if (step.do === 'type') return enter(stage, step, script);
  if (isKeyed(step)) return press(stage, step, values);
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
    if ('missing' in place) return place;
    const act = (given: Wanted): Promise<void> => pointAt(stage, step, given, place.found);
    if (!('checked' in step) || step.checked === undefined) return { found: await act(wanted) };
    const seen = await stage.parts.lookout.observe(place.found, stage.parts.signal);
    return { found: await bring(stage, { seen, wanted, checked: stateOf(step.checked, values) }, act) };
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
