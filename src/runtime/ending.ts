import type { Stop } from '../actions/action.ts';
import type { Ending } from '../journal/entries.ts';

/** How a run ends when someone else's loop drove it, so that there is no model's word to weigh. */
export function endingOf(stop: Stop | undefined, interrupted = false): Ending {
  if (interrupted)
    return { status: 'interrupted', stop: { source: 'human', reason: 'Interrupted.' }, text: '' };
  if (!stop) return { status: 'done', stop: null, text: '' };
  return { status: stop.source === 'environment' ? 'failed' : 'stopped', stop, text: '' };
}
