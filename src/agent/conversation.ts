import { textBlock } from '../actions/wire.ts';
import { Asker, type AskerOptions, type Reply } from './asker.ts';
import { Halt, type Block, type LoopEvent, type MessageEvent, type NoteEvent } from './events.ts';
import { Rejected, TooLarge } from './failures.ts';
import { apply, bytesOf, imagesIn, pruned, textIn, type History } from './history.ts';
import { fitPictures, packPictures } from './pictures.ts';
import { ownSummary, SUMMARY_REQUEST } from './prompt.ts';
import { buildRequest, type Preamble, type Purpose } from './request.ts';

/**
 * Past any of these the history is made smaller. Each leaves room for one more turn under the API's limits
 * (100 images and 200,000 tokens on the smallest models, 32 MB), and every picture is uploaded every turn.
 */
const HISTORY_LIMITS = { images: 40, bytes: 18_000_000, tokens: 90_000 } as const;

/** A gateway may take less than the API. Below this, though, every other request would be for a summary. */
const LEAST_BYTE_LIMIT = 2_000_000;

const REPLY_TOKENS = { first: 16_000, most: 64_000 } as const;
const MOST_DROPPED = 3;

/** Stop reasons that mean the reply is not whole, though its stream is. */
const UNFINISHED = new Set(['max_tokens', 'schema_enforcement_failed', 'server_timeout']);

export interface ConversationOptions extends Omit<AskerOptions, 'model'> {
  preamble: Preamble;
  history: History;
}

/** The history, and the work of keeping it fit to send. Each change to it is emitted before it is used. */
export class Conversation {
  readonly #asker: Asker;
  readonly #preamble: Preamble;
  readonly #emit: (event: LoopEvent) => void;
  #history: History;
  #compacts: boolean;
  #tokens = 0;
  #byteLimit: number = HISTORY_LIMITS.bytes;
  #replyTokens: number = REPLY_TOKENS.first;

  constructor(options: ConversationOptions) {
    const { model } = options.preamble;
    this.#asker = new Asker({ ...options, model });
    this.#preamble = options.preamble;
    this.#emit = options.emit;
    this.#history = options.history;
    this.#compacts = model.compacts && model.history !== 'summary';
  }

  async tell(content: Block[]): Promise<void> {
    const event: MessageEvent = { type: 'message', role: 'user', content: await fitPictures(content) };
    this.#emit(event);
    this.#history = apply(this.#history, { ...event, content: await packPictures(event.content) });
  }

  /** The model's next whole reply, which joins the history unless it is a refusal. */
  async next(): Promise<Reply> {
    const reply = await this.#ask('turn');
    this.#tokens = reply.tokens;
    if (reply.stopReason !== 'refusal' && reply.content.length) this.#keep(reply);
    return reply;
  }

