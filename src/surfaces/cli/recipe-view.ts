import { formatDuration } from '../../journal/amounts.ts';
import { linesOf } from '../../recipes/results.ts';
import type { ReplayControls, ReplaySummary } from '../../replay/replay.ts';
import { oneLine, plain } from '../../text.ts';

type Report = ReplaySummary['rows'][number];

const BAR = 24;
/** In a log, the bar is a line this often. */
const LOG_MS = 10_000;

function trouble({ line, status, reason = '', runId, expected, actual }: Report): string {
  const details = Object.entries({ run: runId, expected, actual }).flatMap(([name, value]) =>
    value ? [`  ${name}: ${plain(value)}`] : [],
  );
  return [`line ${line}: ${status}. ${oneLine(reason, 400)}`, ...details].join('\n');
}

/** A bar with the rate and the time left. Rows that go wrong are printed above it. */
export function progressView(stream: NodeJS.WriteStream): {
  show: NonNullable<ReplayControls['onProgress']>;
  clear: () => void;
} {
  let total = 0;
  let started = 0;
  let logged = 0;
  const clear = (): void => {
    if (stream.isTTY) stream.write('\r\x1b[K');
  };
  return {
    clear,
    show(left, row) {
      const now = performance.now();
      if (!row) [total, started, logged] = [left, now, now];
      clear();
      if (row?.reason && !row.earlier) stream.write(`${trouble(row)}\n`);
      if (total < 2 || (!stream.isTTY && left > 0 && now - logged < LOG_MS)) return;
      logged = now;
      const ended = total - left;
      const each = (now - started) / ended;
      const bar = '#'.repeat(Math.floor((BAR * ended) / total)).padEnd(BAR, '-');
      const pace =
        ended > 0
          ? `, ${(60_000 / each).toFixed(1)} rows a minute, ${formatDuration(Math.round(each * left))} left`
          : '';
      const text = `[${bar}] ${ended}/${total}${pace}`;
      stream.write(stream.isTTY ? text.slice(0, (stream.columns || 80) - 1) : `${text}\n`);
    },
  };
}

export function describeReplay({ rows, stop, results, workspace, proposed }: ReplaySummary): string {
  const having = (status: Report['status']): Report[] => rows.filter((row) => row.status === status);
  const before = having('done').filter(({ earlier }) => earlier).length;
  const others = (['failed', 'unknown', 'changed', 'running', 'pending'] as const).filter(
    (status) => having(status).length > 0,
  );
  const counts = [
    `${having('done').length} of ${rows.length} done${before ? ` (${before} earlier)` : ''}`,
    ...others.map((status) => `${having(status).length} ${status}`),
  ];
  const advice = {
    failed: 'Nothing of them was kept, and the same command tries them again.',
    unknown: 'They may have arrived. Look, then give each line to --mark-done or --resend.',
    changed: 'They were edited after they were sent. Give each line to --mark-done or --resend.',
  };
  const said = [
    `${counts.join(', ')}.`,
    ...(stop ? [`Stopped (${stop.source}): ${stop.reason}`] : []),
    ...(results ? (['failed', 'unknown', 'changed'] as const) : []).flatMap((status) =>
      having(status).length > 0 ? [`Lines ${status}: ${linesOf(having(status))}. ${advice[status]}`] : [],
    ),
    ...proposed.map((file) => `A repair is proposed in ${file}. Read it before you use it.`),
    results ? `Results: ${results}` : `Run: ${rows[0]?.runId ?? 'none'}`,
    ...(workspace ? [`Workspace: ${workspace}`] : []),
  ];
  return plain(said.join('\n'));
}
