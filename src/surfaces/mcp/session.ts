import type { CallToolResult } from '@modelcontextprotocol/server';
import { ActionError, EnvironmentError, UsageError } from '../../errors.ts';
import type { Answer, Approver, Question } from '../../gate/ports.ts';
import type { Ending, RunSummary } from '../../journal/entries.ts';
import type { Driven } from '../../service/driven.ts';
import { callsOf, errorOf, resultOf } from './calls.ts';

/** `elicit` asks the client's user, and is absent where it cannot. `workspace` is that of an earlier desktop. */
export type Opener = (elicit: Approver | undefined, workspace: string | undefined) => Promise<Driven>;

/** A call ends with its result, or pauses with a question. */
export type Turn = { result: CallToolResult } | { question: Question };

interface Call {
  result: Promise<CallToolResult>;
  abort: AbortController;
}

interface Asked {
  question: Question;
  settle(answer: Answer): void;
  /** The call that the question was put with. Its batch waits meanwhile. */
  call?: Call;
}

/** One client's desktop, which starts on first use, and the question that waits for that client's user. */
export class Session {
  readonly #open: Opener;
  /** The calls that wait for their results, oldest first, each as the way to hand it a question. */
  readonly #carriers = new Set<(asked: Asked) => void>();
  #desktop: Promise<Driven> | undefined;
  #driven: Driven | undefined;
  #asked: Asked | undefined;
  #closed = false;

  constructor(open: Opener) {
    this.#open = open;
  }

  get hasDesktop(): boolean {
    return this.#desktop !== undefined && !this.#driven?.ended;
  }

  call(name: string, input: Record<string, unknown>, canElicit: boolean, signal: AbortSignal): Promise<Turn> {
    // A client that gives a form up tells nobody. Its next call would wait behind that question.
    this.#asked?.call?.abort.abort();
    if (this.#asked?.call)
      this.#asked.settle({ approved: false, reviewer: 'nobody', reason: 'It was not answered.' });
    const abort = new AbortController();
    const result = this.#perform(name, input, canElicit, abort.signal).catch(toldToModel);
    return this.#await({ result, abort }, signal);
  }

  /** Goes on with the call that asked. An answer fits one question, once. */
  async answer(id: string, answer: Answer, signal: AbortSignal): Promise<Turn> {
    const asked = this.#asked;
    if (asked?.question.id !== id || !asked.call)
      return {
        result: errorOf('The question no longer stood when it was answered, so the action was not approved.'),
      };
    asked.settle(answer);
    return this.#await(asked.call, signal);
  }

  /** Undefined if no desktop ever started. */
  async close(ending?: Ending): Promise<RunSummary | undefined> {
    this.#closed = true;
    return (await this.#desktop?.catch(() => undefined))?.close(ending);
  }

  async #perform(
    name: string,
    input: Record<string, unknown>,
    canElicit: boolean,
    signal: AbortSignal,
  ): Promise<CallToolResult> {
    const calls = callsOf(name, input);
    if (this.#closed) throw new ActionError('The session has ended.');
    const desktop = (this.#desktop ??= this.#open(
      canElicit ? this.#elicit : undefined,
      this.#driven?.station.workspace,
    ));
    const driven = (this.#driven = await desktop.catch((error: unknown) => {
      if (this.#desktop === desktop) this.#desktop = undefined;
      throw error;
    }));
    if (!driven.lapsed) return resultOf(name, calls, await driven.batch(calls, signal));
    await driven.closed;
    if (this.#desktop === desktop) this.#desktop = undefined;
    throw new ActionError(
      `${driven.ended} Nothing was done. The next call starts a new one, with the saved files.`,
    );
  }

  /** The gate asks one question at a time. One that comes between calls is put with the next. */
  readonly #elicit: Approver = (question, signal) =>
    new Promise((resolve) => {
      const forget = (): void => {
        if (this.#asked === asked) this.#asked = undefined;
      };
      const asked: Asked = (this.#asked = {
        question,
        settle(answer) {
          forget();
          resolve(answer);
        },
      });
      signal.addEventListener('abort', forget);
      const [oldest] = this.#carriers;
      oldest?.(asked);
    });

  #await(call: Call, signal: AbortSignal): Promise<Turn> {
    return new Promise<Turn>((resolve, reject) => {
      const cancel = (): void => call.abort.abort();
      const leave = (): void => {
        this.#carriers.delete(carry);
        signal.removeEventListener('abort', cancel);
      };
      const carry = (asked: Asked): void => {
        asked.call = call;
        leave();
        resolve({ question: asked.question });
      };
      if (signal.aborted) cancel();
      signal.addEventListener('abort', cancel);
      this.#carriers.add(carry);
      call.result.finally(leave).then((result) => resolve({ result }), reject);
      if (this.#asked && !this.#asked.call) carry(this.#asked);
    });
  }
}

/** The model is the only reader that an MCP call has, and can pass an operator's error on. */
function toldToModel(error: unknown): CallToolResult {
  if (error instanceof ActionError || error instanceof UsageError || error instanceof EnvironmentError)
    return errorOf(error.message);
  throw error;
}
