import type { LoopOptions } from '../../agent/options.ts';
import { UsageError } from '../../errors.ts';
import { planReplay, type ReplayOptions } from '../../replay/plan.ts';
import { replay, type ReplaySummary } from '../../replay/replay.ts';
import { approverFor, desktopOptions, type DesktopFlags } from './desktop-flags.ts';
import { EXIT } from './failure.ts';
import { interruption } from './interrupt.ts';
import { describeReplay, progressView } from './recipe-view.ts';
import { printJson } from './runs/print.ts';
import { submitterFor, type TemporalFlags } from './temporal-flags.ts';

interface ReplayFlags
  extends DesktopFlags, TemporalFlags, LoopOptions, Omit<ReplayOptions, 'heal' | 'params' | 'desktop'> {
  param?: Record<string, string>;
  heal?: boolean;
  json?: boolean;
}

export async function replayFile(file: string, flags: ReplayFlags): Promise<void> {
  const { model, platform, maxTurns, maxCost } = flags;
  if (!flags.heal && (model ?? platform ?? maxTurns ?? maxCost))
    throw new UsageError(
      'A replay uses no model. --model, --platform, --max-turns and --max-cost need --heal.',
    );
  const signal = interruption();
  const heal = flags.heal ? { model, platform, maxTurns, maxCost } : undefined;
  const plan = await planReplay(file, {
    ...flags,
    params: flags.param,
    desktop: desktopOptions(flags),
    heal,
  });
  const view = progressView(process.stderr);
  const approver = await approverFor(flags);
  const submitter = await submitterFor(flags);
  let summary: ReplaySummary;
  try {
    const runner =
      submitter &&
      (await (
        await import('../../fleet/temporal/rows.ts')
      ).remoteRows(plan, submitter, { approver, signal }));
    summary = await replay(plan, { approver, signal, runner, onProgress: view.show });
  } finally {
    view.clear();
    await submitter?.close();
  }
  if (flags.json) printJson(summary);
  else console.log(describeReplay(summary));
  process.exitCode = EXIT[summary.status];
}
