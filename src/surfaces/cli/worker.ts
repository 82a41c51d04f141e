import type { Command } from 'commander';
import { repeated } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';
import { wholeNumber } from './loop-flags.ts';

export interface WorkerFlags {
  temporal: string;
  queue?: string;
  desktops?: number;
  policy?: string;
  secret?: string[];
  workspaces?: string[];
  profile?: string[];
}

export function workerCommand(program: Command): void {
  program
    .command('worker')
    .description('take tasks and rows from Temporal; DESKHAND_HOME must be a volume that submitters share')
    .option(
      '--temporal <host:port>',
      'the Temporal server',
      process.env['TEMPORAL_ADDRESS'] || 'localhost:7233',
    )
    .option('--queue <name>', "Temporal's task queue (default: deskhand)")
    .option('--desktops <n>', 'the most desktops at once (default: by cores and memory)', wholeNumber)
    .optionsGroup('What jobs may use:')
    .option('--policy <file|preset>', 'a ceiling that no job can loosen')
    .option('--secret <NAME[@host]>', 'offer the environment variable NAME; repeatable', repeated)
    .option('--workspaces <dir>', 'offer this folder and those in it as workspaces; repeatable', repeated)
    .option('--profile <name>', "offer this profile's logins; repeatable", repeated)
    .action(async (flags: WorkerFlags) => {
      const signal = interruption();
      await (await import('./worker-session.ts')).work(flags, signal);
    });
}
