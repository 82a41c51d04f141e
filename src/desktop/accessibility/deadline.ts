import { Unanswered } from './bus.ts';

/** How long an application may take over one question. */
const DEADLINE_MS = 5000;
/** Left for reading what there is after giving up on a page. */
const RESERVE_MS = 1000;

/** A question's time limit. `until`, on the clock of `performance.now`, comes before `signal` aborts. */
export interface Limit {
  signal: AbortSignal;
  until: number;
}

/** The result of `work`, or of `otherwise` if an application does not answer. Rejects when `outer` aborts. */
export async function within<T>(
  outer: AbortSignal,
  work: (limit: Limit) => Promise<T>,
  otherwise: () => T,
): Promise<T> {
  outer.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  const stop = () => controller.abort(new Unanswered('The application did not answer in time.'));
  const stopped = new Promise<never>((_, reject) =>
    signal.addEventListener('abort', () => reject(signal.reason)),
  );
  const timer = setTimeout(stop, DEADLINE_MS);
  outer.addEventListener('abort', stop);
  try {
    return await Promise.race([
      work({ signal, until: performance.now() + DEADLINE_MS - RESERVE_MS }),
      stopped,
    ]);
  } catch (error) {
    outer.throwIfAborted();
    if (error instanceof Unanswered) return otherwise();
    throw error;
  } finally {
    clearTimeout(timer);
    outer.removeEventListener('abort', stop);
  }
}
