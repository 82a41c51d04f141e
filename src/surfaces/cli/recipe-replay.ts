import type { LoopOptions } from '../../agent/options.ts';
import { UsageError } from '../../errors.ts';
import { planReplay, type ReplayOptions } from '../../replay/plan.ts';
import { replay } from '../../replay/replay.ts';
import { approverFor, desktopOptions, type DesktopFlags } from './desktop-flags.ts';
import { EXIT } from './failure.ts';
import { interruption } from './interrupt.ts';
import { describeReplay, progressView } from './recipe-view.ts';
import { printJson } from './runs/print.ts';

interface ReplayFlags extends DesktopFlags, LoopOptions, Omit<ReplayOptions, 'heal' | 'params' | 'desktop'> {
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
  const summary = await replay(plan, {
    approver: await approverFor(flags),
    signal,
    onProgress: view.show,
  }).finally(view.clear);
  if (flags.json) printJson(summary);
  else console.log(describeReplay(summary));
  process.exitCode = EXIT[summary.status];
}
