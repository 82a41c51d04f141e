import { setMaxListeners } from 'node:events';
import type { Stop } from '../actions/action.ts';
import type { ToolUse } from '../actions/wire.ts';
import { ActionError } from '../errors.ts';
import type { Warden } from '../sandbox/network/ports.ts';
import { Approvals } from './approvals.ts';
import { Batch } from './batch.ts';
import { failed, Halt, type Outcome, outcomeOf, refusedBy } from './outcome.ts';
import { Pace } from './pace.ts';
import type { GateParts } from './parts.ts';
import { Pipeline } from './pipeline.ts';
import type { BatchOptions, BatchResult, Gate } from './ports.ts';
import { ScreenGuard } from './screen-guard.ts';
import { StepRecord } from './step-record.ts';
import { StrayPasswords } from './strays.ts';
import { Takeovers } from './takeovers.ts';
import { Traffic } from './traffic.ts';
import { Turns, withSignals } from './waiting.ts';
import { RequestWarden } from './warden.ts';

export type { GateParts } from './parts.ts';

/** A model that is refused this often in a row is probing, or stuck. */
const MOST_DENIALS = 3;
const STALE = failed(
  'human',
  'A person has used the desktop since this was decided, so it was not performed. Take a screenshot first.',
);

export type OpenGate = Gate & {
  readonly warden: Warden;
  /** Withdraws open questions and ends the running batch. Afterwards nothing is written to the journal. */
  close(): Promise<void>;
};

export function createGate(parts: GateParts): OpenGate {
  return new RunGate(parts);
}

class RunGate implements OpenGate {
  readonly warden: Warden;
  readonly strays = new StrayPasswords();
  readonly #parts: GateParts;
  readonly #traffic = new Traffic();
  readonly #turns = new Turns();
  readonly #takeovers = new Takeovers();
  /** Fires when the run has stopped or the gate has closed. */
  readonly #over = new AbortController();
  readonly #pace: Pace;
  readonly #pipeline: Pipeline;
  #running: Batch | undefined;
  #steps = 0;
  #denials = 0;
  #stop: Stop | undefined;
  #closed = false;

