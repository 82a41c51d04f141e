import { type Command, Option } from 'commander';
import { wholeNumber } from './loop-flags.ts';

const RUN = 'a run\'s id, a unique start of it, its last eight characters, or "last"';
const STATUSES = ['done', 'failed', 'stopped', 'interrupted', 'running', 'damaged'];
const SURFACES = ['run', 'exec', 'mcp', 'http', 'sdk', 'replay', 'undo'];

export function runsCommand(program: Command): void {
  const runs = program
    .command('runs')
    .description('list, inspect, verify, export, undo and prune recorded runs');

  runs
    .command('list')
    .description('list runs, newest first')
    .addOption(new Option('--status <status>', 'only runs with this status').choices(STATUSES))
    .addOption(new Option('--surface <surface>', 'only runs driven this way').choices(SURFACES))
    .option('--workspace <dir>', 'only runs in this workspace')
    .option('--since <when>', 'only runs since a date, or an age such as 12h or 7d')
    .option('--search <text>', 'only runs whose task holds this text')
    .option('--limit <n>', 'at most this many (default: 30, or all with --json)', wholeNumber)
    .option('--json', 'print an array of objects')
    .action(async (flags) => (await import('./runs/list.ts')).list(flags));

  runs
    .command('show')
    .description("show a run's steps, and what it did to the files")
    .argument('<run>', RUN)
    .option('--json', 'print one object')
    .action(async (run, flags) => (await import('./runs/show.ts')).show(run, flags));

  runs
    .command('verify')
    .description('check that a record is as it was written; exit 1 if it is not')
    .argument('<run>', `${RUN}; or the path of a run's folder`)
    .option('--key <file>', 'the public key of the machine that made the run')
    .option('--json', 'print one object')
    .action(async (run, flags) => (await import('./runs/verify.ts')).verify(run, flags));

  runs
    .command('key')
    .description('print the public key that verifies runs made here')
    .action(async () => (await import('./runs/verify.ts')).printKey());

  runs
    .command('export')
    .description('write a report of a run')
    .argument('<run>', RUN)
    .addOption(
      new Option('--format <format>', "(default: the file's extension, or html)").choices([
        'html',
        'json',
        'csv',
      ]),
    )
    .option('-o, --out <file>', 'where to write it (default: standard output, or RUN.FORMAT in a terminal)')
    .addOption(
      new Option('--json', 'the same as --format json').conflicts('format').implies({ format: 'json' }),
    )
    .action(async (run, flags) => (await import('./runs/export.ts')).write(run, flags));

  runs
    .command('undo')
    .description("take back a run's changes to its workspace")
    .argument('<run>', RUN)
    .option('--dry-run', 'only say what would change')
    .option('--skip-changed', 'leave the files that were changed since, and undo the rest')
    .addOption(new Option('--force', 'overwrite the files that were changed since').conflicts('skipChanged'))
    .option('--json', 'print one object')
    .action(async (run, flags) => (await import('./runs/undo.ts')).undo(run, flags));

  runs
    .command('prune')
    .description('remove old runs and the history that only they need; never a workspace')
    .option('--older-than <age>', 'remove runs that ended longer ago, such as 30d')
    .option('--max-size <size>', 'remove the oldest runs until the rest fit, such as 20GB')
    .option('--dry-run', 'only say what would go')
    .option('--json', 'print one object')
    .action(async (flags) => (await import('./runs/prune.ts')).prune(flags));
}
