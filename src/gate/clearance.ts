import type { Action } from '../actions/action.ts';
import type { Point } from '../actions/geometry.ts';
import type { FormValue } from '../actions/observation.ts';
import { gestureOf } from '../policy/gesture.ts';
import { isNetworked } from '../policy/hosts.ts';
import type { Decision, Facts } from '../policy/policy.ts';
import { findPersonalData } from '../policy/sensitive-text.ts';
import { type Approvals, refusalOf } from './approvals.ts';
import type { Consent } from './consent.ts';
import type { Mark } from './mark.ts';
import { denied, Halt, type Outcome, refusedBy } from './outcome.ts';
import type { GateParts } from './parts.ts';
import type { Judgement, StepRecord } from './step-record.ts';
import type { Traffic } from './traffic.ts';
import { changeOf, describe, recipientOf } from './wording.ts';

/** An action as it was found and decided at one moment. */
export interface Finding {
  action: Action;
  facts: Facts;
  decision: Decision;
  /** Absent for what does not act on the screen. */
  target?: Point | 'focus';
}

const AMOUNT = /\p{Sc}\s?\d[\d.,]{0,20}|\d[\d.,]{0,20}\s?\p{Sc}/gu;
const VOID =
  'The approval is void: the target or its values changed while the question was open, so nothing was done. ' +
  'Look at the screen again.';

/** Takes a decided action as far as a recorded intent, by way of a person where the policy asks for one. */
export class Clearance {
  readonly #parts: GateParts;
  readonly #approvals: Approvals;
  readonly #traffic: Traffic;

  constructor(parts: GateParts, approvals: Approvals, traffic: Traffic) {
    this.#parts = parts;
    this.#approvals = approvals;
    this.#traffic = traffic;
  }

  /**
   * Throws Halt unless the action may run now. `again` looks at the target anew. Returns what a person
   * agreed to, if one was asked about a page.
   */
  async clear(
    step: StepRecord,
    finding: Finding,
    { again, durable }: { again: () => Promise<Finding>; durable: boolean },
    signal: AbortSignal,
  ): Promise<Consent | undefined> {
    const { action, facts, decision, target } = finding;
    const { application, window, terminal, url, control, field, submits, path } = facts;
    const judgement: Judgement = {
      decision,
      target: target && { application, window, terminal, url, control, field, submits, path },
      point: target === 'focus' ? undefined : target,
    };
    let refusal = decision.effect === 'deny' || decision.effect === 'stop' ? refusedBy(decision) : undefined;
    let values: FormValue[] = [];
    if (decision.effect === 'ask') {
      ({ values, refusal, review: judgement.review } = await this.#ask(step, finding, again, signal));
    }
    await step.intend(judgement, durable || decision.effect !== 'allow');
    signal.throwIfAborted();

    const page = URL.parse(url ?? '');
    const host = page && isNetworked(page) ? page.host : undefined;
    if (refusal) {
      if (host && refusal.stop && decision.category && decision.category !== 'terms')
        this.#traffic.notSent(host, refusal.stop);
      throw new Halt(refusal);
    }
    const pressed = decision.effect === 'ask' ? gestureOf(action, facts).activates : undefined;
    return host && pressed ? { host, control: pressed.name, values } : undefined;
  }

  #ask(
    step: StepRecord,
    finding: Finding,
    again: () => Promise<Finding>,
    signal: AbortSignal,
  ): Promise<Pick<Judgement, 'review'> & { values: FormValue[]; refusal?: Outcome }> {
    const { action, facts, decision } = finding;
    return this.#approvals.inTurn(async (ask) => {
      const [values, parties] = await Promise.all([
        this.#form(finding, signal),
        this.#parties(finding, signal),
      ]);
      const matter = {
        step: step.number,
        action: describe(action, facts, this.#parts.view),
        recipient: recipientOf(facts),
        expectedChange: changeOf(decision),
        values,
        mark: markOf(finding),
      };
      const { review } = await ask(matter, signal);
      if (!review.approved) return { review, values, refusal: denied(refusalOf(review, decision.reason)) };
      const now = await again();
      const unchanged =
        identityOf(now) === identityOf(finding) &&
        JSON.stringify(await this.#form(now, signal)) === JSON.stringify(values) &&
        (await this.#parties(now, signal)) === parties;
      return { review, values, refusal: unchanged ? undefined : denied({ source: 'policy', reason: VOID }) };
    });
  }

  /** A page often names the recipient, or the price, in its text and in no field. */
  async #parties({ facts, decision: { category } }: Finding, signal: AbortSignal): Promise<string> {
    if (facts.url === undefined || !category) return '';
    const found = new Set<string>();
    const collect = (text: string): [] => {
      for (const { start, end } of findPersonalData(text)) found.add(text.slice(start, end));
      if (category === 'pay') for (const [amount] of text.matchAll(AMOUNT)) found.add(amount);
      return [];
    };
    await this.#parts.observer.masks(collect, signal);
    return [...found].sort().join('\n');
  }

  async #form({ target }: Finding, signal: AbortSignal): Promise<FormValue[]> {
    return target ? this.#parts.secrets.redactAll(await this.#parts.observer.form(target, signal)) : [];
  }
}

export function markOf({ facts, target }: Finding): Mark {
  return { bounds: facts.control?.bounds, point: target === 'focus' ? undefined : target };
}

/** Equal for two findings that an approval covers alike. A title that counts unread mail is not the target. */
export function identityOf({ facts, decision }: Finding): string {
  const { application, window, url, control, field, submits, paths, opens, from, incomplete } = facts;
  const controls = [control, submits, from?.control].map((each) => each && [each.role, each.name]);
  return JSON.stringify([
    decision,
    application,
    url ?? window,
    controls,
    field?.kind,
    field?.value,
    paths,
    opens,
    incomplete,
  ]);
}
