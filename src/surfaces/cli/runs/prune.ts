import { UsageError } from '../../../errors.ts';
import { counted, formatBytes, parseAge, parseBytes } from '../../../journal/amounts.ts';
import { pruneRuns } from '../../../journal/prune.ts';
import { retentionSetting } from '../../../journal/retention.ts';
import { printJson } from './print.ts';

interface Flags {
  olderThan?: string;
  maxSize?: string;
  dryRun?: true;
  json?: true;
}

export async function prune({ olderThan, maxSize, dryRun, json }: Flags): Promise<void> {
  const given = {
    ...(olderThan !== undefined && { olderThanMs: parseAge(olderThan, '--older-than') }),
    ...(maxSize !== undefined && { maxBytes: parseBytes(maxSize, '--max-size') }),
  };
  const limits = Object.keys(given).length > 0 ? given : retentionSetting();
  if (!limits) throw new UsageError('Say what to remove, such as --older-than 30d or --max-size 20GB.');
  const pruned = await pruneRuns({ ...limits, dryRun });
  if (json) return printJson(pruned);
  const { removed, kept, freedBytes, remainingBytes } = pruned;
  const verb = dryRun ? 'Would remove' : 'Removed';
  console.log(
    [
      ...removed.map(({ runId, bytes }) => `  ${runId}  ${formatBytes(bytes)}`),
      `${verb} ${counted(removed.length, 'run')}, ${formatBytes(freedBytes)}. The rest take ${formatBytes(remainingBytes)}.`,
      ...kept.map(({ runId, reason }) => `${runId} stays: ${reason}.`),
    ].join('\n'),
  );
}
