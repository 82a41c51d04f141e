import { setTimeout as sleep } from 'node:timers/promises';
import type { BetaMessage } from '@anthropic-ai/sdk/resources/beta';
import type { BetaMessageStreamParams } from '@anthropic-ai/sdk/resources/beta/messages/messages';
import { EnvironmentError } from '../errors.ts';
import { costOf, inputTokens, usageOf } from './cost.ts';
import { Halt, type Block, type LoopEvent } from './events.ts';
import { diagnose, type Passing } from './failures.ts';
import type { Model } from './models.ts';
import { DEFAULT_MAX_TURNS, type LoopOptions } from './options.ts';
import type { Client } from './platforms.ts';

/** A whole message. No part of one that broke off ever leaves this file. */
export interface Reply {
  content: Block[];
  stopReason: string | null;
  stopDetails: BetaMessage['stop_details'];
  requestId: string | undefined;
  /** The size of the conversation, with this reply. */
  tokens: number;
}

export interface AskerOptions {
  client: Client;
  model: Model;
  limits: Pick<LoopOptions, 'maxTurns' | 'maxCost'>;
  emit: (event: LoopEvent) => void;
  signal: AbortSignal;
}

const ATTEMPTS = 8;
/** An address that has never answered is more likely wrong than busy. */
const FIRST_ATTEMPTS = 3;
const LONGEST_BACKOFF_MS = 30_000;
const LONGEST_ASKED_WAIT_MS = 300_000;

/** Sends requests within the run's limits, and sends them again where that can help. */
export class Asker {
  readonly #options: AskerOptions;
  #turns = 0;
  #costUsd = 0;

  constructor(options: AskerOptions) {
    this.#options = options;
  }

  async ask(request: BetaMessageStreamParams, { quiet }: { quiet: boolean }): Promise<Reply> {
    const { emit, signal } = this.#options;
    for (let attempt = 1; ; attempt++) {
      signal.throwIfAborted();
      this.#requireBudget();
      const outcome = await this.#attempt(request, quiet, attempt === 1 && this.#turns > 0);
      if ('content' in outcome) return outcome;

      const backoff = Math.min(LONGEST_BACKOFF_MS, 250 * 2 ** attempt) * (1 - Math.random() / 4);
      const { reason, waitMs = backoff, unreachable } = outcome;
      const seconds = Number((waitMs / 1000).toFixed(1));
      if (waitMs > LONGEST_ASKED_WAIT_MS)
        throw new EnvironmentError(`${reason} It asks for a wait of ${seconds} s.`);
      if (attempt >= (unreachable && this.#turns === 0 ? FIRST_ATTEMPTS : ATTEMPTS))
        throw new EnvironmentError(`Gave up after ${attempt} attempts. ${reason}`);
      emit({ type: 'note', topic: 'retry', text: `Trying again in ${seconds} s. ${reason}` });
      await sleep(waitMs, undefined, { signal });
    }
  }

  #requireBudget(): void {
    const { maxTurns = DEFAULT_MAX_TURNS, maxCost = Infinity } = this.#options.limits;
    if (this.#turns >= maxTurns)
      throw new Halt({
        source: 'limit',
        reason: `The limit of ${maxTurns} turns was reached (--max-turns).`,
      });
    if (this.#costUsd >= maxCost)
      throw new Halt({ source: 'limit', reason: `The budget of $${maxCost} is spent (--max-cost).` });
  }

  async #attempt(
    request: BetaMessageStreamParams,
    quiet: boolean,
    mayRenew: boolean,
  ): Promise<Reply | Passing> {
    const { client, model, emit, signal } = this.#options;
    const started = performance.now();
    const stream = client.beta.messages.stream(request, { signal });
    // A reply that breaks off is paid for as far as it came.
    let soFar: BetaMessage | undefined;
    stream.on('streamEvent', (_, snapshot) => (soFar = snapshot));
    if (!quiet) {
      stream.on('text', (text) => emit({ type: 'delta', kind: 'text', text }));
      stream.on('thinking', (text) => emit({ type: 'delta', kind: 'thinking', text }));
    }
    const outcome = await stream.finalMessage().then(
      (message) => ({ message, error: undefined }),
      (error: unknown) => ({ message: undefined, error }),
    );
    const { message } = outcome;
    const requestId = stream.request_id ?? soFar?.id;
    const usage = usageOf(soFar?.usage ?? {});
    const stopReason = message?.stop_reason ?? null;
    if (soFar) {
      const costUsd = costOf(usage, model.prices);
      const durationMs = Math.round(performance.now() - started);
      this.#turns++;
      this.#costUsd += costUsd ?? 0;
      emit({ type: 'turn', requestId: requestId ?? null, stopReason, usage, costUsd, durationMs });
    }
    signal.throwIfAborted();
    if (!message)
      return diagnose(outcome.error, model, { client, connected: Boolean(stream.response), mayRenew });
    // The API sends blank text now and then, but takes none back.
    const content = message.content.filter((block) => block.type !== 'text' || block.text.trim()) as Block[];
    const tokens = inputTokens(usage) + usage.output_tokens;
    return { content, stopReason, stopDetails: message.stop_details, requestId, tokens };
  }
}
