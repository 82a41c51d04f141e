import { inputTokens } from '../../agent/cost.ts';
import type { TaskOutcome } from '../../fleet/temporal/task.ts';
import { oneLine, plain } from '../../text.ts';
import { painter, type Style } from './run-view.ts';

const MOST_FILES = 20;

/** The end of a run, for a person. Only a check that passed is ever called a confirmation. */
export function describeResult(summary: TaskOutcome, stream: NodeJS.WriteStream): string {
  const { runId, status, text, turns, usage, costUsd, workspace, files, check, unsaved = [] } = summary;
  const count = (value: number): string => value.toLocaleString('en');
  const tokens = `${count(inputTokens(usage))} in (${count(usage.cache_read_input_tokens)} cached), ${count(usage.output_tokens)} out`;
  const changes = files.slice(0, MOST_FILES).map(({ path, change }) => `${oneLine(path)} (${change})`);
  if (files.length > MOST_FILES) changes.push(`and ${files.length - MOST_FILES} more`);
  const rows: [string, string[]][] = [
    ['Check', check?.exitCode ? plain(check.output).split('\n').filter(Boolean).slice(-10) : []],
    ['Unsaved', unsaved.map((title) => oneLine(title))],
    ['Files', changes.length ? changes : ['none changed']],
    ['Workspace', [plain(workspace)]],
    ['Turns', [count(turns)]],
    ['Tokens', [tokens]],
    ['Cost', [costUsd === null ? 'unknown for this model' : `$${costUsd.toFixed(costUsd < 1 ? 4 : 2)}`]],
    ['Journal', [`deskhand runs show ${runId}`]],
    ['Go on', status === 'done' ? [] : [`deskhand resume ${runId} ["message"]`]],
  ];
  const paint = painter(stream);
  return [
    text && `${plain(text)}\n`,
    paint(...headline(summary)),
    ...rows.flatMap(([name, lines]) =>
      lines.map((line, at) => `  ${paint('dim', (at ? '' : name).padEnd(10))} ${line}`),
    ),
  ].join('\n');
}

function headline({ status, stop, check, unsaved }: TaskOutcome): [Style, string] {
  if (status === 'done') {
    return check
      ? ['green', `Done, and confirmed by the check: ${oneLine(check.command)}`]
      : ['bold', 'Done, on the model’s word alone. No check was run (see --check).'];
  }
  if (status === 'unknown') return ['yellow', `Unknown: ${plain(stop?.reason ?? '')}`];
  if (status === 'interrupted') return ['yellow', 'Interrupted.'];
  if (stop)
    return status === 'stopped'
      ? ['yellow', `Stopped (${stop.source}): ${plain(stop.reason)}`]
      : ['red', `Failed: ${plain(stop.reason)}`];
  if (check)
    return ['red', `Failed: the check ended with status ${check.exitCode}: ${oneLine(check.command)}`];
  return [
    'red',
    unsaved?.length ? 'Failed: changes were left unsaved.' : 'Failed: the model could not finish the task.',
  ];
}
