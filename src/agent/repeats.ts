import { createHash } from 'node:crypto';
import type { ToolUse } from '../actions/wire.ts';
import { toolName } from '../actions/parse.ts';
import type { Block } from './events.ts';

const WARN_AT = 3;
const STOP_AT = 5;
/** To wait on an unchanged screen is what a slow job calls for. */
const PATIENCE_FOR_WAITS = 4;

/**
 * Watches for one batch sent again and again to no effect. Outcomes are counted rather than compared with
 * the last one, because a blinking caret gives an unchanged screen two looks.
 */
export function watchRepeats(): (calls: ToolUse[], answer: Block[]) => 'warn' | 'stop' | undefined {
  let batch = '';
  const outcomes = new Map<string, number>();
  return (calls, answer) => {
    const signature = JSON.stringify(calls.map(({ name, input }) => [name, input]));
    if (signature !== batch) outcomes.clear();
    batch = signature;
    const contents = answer.map((block) => (block.type === 'tool_result' ? block.content : block));
    const outcome = createHash('sha1').update(JSON.stringify(contents)).digest('hex');
    const count = (outcomes.get(outcome) ?? 0) + 1;
    outcomes.set(outcome, count);
    const patience = calls.some((call) => toolName(call) === 'wait') ? PATIENCE_FOR_WAITS : 1;
    if (count >= STOP_AT * patience) return 'stop';
    return count === WARN_AT * patience ? 'warn' : undefined;
  };
}
