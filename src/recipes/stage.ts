import { setTimeout as sleep } from 'node:timers/promises';
import type { Stop } from '../actions/action.ts';
import { toPicture, type Point, type View } from '../actions/geometry.ts';
import type { Observation } from '../actions/observation.ts';
import type { ToolResult } from '../actions/wire.ts';
import type { Gate, Lookout } from '../gate/ports.ts';
import { mismatch, type Wanted } from './anchors.ts';

const POLL_MS = { first: 10, most: 250 } as const;
/** While a page is still loading, a wait goes on up to this many times its limit. */
const LOADING_FACTOR = 3;
const OTHER_TOOLS = ['open', 'bash', 'str_replace_based_edit_tool'];

/** The screen is not what the recipe expects. A model may be able to mend that. */
export class Mismatch extends Error {
  override name = 'Mismatch';
}

/** The gate objected when a part of the block was done, so the block must not be sent again. */
class Halfway extends Mismatch {}

/** The gate would not or could not perform a step. */
export class Refusal extends Error {
  override name = 'Refusal';
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.reason);
    this.stop = stop;
  }
}

/** A try's result, or why there is none yet. */
export type Try<T> = { found: T } | { missing: string };

export interface StageParts {
  gate: Gate;
  lookout: Lookout;
  view: View;
  pictures: ReadonlyMap<string, Buffer>;
  /** How long to wait for a target, or for the end. */
  timeoutMs: number;
  signal: AbortSignal;
}

/** What a row's steps are played on. The lookout only reads, and all that acts goes through the gate. */
export class Stage {
  readonly parts: StageParts;
  /** What the gate found under the pointer, if the last block was a click. */
  clicked: Observation | undefined;
  /** By a page's field: whether it still holds what was typed into it. They are asked before anything is handed in. */
  readonly filled = new Map<string, (held: string) => boolean>();
  #blocks = 0;

  constructor(parts: StageParts) {
    this.parts = parts;
  }

  /** A point of the screen, as a block gives it. */
  coordinate(point: Point): [number, number] {
    const { x, y } = toPicture(point, this.parts.view);
    return [x, y];
  }

  /** Sends one block. It is performed only if the gate itself finds there what is `wanted`. */
  async perform(name: string, input: object, wanted?: Wanted): Promise<ToolResult> {
    const { gate, signal } = this.parts;
    let objection: string | undefined;
    let looks = 0;
    let found: Observation | undefined;
    this.clicked = undefined;
    const object = (seen: Observation): string | undefined => {
      looks++;
      found = seen;
      return (objection = wanted && mismatch(seen, wanted));
    };
    const toolset = OTHER_TOOLS.includes(name) ? {} : { toolset_name: 'computer' };
    const { results, statuses, stop } = await gate.batch(
      [{ type: 'tool_use', id: `replay_${++this.#blocks}`, name, input, ...toolset }],
      { signal, objection: object, unwatched: true },
    );
    signal.throwIfAborted();
    if (stop) throw new Refusal(stop);
    if (objection) throw new (looks > 1 ? Halfway : Mismatch)(objection);
    const [result] = results as [ToolResult];
    if (statuses[0] === 'ok') {
      if (name === 'left_click') this.clicked = found;
      return result;
    }
    throw new Refusal({
      source: statuses[0] === 'denied' ? 'policy' : 'environment',
      reason: textOf(result),
    });
  }

  /** As `perform`, where the result says nothing more than that it was done. */
  async act(name: string, input: object, wanted?: Wanted): Promise<void> {
    await this.perform(name, input, wanted);
  }

  /** As `act`, but it only tells if the gate objected to all of it. */
  attempt(name: string, input: object, wanted?: Wanted): Promise<Try<void>> {
    return this.act(name, input, wanted).then(() => unless(undefined), asMissing);
  }

  /** As `act`, and again for as long as the gate objects to all of it, as it does while an application is slow. */
  async insist(name: string, input: object, wanted?: Wanted): Promise<void> {
    const attempt = (): Promise<Try<void>> => this.attempt(name, input, wanted);
    if ('missing' in (await attempt())) await this.until(attempt);
  }

  /** Tries until something is found. Throws Mismatch with the last reason once the time is up. */
  async until<T>(attempt: () => Promise<Try<T>>): Promise<T> {
    const { lookout, signal, timeoutMs } = this.parts;
    await lookout.rested(signal);
    const start = performance.now();
    for (let pause: number = POLL_MS.first; ; pause = Math.min(pause * 2, POLL_MS.most)) {
      // The last try begins after the limit, so that one slow look is never all there is.
      const late = performance.now() - start > timeoutMs * (lookout.loading() ? LOADING_FACTOR : 1);
      const result = await attempt().catch(asMissing);
      if ('found' in result) return result.found;
      if (late) throw new Mismatch(result.missing);
      await sleep(pause, undefined, { signal });
    }
  }
}

/** Where the gate objects from the start, nothing was done, and the screen may yet come right. */
function asMissing(error: unknown): { missing: string } {
  if (error instanceof Mismatch && !(error instanceof Halfway)) return { missing: error.message };
  throw error;
}

export function textOf({ content }: ToolResult): string {
  return content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join(' ');
}

export function unless(missing: string | undefined): Try<void> {
  return missing ? { missing } : { found: undefined };
}