  constructor(parts: GateParts) {
    this.#parts = parts;
    const screen = new ScreenGuard(parts);
    const approvals = new Approvals(parts, screen);
    this.#pace = new Pace(parts, screen, this.#traffic, () => {
      const outcome = this.#heedRefusals();
      if (outcome) throw new Halt(outcome);
    });
    this.#pipeline = new Pipeline(parts, screen, approvals, this.#traffic, this.#pace);
    this.warden = new RequestWarden(parts, approvals, this.#traffic, this.#over.signal);
    // Every batch in the queue listens.
    setMaxListeners(0, this.#over.signal);
  }

  batch(calls: readonly ToolUse[], { signal, ...options }: BatchOptions = {}): Promise<BatchResult> {
    const isStale = this.#takeovers.watch();
    const closed = this.#closed;
    return this.#inTurn(signal, async (signal) => {
      // A closed gate's journal is sealed, so its blocks are answered off the record.
      const parts = closed
        ? { ...this.#parts, journal: { ...this.#parts.journal, append() {} } }
        : this.#parts;
      const steps = calls.map((call) => new StepRecord(parts, this.strays, ++this.#steps, call, options));
      const batch = (this.#running = new Batch(steps, this.#pipeline, signal));
      await batch.run({
        barrier: isStale() ? STALE : undefined,
        closed: this.#stop && failed(this.#stop.source, `The run has ended. ${this.#stop.reason}`),
      });
      // A request can be held while the last block waits.
      await this.#traffic.decided(signal).catch(() => {});
      this.#heedRefusals();
      this.#running = undefined;

      const { outcomes } = batch;
      if (outcomes.some(({ picture }) => picture)) this.#takeovers.seen();
      const denial = outcomes.find(({ status }) => status === 'denied')?.stop;
      if (calls.length > 0) this.#denials = denial ? this.#denials + 1 : 0;
      if (batch.stop) this.#end(batch.stop);
      if (denial && this.#denials >= MOST_DENIALS) {
        this.#end({
          ...denial,
          reason: `${MOST_DENIALS} batches in a row were denied. The last: ${denial.reason}`,
        });
      }
      batch.stop = this.#stop;
      const heard = outcomes.some(({ status }) => status !== 'skipped');
      return batch.result(heard ? this.#notes() : []);
    });
  }

  look(signal?: AbortSignal): ReturnType<Gate['look']> {
    return this.#inTurn(signal, async (signal) => {
      const { journal } = this.#parts;
      try {
        signal.throwIfAborted();
        const { finding, outcome } = await this.#pipeline.see({ kind: 'screenshot' }, signal);
        const { picture, text } = outcome;
        if (finding.decision.effect === 'allow' && picture) {
          journal.append({ type: 'note', topic: 'look', text, screenshot: journal.store(picture) });
          this.#takeovers.seen();
          return { look: { picture, notes: [...(text ? [text] : []), ...this.#notes()] } };
        }
        const refusal = refusedBy(finding.decision);
        journal.append({ type: 'note', topic: 'decision', text: `No picture was taken. ${refusal.text}` });
        throw new Halt(refusal);
      } catch (error) {
        if (error instanceof ActionError) this.#traffic.tell(error.message);
        const { ends, stop } = outcomeOf(error, signal);
        if (ends && stop) this.#end(stop);
        return this.#stop ? { stop: this.#stop } : {};
      }
    });
  }

  redact(text: string): string {
    return this.#parts.secrets.redact(text);
  }

  refusedSends(signal?: AbortSignal): Promise<Stop[]> {
    return this.#inTurn(signal, async (signal) => {
      // Whatever keeps this from waiting, the refusals so far are still the answer.
      await this.#pace.ready('input', signal).catch(() => {});
      return this.#traffic.unsent.map((stop) => ({ ...stop, reason: this.redact(stop.reason) }));
    });
  }

  async takeOver(person: string): ReturnType<Gate['takeOver']> {
    const { journal } = this.#parts;
    if (this.#closed) throw new ActionError('The run has ended.');
    const release = await this.#takeovers.begin(person);
    try {
      await this.#pipeline.input.letGo();
      this.#traffic.attribute({ byPerson: true });
      await journal.commit({ type: 'note', topic: 'takeover', text: `${person} took over the desktop.` });
    } catch (error) {
      release();
      throw error;
    }
    return {
      handBack: () => {
        if (!release() || this.#closed) return;
        this.#traffic.attribute({});
        this.#traffic.tell(
          'A person took over the desktop and has handed it back. Anything may have changed.',
        );
        journal.append({ type: 'note', topic: 'handback', text: `${person} handed the desktop back.` });
      },
    };
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#end({ source: 'human', reason: 'The desktop was closed.' });
    await this.#turns.take(async () => {
      await this.#traffic.decided(new AbortController().signal);
      this.#heedRefusals();
      await this.#pipeline.input.letGo().catch(() => {});
    });
  }

  /** Runs `job` when the desktop is free. If the wait is given up, it runs with its signal already fired. */
  #inTurn<T>(signal: AbortSignal | undefined, job: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return withSignals([signal, this.#over.signal], (signal) =>
      this.#turns.take(() => this.#takeovers.whenFree(signal, job)),
    );
  }

  /** Returns what becomes of the running block, if a request that its batch caused has been refused. */
  #heedRefusals(): Outcome | undefined {
    let verdict: Outcome | undefined;
    for (const refusal of this.#traffic.takeRefusals()) {
      const { step, outcome } = refusal;
      const blamed = this.#running?.blame(refusal);
      verdict ??= blamed;
      if (blamed) continue;
      this.#traffic.tell(`After an earlier action: ${outcome.text}`);
      if (outcome.ends && outcome.stop) this.#end(outcome.stop);
      step?.overrule(outcome);
    }
    return verdict;
  }

  #notes(): string[] {
    return this.#traffic.takeNotes().map((note) => this.redact(note));
  }

  #end(stop: Stop): void {
    this.#stop ??= { ...stop, reason: this.redact(stop.reason) };
    this.#over.abort(new Halt(failed(this.#stop.source, this.#stop.reason)));
  }
}
