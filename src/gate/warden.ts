import { createHash } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Stop } from '../actions/action.ts';
import { messageOf } from '../errors.ts';
import type { NetworkEntry } from '../journal/entries.ts';
import { decideRequest } from '../policy/decide.ts';
import type { Decision } from '../policy/policy.ts';
import type { ProxyRequest, Verdict, Warden } from '../sandbox/network/ports.ts';
import { oneLine } from '../text.ts';
import { type Approvals, refusalOf } from './approvals.ts';
import { type Carried, displayed, valuesOf } from './carried.ts';
import { covers, isLogin } from './consent.ts';
import { denied, type Outcome, refusedBy } from './outcome.ts';
import type { GateParts } from './parts.ts';
import { bodyOf, purposeOf, routeOf, sends, textOf } from './request.ts';
import { withoutCardNumbers } from './spans.ts';
import type { Cause, Traffic } from './traffic.ts';
import { withSignals } from './waiting.ts';

const LIMITS = { held: 16, url: 2000 } as const;

/** A request with all that is known of it. */
interface Case {
  request: ProxyRequest;
  /** The step that acted last before it came. */
  cause: Cause;
  purpose: ReturnType<typeof purposeOf>;
  decision: Decision;
  body: Buffer;
}

/** Judges each request at the proxy: lets it go, holds it for a person, or refuses it. */
export class RequestWarden implements Warden {
  readonly #parts: GateParts;
  readonly #approvals: Approvals;
  readonly #traffic: Traffic;
  /** Fires when the run is over. */
  readonly #over: AbortSignal;
  /** What a reviewer has allowed for the rest of the run. */
  readonly #routes = new Set<string>();

  constructor(parts: GateParts, approvals: Approvals, traffic: Traffic, over: AbortSignal) {
    this.#parts = parts;
    this.#approvals = approvals;
    this.#traffic = traffic;
    this.#over = over;
  }

  async judge(request: ProxyRequest): Promise<Verdict> {
    if (this.#over.aborted) return { allow: false, reason: 'The run is over.' };
    try {
      const { method, url } = request;
      const decision = decideRequest(this.#parts.policy, { method, url, sends: sends(request) });
      const unpacked = bodyOf(request);
      const held: Case = {
        request,
        cause: this.#traffic.cause,
        purpose: purposeOf(request),
        decision,
        body: unpacked ?? request.body,
      };
      const reason = await this.#weigh(held, unpacked !== undefined);
      return reason === undefined ? { allow: true, exact: decision.exact } : { allow: false, reason };
    } catch (error) {
      return {
        allow: false,
        reason: this.#parts.secrets.redact(`It could not be checked: ${messageOf(error)}`),
      };
    }
  }

  failed(request: ProxyRequest, reason: string): void {
    if (this.#over.aborted) return;
    const purpose = purposeOf(request);
    if (purpose === 'page' || (purpose === 'part' && sends(request))) {
      this.#traffic.tell(`${this.#name(request)} did not get through. ${reason}`);
    }
    try {
      this.#parts.journal.append(
        this.#entry({ request, cause: this.#traffic.cause }, 'failed', null, reason),
      );
    } catch {
      // The journal fails every later write too, and the next step reports it.
    }
  }

  /** What became of a send, and of a page that was an error, is on record. */
  answered(request: ProxyRequest, status: number): void {
    const purpose = purposeOf(request);
    const matters = sends(request)
      ? purpose !== 'beacon' && purpose !== 'browser'
      : purpose === 'page' && status >= 400;
    if (!matters || this.#over.aborted) return;
    const route = withoutCardNumbers(this.#parts.secrets.redact(routeOf(request)));
    try {
      this.#parts.journal.append({
        type: 'note',
        topic: 'response',
        text: `${status} ${oneLine(route, LIMITS.url)}`,
      });
    } catch {
      // As above.
    }
  }

  /** Resolves with the reason for a refusal, or with nothing once the request may leave. */
  async #weigh(held: Case, readable: boolean): Promise<string | undefined> {
    const { request, cause, purpose, decision, body } = held;
    const { secrets } = this.#parts;
    if (decision.effect === 'deny' || decision.effect === 'stop') return this.#forbid(held, decision);

    const carried = secrets.names.length === 0 ? [] : secrets.heldBy(textOf(request, body));
    const stray = carried.find((name) => !secrets.mayGoTo(name, request.url));
    if (stray || (!readable && secrets.names.length > 0)) {
      const reason = stray
        ? `It carries the secret ${stray}, which may not go to ${request.url.host}.`
        : 'Its body is packed in a way that cannot be searched for secrets.';
      return this.#forbid(held, { effect: 'deny', rule: 'secrets', reason });
    }
    if (decision.effect === 'allow') return this.#release(held, 'allowed', decision.rule);
    if (this.#routes.has(routeOf(request))) return this.#release(held, 'approved', 'approved-route');

    const values = secrets.redactAll(valuesOf(request, body));
    const { consent } = cause;
    if (consent && purpose !== 'beacon' && covers(consent, request.url, values)) {
      cause.consent = undefined;
      return this.#release(held, 'approved', 'approved-action');
    }
    // A user's own rule that asks is not waived for a login.
    const usual = decision.rule.replace(/^ceiling:/, '') === 'sending';
    if (usual && isLogin(values) && this.#traffic.spendLogin(secrets.heldBy(body.toString()))) {
      return this.#release(held, 'allowed', 'login');
    }
    if (purpose === 'beacon' || purpose === 'browser') {
      const reason = 'Nothing waits for the answer to this request, so it was dropped without a question.';
      this.#parts.journal.append(this.#entry(held, 'dropped', decision.rule, reason));
      if (purpose === 'beacon')
        this.#traffic.tell(`A background report to ${request.url.host} was dropped.`, true);
      return reason;
    }
    if (this.#traffic.holding >= LIMITS.held) {
      const reason = `${LIMITS.held} requests are already waiting for approval.`;
      return this.#refuse(held, 'limit', denied({ source: 'limit', reason }));
    }
    this.#parts.journal.append(this.#entry(held, 'held', decision.rule, decision.reason));
    const verdict = this.#hold(held, values);
    // The proxy acts on the verdict first, so that whoever waits finds the request already on its way.
    this.#traffic.hold(verdict.finally(() => nextTurn()));
    return verdict;
  }

  #hold(held: Case, values: Carried[]): Promise<string | undefined> {
    const { request, cause, decision, body } = held;
    const route = routeOf(request);
    const digest = createHash('sha256').update(`${route}${request.url.search}\n`).update(body).digest('hex');
    return this.#approvals.inTurn(async (ask) => {
      if (this.#routes.has(route)) return this.#release(held, 'approved', 'approved-route');
      // A page that tries again by itself gets the same answer.
      let stop: Stop | undefined = cause.rejected.get(digest);
      if (!stop) {
        const { review, always } = await withSignals([request.signal, this.#over], (signal) =>
          ask(
            {
              step: cause.step?.number ?? null,
              action: route,
              recipient: request.url.host,
              expectedChange: route.startsWith('WebSocket')
                ? 'Opens a two-way connection. What goes over it is not checked.'
                : `Sends ${body.length} bytes. ${decision.reason}`,
              route,
              // What a person types while they have the desktop is not recorded.
              ...(cause.byPerson ? { values: [] } : { values: displayed(values), mark: cause.mark ?? {} }),
            },
            signal,
          ),
        );
        if (always) this.#routes.add(route);
        if (review.approved) return this.#release(held, 'approved', decision.rule);
        stop = refusalOf(review, `${this.#name(request)} was not sent.`);
        cause.rejected.set(digest, stop);
      }
      this.#refuse(held, decision.rule, denied(stop));
      // The page can read this answer. The reviewer's words are for the model alone.
      return `${this.#name(request)} was not approved, so it was not sent.`;
    });
  }

  async #release(held: Case, verdict: 'allowed' | 'approved', rule: string): Promise<undefined> {
    const entry = this.#entry(held, verdict, rule);
    if (entry.sends) {
      await this.#parts.journal.commit(entry);
      if (held.purpose !== 'beacon') this.#traffic.sent(held.request.url.host, routeOf(held.request));
    } else {
      this.#parts.journal.append(entry);
    }
    return undefined;
  }

