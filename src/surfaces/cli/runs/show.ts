import { counted, formatCost, formatDuration } from '../../../journal/amounts.ts';
import { diffsOf, type FileDiff } from '../../../journal/diffs.ts';
import { type RunRecord, showRun } from '../../../journal/read.ts';
import { inputText, type Step, targetText } from '../../../journal/steps.ts';
import { oneLine, plain } from '../../../text.ts';
import { fileLine, localTime, paint, printJson, WHOLE, word } from './print.ts';

export async function show(name: string, { json }: { json?: true }): Promise<void> {
  const run = await showRun(name);
  const diffs = await diffsOf(run.runId);
  if (json) return printJson({ ...run, diffs });
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? ['', paint('bold', title), ...lines] : [];
  console.log(
    [
      ...overview(run),
      ...section('Steps', run.steps.flatMap(stepLines)),
      ...section('Files', diffs.length > 0 ? diffs.flatMap(diffLines) : ['  No file was changed.']),
      ...section("The model's last words", run.text ? indented(run.text, 2) : []),
    ].join('\n'),
  );
}

/** No line of the text can pass for one of deskhand's own. */
function indented(text: string, by: number): string[] {
  return text.split('\n').map((line) => ' '.repeat(by) + plain(line.replace(/\r$/, '')));
}

function overview(run: RunRecord): string[] {
  const { stop, check, endedAt, startedAt } = run;
  const took = endedAt ? `, took ${formatDuration(Date.parse(endedAt) - Date.parse(startedAt))}` : '';
  const unchecked = run.status === 'done' && run.turns > 0 && "none: the result rests on the model's word";
  const facts = {
    Task: run.task,
    Stopped: stop && `${stop.source}: ${stop.reason}`,
    Started: `${localTime(startedAt)} through ${run.surface}${took}`,
    Resumes: run.parent,
    Model: run.model && `${run.model}, ${counted(run.turns, 'turn')}, cost ${formatCost(run.costUsd)}`,
    Workspace: run.workspace,
    Policy: run.policyVersion,
    Check: check
      ? `${check.exitCode === 0 ? 'passed' : `failed (${check.exitCode})`}: ${check.command}`
      : unchecked,
    Unsaved: run.unsaved?.join(', '),
  };
  return [
    `${paint('bold', oneLine(run.runId))}  ${word(run.status)}`,
    ...Object.entries(facts).flatMap(([name, value]) =>
      value ? `  ${paint('dim', name.padEnd(10))} ${oneLine(value, WHOLE)}` : [],
    ),
  ];
}

function stepLines(step: Step): string[] {
  const { review, stop, decision } = step;
  const target = targetText(step);
  const details = [
    decision && decision !== 'allow' && `decision: ${decision}${step.rule ? ` (${step.rule})` : ''}`,
    review && `${review.approved ? 'approved' : 'refused'} by ${review.reviewer} at ${localTime(review.at)}`,
    ...step.network.map(({ verdict, method, url }) => `${verdict}: ${method} ${url}`),
    stop ? `${stop.source}: ${stop.reason}` : step.status === 'error' && step.text,
    step.status === 'unknown' && 'no result was recorded: it may or may not have taken effect',
    step.screenshot,
  ];
  const action = oneLine(`${step.tool} ${inputText(step)}`.trim());
  return [
    `${oneLine(String(step.step)).padStart(5)}  ${word(step.status, 7)}  ${action}${target && paint('dim', `  on ${oneLine(target, 80)}`)}`,
    ...details.flatMap((detail) => (detail ? ' '.repeat(16) + paint('dim', oneLine(detail, 400)) : [])),
  ];
}

function diffLines(diff: FileDiff): string[] {
  const colours = { '+': 'green', '-': 'red', '@': 'cyan' } as const;
  const patch = diff.patch ? indented(diff.patch, 4) : [];
  return [
    fileLine(diff) +
      (diff.notes.length > 0 ? paint('dim', `  (${oneLine(diff.notes.join('; '), WHOLE)})`) : ''),
    ...patch.map((line) => paint(colours[line.charAt(4) as keyof typeof colours] ?? 'dim', line)),
  ];
}
