import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import { withDesktopFlags } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';
import { settingsOf, wholeNumber, withLoopFlags, type LoopFlags } from './loop-flags.ts';
import { withTemporalFlags, type TemporalFlags } from './temporal-flags.ts';

export interface RunFlags extends LoopFlags, TemporalFlags {
  parallel?: number;
}

/** "Tidy up config.yaml" is a task in words; "tidy.yaml" is a file, even if it is missing. */
function isTaskFile(argument: string): boolean {
  return /\.(ya?ml|json)$/i.test(argument) && (!/\s/.test(argument) || existsSync(argument));
}

export function runCommands(program: Command): void {
  withTemporalFlags(withLoopFlags(withDesktopFlags(program.command('run'))))
    .description('have Claude do a task on an isolated desktop')
    .argument('<task...>', 'the task in words, or one or more task files')
    .option(
      '--parallel <n>',
      'the most task files at once (default: by cores and memory; 1000 with --temporal)',
      wholeNumber,
    )
    .action(async (given: string[], flags: RunFlags) => {
      const several = given.length > 1;
      if (several && !given.every(isTaskFile))
        throw new UsageError('Put a task in words between quotes. Several tasks are given as task files.');
      const signal = interruption();
      const { override, readTaskFile } = await import('../../tasks/file.ts');
      const tasks = given.map((task) => ({
        taskFile: several ? task : undefined,
        options: override(isTaskFile(task) ? readTaskFile(task) : { task }, settingsOf(flags)),
      }));
      const [first] = tasks;
      if (!first || several || flags.temporal !== undefined || flags.queue !== undefined)
        return (await import('./run-many.ts')).runMany(tasks, flags, signal);
      const [{ attend }, { runTask }] = await Promise.all([
        import('./run-session.ts'),
        import('../../tasks/run.ts'),
      ]);
      await attend(flags, signal, (live) => runTask(first.options, live));
    });

  withLoopFlags(withDesktopFlags(program.command('resume')))
    .description("go on with a run's conversation, as a new record with the same workspace and settings")
    .argument('<run>', "the run's id, or last")
    .argument('[message]', "an answer to the model's question, or a further task")
    .action(async (run: string, message: string | undefined, flags: LoopFlags) => {
      if (flags.workspace) throw new UsageError('A resumed run keeps its workspace. Leave out --workspace.');
      const signal = interruption();
      const [{ attend }, { resumeTask }] = await Promise.all([
        import('./run-session.ts'),
        import('../../tasks/run.ts'),
      ]);
      await attend(flags, signal, (given) => resumeTask(run, { ...settingsOf(flags), message }, given));
    });
}
