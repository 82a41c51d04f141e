import {
  inputRequired,
  inputResponse,
  type ElicitRequestFormParams,
  type InputRequiredResult,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { messageOf } from '../../errors.ts';
import { APPROVAL_TIMEOUT_MS } from '../../gate/approvals.ts';
import type { Answer, Question } from '../../gate/ports.ts';
import { plain } from '../../text.ts';

const KEY = 'approval';
const REVIEWER = 'mcp:elicitation';

function formOf({
  action,
  recipient,
  expectedChange,
  values,
  screenshot,
}: Question): ElicitRequestFormParams {
  // A value's further lines are barred, so that none can pass for a line of the question.
  const row = (label: string, text: string): string =>
    plain(`${label}: ${text}`).replaceAll('\n', '\n    | ');
  const message = [
    'deskhand needs a decision.',
    row('Action', action),
    row('Recipient', recipient),
    row('Change', expectedChange),
    ...values.map(({ label, value }) => row(`  ${label || '(no label)'}`, value)),
    ...(screenshot ? [row('Picture', screenshot)] : []),
  ].join('\n');
  return {
    message,
    requestedSchema: {
      type: 'object',
      properties: {
        approve: { type: 'boolean', title: 'Approve', default: false },
        reason: { type: 'string', title: 'Reason', description: 'The model is told this.', maxLength: 2000 },
      },
      required: ['approve'],
    },
  };
}

/** Since revision 2026-07-28 a call ends with its question. The client calls again with the answer and this state. */
export function askInResult(question: Question): InputRequiredResult {
  return inputRequired({
    inputRequests: { [KEY]: inputRequired.elicit(formOf(question)) },
    requestState: question.id,
  });
}

/**
 * Before that revision the question is a request within the call. The SDK could make one from the result above,
 * but it sends no progress meanwhile and tells no one when the client gives up.
 */
export async function askInCall(
  question: Question,
  { send, signal }: ServerContext['mcpReq'],
): Promise<Answer> {
  try {
    const request = { method: 'elicitation/create', params: formOf(question) } as const;
    return answerOf({ [KEY]: await send(request, { signal, timeout: APPROVAL_TIMEOUT_MS }) });
  } catch (error) {
    return { approved: false, reviewer: 'nobody', reason: `The form was not answered: ${messageOf(error)}` };
  }
}

/** Only a form that was accepted with its box ticked is a yes. */
export function answerOf(responses: Record<string, unknown> | undefined): Answer {
  const response = inputResponse(responses, KEY);
  const { approve, reason } =
    (response.kind === 'elicit' && response.action === 'accept' && response.content) || {};
  return { approved: approve === true, reviewer: REVIEWER, ...(typeof reason === 'string' && { reason }) };
}