  /** Makes the history smaller if it has grown too large. True if it is now only a summary. */
  async makeRoom(): Promise<boolean> {
    if (!this.#isFull()) return false;
    if (this.#preamble.model.history === 'pruning' && this.#tokens < HISTORY_LIMITS.tokens) {
      this.#prune();
      if (!this.#isFull()) return false;
    }
    if ((await this.#compact()) || (await this.#summarise())) {
      this.#tokens = 0;
      this.#note('summary', 'The conversation had grown long, and was replaced by a summary.');
      return true;
    }
    this.#pruneOrHalt('The model wrote no summary.');
    return false;
  }

  #isFull(): boolean {
    const content = this.#content();
    // A summary of one exchange would free nothing, and would be asked for again at once.
    return (
      this.#history.messages.length > 2 &&
      (imagesIn(content).length > HISTORY_LIMITS.images ||
        bytesOf(content) > this.#byteLimit ||
        this.#tokens > HISTORY_LIMITS.tokens)
    );
  }

  async #compact(): Promise<boolean> {
    if (!this.#compacts) return false;
    try {
      const reply = await this.#ask('compaction');
      if (reply.stopReason !== 'compaction') return false;
      this.#keep(reply);
      return true;
    } catch (error) {
      if (!(error instanceof Rejected)) throw error;
      // This platform or account has no compaction after all.
      this.#compacts = false;
      return false;
    }
  }

  async #summarise(): Promise<boolean> {
    const { stopReason, content } = await this.#ask('summary');
    const summary = textIn(content);
    if (stopReason !== 'end_turn' || !summary) return false;
    this.#record({ type: 'message', role: 'user', content: [textBlock(ownSummary(summary))], restart: true });
    return true;
  }

  async #ask(purpose: Purpose): Promise<Reply> {
    for (let dropped = 1; ; dropped++) {
      const reply = await this.#send(purpose);
      const reason = reply.stopReason ?? '';
      if (reason === 'model_context_window_exceeded')
        this.#pruneOrHalt("The model's context window is full.");
      else if (purpose !== 'turn' || !UNFINISHED.has(reason)) return reply;
      else if (dropped >= MOST_DROPPED) {
        const source = reason === 'max_tokens' ? 'limit' : 'environment';
        throw new Halt({ source, reason: `${dropped} replies in a row were cut short (${reason}).` });
      }
      if (reason === 'max_tokens') this.#replyTokens = Math.min(REPLY_TOKENS.most, this.#replyTokens * 2);
      this.#note('dropped', `A reply was cut short (${reason}), so nothing in it was performed.`);
    }
  }

  async #send(purpose: Purpose): Promise<Reply> {
    const asking = {
      type: 'message',
      role: 'user',
      content: [textBlock(SUMMARY_REQUEST)],
    } satisfies MessageEvent;
    for (;;) {
      const history = purpose === 'summary' ? apply(this.#history, asking) : this.#history;
      const request = buildRequest(this.#preamble, history, purpose, this.#replyTokens);
      try {
        return await this.#asker.ask(request, { quiet: purpose !== 'turn' });
      } catch (error) {
        if (error instanceof TooLarge) {
          this.#byteLimit = Math.max(LEAST_BYTE_LIMIT, bytesOf(this.#content()) * 0.7);
          this.#pruneOrHalt(error.message);
        } else if (!(
          error instanceof Rejected &&
          /thinking|signature/i.test(error.message) &&
          this.unbind()
        )) {
          throw error;
        }
      }
    }
  }

  /** Lets the API drop the thinking blocks whose prompt has changed. False if that would change nothing. */
  unbind(): boolean {
    const thinks = this.#content().some(({ type }) => type === 'thinking' || type === 'redacted_thinking');
    if (!this.#preamble.model.bindsThinking || this.#history.unbound || !thinks) return false;
    this.#note('unbinding', 'The prompt has changed, so the model goes on without its earlier thinking.');
    return true;
  }

  #prune(): boolean {
    const after = bytesOf(pruned(this.#history.messages).flatMap(({ content }) => content));
    if (after >= bytesOf(this.#content())) return false;
    this.unbind();
    this.#note('pruning', 'Older pictures and long output were removed from the conversation.');
    this.#tokens = 0;
    return true;
  }

  #pruneOrHalt(why: string): void {
    if (!this.#prune())
      throw new Halt({ source: 'limit', reason: `The conversation cannot be made smaller. ${why}` });
  }

  #keep({ content, stopReason, requestId }: Reply): void {
    const restart = stopReason === 'compaction' || undefined;
    this.#record({ type: 'message', role: 'assistant', content, requestId, restart });
  }

  #note(topic: NoteEvent['topic'], text: string): void {
    this.#record({ type: 'note', topic, text });
  }

  #record(event: MessageEvent | NoteEvent): void {
    this.#emit(event);
    this.#history = apply(this.#history, event);
  }

  #content(): Block[] {
    return this.#history.messages.flatMap(({ content }) => content);
  }
}
