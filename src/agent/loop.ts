import type { Stop } from '../actions/action.ts';
import { EDITOR_TOOL } from '../actions/parse.ts';
import {
  errorResultOf,
  imageBlock,
  textBlock,
  type ImageBlock,
  type TextBlock,
  type ToolUse,
} from '../actions/wire.ts';
import type { BatchResult, Gate } from '../gate/ports.ts';
import type { Reply } from './asker.ts';
import { Conversation, type ConversationOptions } from './conversation.ts';
import { Halt, type Block } from './events.ts';
import { callsIn, imagesIn, textIn } from './history.ts';
import { afterSummary } from './prompt.ts';
import { watchRepeats } from './repeats.ts';
import { readReport, REPORT_TOOL, type Report } from './report.ts';

export interface LoopContext extends ConversationOptions {
  gate: Gate;
  /** All that the user has said. It is repeated after each summary, and may grow meanwhile. */
  said: readonly string[];
}

/** How the model ended its turn. */
export interface TurnEnd {
  text: string;
  report?: Report;
}

/** Tools that cannot change the screen. */
const OFF_SCREEN = new Set(['bash', EDITOR_TOOL, REPORT_TOOL.name]);

const REPEATING =
  'You have sent the same actions several times, and nothing changed. Try another way, or report.';

/** The agent loop: asks the model, takes its calls to the gate, and tells it what came of them. */
export class Loop {
  readonly conversation: Conversation;
  readonly #context: LoopContext;
  readonly #repeats = watchRepeats();

  constructor(context: LoopContext) {
    this.#context = context;
    this.conversation = new Conversation(context);
  }

  /** Shows the model `content` and the screen, and works until it ends its turn. Throws Halt for a stop. */
  async run(content: Block[]): Promise<TurnEnd> {
    const { conversation } = this;
    let report: Report | undefined;
    await this.#show(content);
    for (;;) {
      if (await conversation.makeRoom()) await this.#goOn();
      const reply = await conversation.next();
      const calls = callsIn(reply.content);
      if (reply.stopReason === 'tool_use' && calls.length) {
        report = (await this.#perform(calls, reply.requestId)) ?? report;
        continue;
      }
      if (reply.stopReason === 'refusal') throw new Halt(refusalOf(reply));
      if (calls.length) await conversation.tell(calls.map(notPerformed));
      switch (reply.stopReason) {
        case 'end_turn':
        case 'stop_sequence':
          if (!calls.length) return { text: textIn(reply.content), report };
          break;
        case 'pause_turn':
          // The newest models take no request that ends with their own words.
          await conversation.tell([textBlock('Go on.')]);
          break;
        case 'compaction':
          await this.#goOn();
          break;
        default:
          throw new Halt({
            source: 'environment',
            reason: `The reply ended unexpectedly (${reply.stopReason}).`,
          });
      }
    }
  }

  /** Runs one batch. Its results are told even if the run then ends, so that it can be resumed. */
  async #perform(calls: ToolUse[], requestId: string | undefined): Promise<Report | undefined> {
    const { gate, signal, emit } = this.#context;
    const batch = await gate.batch(calls, { requestId, signal });
    const sees = calls.some((call) => call.toolset_name || !OFF_SCREEN.has(call.name));
    const wantsLook = sees && !batch.stop && !imagesIn(batch.results.slice(-1)).length;
    const { blocks, stop = batch.stop } = wantsLook ? await this.#look() : { blocks: [] };
    const answer = withLook(batch, blocks);

    const repeats = this.#repeats(calls, answer);
    if (repeats === 'warn')
      emit({ type: 'note', topic: 'repeating', text: 'The model was told that it repeats itself.' });
    await this.conversation.tell(repeats === 'warn' ? [...answer, textBlock(REPEATING)] : answer);
    signal.throwIfAborted();
    if (stop) throw new Halt(stop);
    if (repeats === 'stop')
      throw new Halt({
        source: 'limit',
        reason: 'The model kept repeating one batch on an unchanged screen.',
      });

    const reported = calls.findLast(
      ({ name }, index) => name === REPORT_TOOL.name && batch.statuses[index] === 'ok',
    );
    return reported && readReport(reported.input);
  }

  #goOn(): Promise<void> {
    return this.#show([textBlock(afterSummary(this.#context.said))]);
  }

  /** The words come before the picture: the model aims better when it knows what to look for. */
  async #show(content: Block[]): Promise<void> {
    const { blocks, stop } = await this.#look();
    await this.conversation.tell([...content, ...blocks]);
    if (stop) throw new Halt(stop);
  }

  async #look(): Promise<{ blocks: (TextBlock | ImageBlock)[]; stop?: Stop }> {
    const { look, stop } = await this.#context.gate.look(this.#context.signal);
    return { blocks: look ? [...look.notes.map(textBlock), imageBlock(look.picture)] : [], stop };
  }
}

/** An error result may hold only text, so there the picture follows the results. */
function withLook({ results }: BatchResult, look: (TextBlock | ImageBlock)[]): Block[] {
  const last = results.at(-1);
  if (!last || last.is_error) return [...results, ...look];
  return results.with(-1, { ...last, content: [...last.content, ...look] });
}

function notPerformed(call: ToolUse): Block {
  return errorResultOf(call, 'Not executed: the reply did not end with its tool calls. Send it again.');
}

function refusalOf({ stopDetails }: Reply): Stop {
  const { category, explanation } = stopDetails?.type === 'refusal' ? stopDetails : {};
  const reason = `The model refused to go on${category ? ` (${category})` : ''}. ${explanation ?? ''}`;
  return { source: 'policy', reason: reason.trim() };
}
