import {
  CLIENT_CAPABILITIES_META_KEY,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ClientCapabilities,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { EDITOR_TOOL } from '../../actions/parse.ts';
import { oneLine } from '../../text.ts';
import { VERSION } from '../version.ts';
import { answerOf, askInCall, askInResult } from './form.ts';
import type { Session } from './session.ts';
import { instructionsOf, toolsOf, type Offer } from './tools.ts';

/** Many clients give up on a call after a minute without news, and a person may take longer. */
const PROGRESS_MS = 10_000;

/** The SDK's plain server, since its other one would refuse a wrong input before the journal saw it. */
export function mcpServer(offer: Offer, session: Session): Server {
  const tools = toolsOf(offer);
  // A tool that is off still goes to the gate, which denies it on record.
  const names = new Set([...tools.map(({ name }) => name), 'bash', EDITOR_TOOL]);
  const server = new Server(
    { name: 'deskhand', version: VERSION },
    {
      capabilities: { tools: {} },
      instructions: instructionsOf(offer),
    },
  );
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: input = {} } }, { mcpReq }) => {
    if (!names.has(name))
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool "${oneLine(name)}".`);
    const asked = mcpReq.requestState<string>();
    const progress = keepInTouch(mcpReq);
    try {
      let turn = await (asked
        ? session.answer(asked, answerOf(mcpReq.inputResponses), mcpReq.signal)
        : session.call(name, input, takesForms(server, mcpReq), mcpReq.signal));
      while ('question' in turn && !statedBy(mcpReq))
        turn = await session.answer(turn.question.id, await askInCall(turn.question, mcpReq), mcpReq.signal);
      return 'result' in turn ? turn.result : askInResult(turn.question);
    } finally {
      clearInterval(progress);
    }
  });
  return server;
}

/** The newer protocol names the client's capabilities in each request. Undefined for an older one. */
function statedBy({ envelope }: ServerContext['mcpReq']): ClientCapabilities | undefined {
  return (envelope as Record<string, ClientCapabilities> | undefined)?.[CLIENT_CAPABILITIES_META_KEY];
}

/** An empty object means forms. */
function takesForms(server: Server, request: ServerContext['mcpReq']): boolean {
  const { elicitation } = statedBy(request) ?? server.getClientCapabilities() ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

function keepInTouch({ _meta, notify }: ServerContext['mcpReq']): NodeJS.Timeout | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  const message = 'Still at work, or waiting for a person.';
  return setInterval(() => {
    // It must only ever grow, also from one form to the next.
    const params = { progressToken, progress: Math.round(process.uptime()), message };
    notify({ method: 'notifications/progress', params }).catch(() => {});
  }, PROGRESS_MS);
}
