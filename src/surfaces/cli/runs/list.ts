import { UsageError } from '../../../errors.ts';
import { formatCost, parseAge } from '../../../journal/amounts.ts';
import { listRuns, type RunFilter, type RunRow } from '../../../journal/list.ts';
import { oneLine } from '../../../text.ts';
import { localTime, paint, printJson, word } from './print.ts';

const SHOWN = 30;

export async function list(flags: Omit<RunFilter, 'since'> & { since?: string; json?: true }): Promise<void> {
  const { json, since, ...rest } = flags;
  const filter = { ...rest, since: since === undefined ? undefined : timeOf(since) };
  if (json) return printJson(await listRuns(filter));
  const limit = filter.limit ?? SHOWN;
  const rows = await listRuns({ ...filter, limit: limit + 1 });
  if (rows.length === 0)
    return console.log(Object.keys(flags).length > 0 ? 'No run matches.' : 'No runs yet.');
  const heading = `${'RUN'.padEnd(24)}  ${'STARTED'.padEnd(16)}  ${'STATUS'.padEnd(11)}  STEPS  FILES     COST  TASK`;
  console.log([paint('dim', heading), ...rows.slice(0, limit).map(line)].join('\n'));
  if (rows.length > limit) console.log(paint('dim', `These are the newest ${limit}. --limit shows more.`));
}

function line({ runId, startedAt, status, steps, changedFiles, costUsd, task, surface }: RunRow): string {
  const figure = (value: number | null): string => oneLine(String(value ?? '-')).padStart(5);
  return [
    runId,
    localTime(startedAt ?? '')
      .slice(0, 16)
      .padEnd(16),
    word(status, 11),
    figure(steps),
    figure(changedFiles),
    (costUsd ? formatCost(costUsd) : '-').padStart(7),
    oneLine(task ?? (surface ? `(${surface})` : ''), Math.max(30, (process.stdout.columns || 160) - 81)),
  ].join('  ');
}

function timeOf(text: string): Date {
  if (!/^\d{4}-/.test(text)) return new Date(Math.max(0, Date.now() - parseAge(text, '--since')));
  // A bare date would be read as midnight in UTC, not here.
  const time = new Date(text.length === 10 ? `${text}T00:00` : text);
  if (Number.isNaN(time.getTime())) {
    throw new UsageError(
      `--since takes a date such as 2026-08-01 or an age such as 7d, not "${oneLine(text)}".`,
    );
  }
  return time;
}
