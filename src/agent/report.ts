import { Fields } from '../actions/fields.ts';
import type { CustomTool } from '../gate/ports.ts';

const OUTCOMES = ['failed', 'question', 'done'] as const;

export interface Report {
  outcome: (typeof OUTCOMES)[number];
  summary: string;
}

export function readReport(input: unknown): Report {
  const fields = new Fields('report', input ?? {});
  return { outcome: fields.choice('outcome', OUTCOMES), summary: fields.text('summary') };
}

/** It keeps no state: the loop reads the call itself. So one desktop can serve one task after another. */
export const REPORT_TOOL: CustomTool = {
  name: 'report',
  description:
    'Says that the task is not finished. Call it before you end your turn if you could not do all of the ' +
    'task (failed), or need an answer from the user (question). A turn that ends without it counts as ' +
    'success. Use done only to take back an earlier report.',
  inputSchema: {
    type: 'object',
    properties: {
      outcome: { type: 'string', enum: OUTCOMES },
      summary: { type: 'string', description: 'What is left undone and why, or your question.' },
    },
    required: ['outcome', 'summary'],
  },
  parse: readReport,
  run: () => Promise.resolve('Noted. Now end your turn with a short message for the user.'),
  inert: true,
};
