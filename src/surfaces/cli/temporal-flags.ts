import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import type { Meeting } from '../../fleet/temporal/connection.ts';
import type { Submitter } from '../../fleet/temporal/submit.ts';

export type TemporalFlags = Partial<Meeting>;

export function withTemporalFlags(command: Command): Command {
  return command
    .option('--temporal <host:port>', 'hand the work to the workers of this Temporal server')
    .option('--queue <name>', "Temporal's task queue (default: deskhand)");
}

/** Undefined where the work is to be done on this machine. */
export async function submitterFor({ temporal, queue }: TemporalFlags): Promise<Submitter | undefined> {
  if (temporal === undefined) {
    if (queue !== undefined) throw new UsageError('--queue names a queue of Temporal. Give --temporal too.');
    return undefined;
  }
  const { withTemporal } = await import('../../fleet/temporal/connection.ts');
  const { connectSubmitter } = await withTemporal(import('../../fleet/temporal/submit.ts'));
  const submitter = await connectSubmitter({ temporal, queue });
  if (!submitter.staffed)
    console.error(
      `deskhand: no worker is on this queue yet. The work waits for "deskhand worker --temporal ${temporal}".`,
    );
  return submitter;
}