  /** A font or a tracker that is blocked fails no step. A page does, and so does what the step meant to send. */
  #forbid(held: Case, decision: Decision): string {
    const { request, cause, purpose } = held;
    const outcome = refusedBy({
      ...decision,
      reason: `${this.#name(request)} was blocked. ${decision.reason}`,
    });
    const meant = purpose === 'part' && sends(request) && (!decision.rule.endsWith('hosts') || cause.consent);
    if (purpose === 'page' || (purpose === 'program' && cause.shell) || meant || outcome.ends) {
      return this.#refuse(held, decision.rule, outcome);
    }
    const verdict = purpose === 'beacon' ? 'dropped' : 'refused';
    this.#parts.journal.append(this.#entry(held, verdict, decision.rule, decision.reason));
    if (purpose !== 'browser') {
      this.#traffic.tell(`Part of the page was blocked (${request.url.host}). ${decision.reason}`, true);
    }
    return this.#parts.secrets.redact(decision.reason);
  }

  #refuse(held: Case, rule: string, outcome: Outcome): string {
    const { request, cause } = held;
    this.#parts.journal.append(this.#entry(held, 'refused', rule, outcome.text));
    this.#traffic.refuse(cause, outcome, sends(request) ? routeOf(request) : undefined);
    return this.#parts.secrets.redact(outcome.text);
  }

  #name(request: ProxyRequest): string {
    return oneLine(this.#parts.secrets.redact(routeOf(request)), 200);
  }

  #entry(
    { request, cause }: Pick<Case, 'request' | 'cause'>,
    verdict: NetworkEntry['verdict'],
    rule: string | null,
    reason?: string,
  ): NetworkEntry {
    const { secrets } = this.#parts;
    const { href, origin, pathname } = request.url;
    return {
      type: 'network',
      step: cause.step?.number ?? null,
      method: request.method,
      url: oneLine(withoutCardNumbers(secrets.redact(cause.byPerson ? origin + pathname : href)), LIMITS.url),
      sends: sends(request),
      verdict,
      rule,
      reason: reason && secrets.redact(reason),
    };
  }
}
