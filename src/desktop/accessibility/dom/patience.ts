import type { Session } from './pipe.ts';

/** A frame inside a page is waited for no longer than this. */
export const FRAME_MS = 1500;
/** How long to wait for a page that is between two documents, and for a finding's exact place. */
const AWAY_MS = 100;
const PLACE_MS = 500;

/** What the page answers, or `undefined` once `until` has passed or the page is away. */
export function answer<T>(
  session: Session,
  asked: Promise<T | undefined>,
  until: number,
): Promise<T | undefined> {
  let timer: NodeJS.Timeout;
  return new Promise<T | undefined>((resolve, reject) => {
    timer = setInterval(
      () => (session.away || performance.now() >= until) && resolve(undefined),
      AWAY_MS,
    ).unref();
    asked.then(resolve, reject);
  }).finally(() => clearInterval(timer));
}

export function promptly<T>(session: Session, asked: Promise<T | undefined>): Promise<T | undefined> {
  return answer(session, asked, performance.now() + PLACE_MS);
}
