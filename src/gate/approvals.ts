import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { Stop } from '../actions/action.ts';
import type { FormValue } from '../actions/observation.ts';
import { EnvironmentError, messageOf } from '../errors.ts';
import type { Review } from '../journal/entries.ts';
import { type Mark, marked } from './mark.ts';
import type { GateParts } from './parts.ts';
import type { Answer, Question } from './ports.ts';
import type { ScreenGuard } from './screen-guard.ts';
import { withoutCardNumbers } from './spans.ts';
import { Turns } from './waiting.ts';

export const APPROVAL_TIMEOUT_MS = 10 * 60_000;
const NOBODY = 'nobody';

export interface Matter extends Pick<Question, 'step' | 'action' | 'recipient' | 'expectedChange' | 'route'> {
  values: FormValue[];
  /** What to mark in the picture. Without it the question has no picture. */
  mark?: Mark;
}

/** `always`: the route is allowed for the rest of the run. */
type Ask = (matter: Matter, signal: AbortSignal) => Promise<{ review: Review; always: boolean }>;

/** Puts questions to a person, one at a time, and journals each with its answer. */
export class Approvals {
  readonly #parts: GateParts;
  readonly #screen: ScreenGuard;
  readonly #turns = new Turns();

  constructor(parts: GateParts, screen: ScreenGuard) {
    this.#parts = parts;
    this.#screen = screen;
  }

  /** Runs `work`, which may ask, once every earlier question has been answered. */
  inTurn<T>(work: (ask: Ask) => Promise<T>): Promise<T> {
    return this.#turns.take(() => work((matter, signal) => this.#ask(matter, signal)));
  }

  /** Anything but a person's yes is a no. */
  async #ask(matter: Matter, signal: AbortSignal): ReturnType<Ask> {
    const { journal } = this.#parts;
    const { step, route, mark } = matter;
    const screenshot = mark ? await this.#picture(mark, signal) : null;
    const shown = {
      id: randomUUID(),
      step,
      action: this.#conceal(matter.action),
      recipient: this.#conceal(matter.recipient),
      expectedChange: this.#conceal(matter.expectedChange),
      values: matter.values.map(({ label, value }) => ({
        label: this.#conceal(label),
        value: this.#conceal(value),
      })),
    };
    journal.append({ type: 'question', ...shown, screenshot });
    const question: Question = {
      ...shown,
      runId: journal.runId,
      screenshot: screenshot && join(journal.folder, screenshot),
      ...(route && { route: this.#conceal(route) }),
    };
    const answer = await this.#answer(question, signal);
    const review: Review = {
      // A caller without types might answer "no", which is truthy.
      approved: (answer.approved as unknown) === true,
      reviewer: answer.reviewer || 'unnamed',
      at: new Date().toISOString(),
      ...(answer.reason && { reason: this.#conceal(answer.reason) }),
    };
    journal.append({ type: 'answer', id: shown.id, ...review });
    return { review, always: review.approved && answer.always === true };
  }

  async #answer(question: Question, signal: AbortSignal): Promise<Answer> {
    const { approver, approvalTimeoutMs = APPROVAL_TIMEOUT_MS } = this.#parts;
    const no = (reason: string): Answer => ({ approved: false, reviewer: NOBODY, reason });
    if (!approver) return no('No one is there to approve it.');
    const withdrawn = no('The question was withdrawn before it was answered.');
    if (signal.aborted) return withdrawn;
    const standing = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const lapse = new Promise<Answer>((resolve) => {
      timer = setTimeout(() => resolve(no('No one answered in time.')), approvalTimeoutMs);
      signal.addEventListener('abort', () => resolve(withdrawn), { signal: standing.signal });
    });
    try {
      return { ...(await Promise.race([lapse, approver(question, standing.signal)])) };
    } catch (error) {
      return no(`The question could not be put: ${messageOf(error)}`);
    } finally {
      clearTimeout(timer);
      standing.abort();
    }
  }

  /** A screen that cannot be masked is not shown. The question stands without it. */
  async #picture(mark: Mark, signal: AbortSignal): Promise<string | null> {
    const { journal, view, policy } = this.#parts;
    try {
      const { picture, hidden } = await this.#screen.shoot(signal);
      if (policy.screen === 'stop' && hidden.length > 0) return null;
      return journal.store(await marked(picture, view.screen, mark));
    } catch (error) {
      if (error instanceof EnvironmentError) throw error;
      return null;
    }
  }

  #conceal(text: string): string {
    return withoutCardNumbers(this.#parts.secrets.redact(text));
  }
}

/** Why `what` did not happen. Where no person decided, it is the policy that stood in the way. */
export function refusalOf({ reviewer, reason }: Review, what: string): Stop {
  return reviewer === NOBODY
    ? { source: 'policy', reason: `Not approved: ${what} ${reason ?? ''}`.trim() }
    : {
        source: 'human',
        reason: `Rejected by the reviewer: ${what}${reason ? ` Their reason: ${reason}` : ''}`,
      };
}
