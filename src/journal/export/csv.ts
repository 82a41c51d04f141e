import { plain } from '../../text.ts';
import type { RunRecord } from '../read.ts';
import { type Step, targetText } from '../steps.ts';

const COLUMNS: Record<string, (step: Step, run: RunRecord) => string | number | null | undefined> = {
  runId: (_, run) => run.runId,
  step: (step) => step.step,
  time: (step) => step.time,
  requestId: (step) => step.requestId,
  toolUseId: (step) => step.toolUseId,
  tool: (step) => step.tool,
  input: (step) => JSON.stringify(step.input),
  target: targetText,
  policyVersion: (step) => step.policyVersion,
  decision: (step) => step.decision,
  rule: (step) => step.rule,
  reviewer: (step) => step.reviewer,
  reviewedAt: (step) => step.review?.at,
  status: (step) => step.status,
  stopSource: (step) => step.stop?.source,
  stopReason: (step) => step.stop?.reason,
  result: (step) => step.text,
  requests: (step) =>
    step.network.map(({ verdict, method, url }) => `${verdict} ${method} ${url}`).join('\n'),
  durationMs: (step) => step.durationMs,
  screenshot: (step) => step.screenshot,
};

/** One row for each step. Without the byte order mark, Excel would misread all but ASCII. */
export function* csvOf(run: RunRecord): Generator<string> {
  yield `\ufeff${Object.keys(COLUMNS).join(',')}\r\n`;
  for (const step of run.steps) {
    const cells = Object.values(COLUMNS).map((column) => cell(column(step, run) ?? ''));
    yield `${cells.join(',')}\r\n`;
  }
}

export function cell(value: string | number): string {
  if (typeof value === 'number') return String(value);
  // An apostrophe keeps a spreadsheet from running the text as a formula.
  const text = plain(value).replace(/^(?=\s*[=+\-@＝＋－＠]|\t)/, "'");
  return /[",;\n\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
