import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { UsageError } from '../../errors.ts';
import { withDesktopFlags } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';
import { settingsOf, withLoopFlags, type LoopFlags } from './loop-flags.ts';

/** "Tidy up config.yaml" is a task in words; "tidy.yaml" is a file, even if it is missing. */
function isTaskFile(argument: string): boolean {
  return /\.(ya?ml|json)$/i.test(argument) && (!/\s/.test(argument) || existsSync(argument));
}

export function runCommands(program: Command): void {
  withLoopFlags(withDesktopFlags(program.command('run')))
    .description('have Claude do a task on an isolated desktop')
    .argument('<task>', 'the task in words, or a task file')
    .action(async (task: string, flags: LoopFlags) => {
      const signal = interruption();
      const [{ attend }, { runTask }, { override, readTaskFile }] = await Promise.all([
        import('./run-session.ts'),
        import('../../tasks/run.ts'),
        import('../../tasks/file.ts'),
      ]);
      const options = override(isTaskFile(task) ? readTaskFile(task) : { task }, settingsOf(flags));
      await attend(flags, signal, (given) => runTask(options, given));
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
