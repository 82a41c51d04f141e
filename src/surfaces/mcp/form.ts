import { inputRequired, inputResponse, type InputRequiredResult } from '@modelcontextprotocol/server';
import type { Answer, Question } from '../../gate/ports.ts';
import { plain } from '../../text.ts';

const KEY = 'approval';
const REVIEWER = 'mcp:elicitation';

/** Asks the client's user. The client calls again with the answer, and with the question's id as its state. */
export function formOf({
  id,
  action,
  recipient,
  expectedChange,
  values,
  screenshot,
}: Question): InputRequiredResult {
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
  const form = inputRequired.elicit({
    message,
    requestedSchema: {
      type: 'object',
      properties: {
        approve: { type: 'boolean', title: 'Approve', default: false },
        reason: { type: 'string', title: 'Reason', description: 'The model is told this.', maxLength: 2000 },
      },
      required: ['approve'],
    },
  });
  return inputRequired({ inputRequests: { [KEY]: form }, requestState: id });
}

/** Only a form that was accepted with its box ticked is a yes. */
export function answerOf(responses: Record<string, unknown> | undefined): Answer {
  const response = inputResponse(responses, KEY);
  const { approve, reason } =
    (response.kind === 'elicit' && response.action === 'accept' && response.content) || {};
  return { approved: approve === true, reviewer: REVIEWER, ...(typeof reason === 'string' && { reason }) };
}
