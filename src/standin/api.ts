import { useCache, type InputUsage } from './cache.ts';
import { checkFields, checkShape } from './check-fields.ts';
import { checkMessages } from './check-messages.ts';
import { checkTools } from './check-tools.ts';
import { checkImages, type Decoded } from './images.ts';
import { findModel } from './models.ts';
import { checkThinking, clearToolUses, partsOf, totalTokens } from './prompt.ts';
import { replyOf, summaryTurn, type Reply } from './reply.ts';
import { refuseIf, Rejection, type Request } from './request.ts';
import { play, type Fault, type Script } from './script.ts';

export interface Answer {
  reply: Reply;
  usage: InputUsage;
  streamFault?: string;
}

/** A scripted error, as opposed to a request that the API would not take. */
export class InjectedError extends Rejection {
  readonly retryAfter: number | undefined;

  constructor({ status, message, retryAfter }: Extract<Fault, { status: number }>) {
    super(status, message ?? `A scripted error with status ${status}.`);
    this.retryAfter = retryAfter;
  }
}

/** The API without its transport. A request that meets `injected` leaves the script where it was. */
export function createApi(
  script: Script,
  laterModels: readonly string[],
): (request: Request, injected?: Fault) => Promise<Answer> {
  const cache = new Set<string>();
  const images = new Map<string, Decoded>();
  let played = 0;

  return async (request, injected) => {
    const { body } = request;
    checkShape(body);
    const model = findModel(body.model, request.platform, laterModels);
    checkFields(request, model);
    checkTools(request, model);
    checkMessages(request);
    const sent = partsOf(body, await checkImages(request, model, images));
    const { dropped, prefix } = checkThinking(sent, body, model);
    const kept = sent.filter((part) => !dropped.includes(part));
    const edit = body.context_management?.edits?.find(({ type }) => type === 'clear_tool_uses_20250919');
    const { parts, cleared } = edit ? clearToolUses(kept, edit) : { parts: kept, cleared: 0 };
    refuseIf(totalTokens(parts) > model.contextTokens, `prompt is too long: ${totalTokens(parts)} tokens.`);
    if (injected && 'status' in injected) throw new InjectedError(injected);

    const summarises = body.compaction || body.tool_choice?.type === 'none';
    const turn = summarises ? summaryTurn(body) : await play(script, body, injected ? played : played++);
    if (!turn) throw new Rejection(400, 'The script has no more turns.');
    const fault = injected ?? turn.fault;
    if (fault && 'status' in fault) throw new InjectedError(fault);

    const usage = useCache(cache, parts, body);
    const reply = replyOf(turn, body, model, prefix, usage);
    if (cleared) {
      const cleared_input_tokens = totalTokens(kept) - totalTokens(parts);
      reply.context_management = {
        applied_edits: [{ type: edit?.type, cleared_tool_uses: cleared, cleared_input_tokens }],
      };
    }
    if (dropped.length) reply.input_transformations = dropped.map(() => ({ type: 'thinking_dropped' }));
    return { reply, usage, streamFault: fault?.stream };
  };
}
