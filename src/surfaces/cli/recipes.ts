import { InvalidArgumentError, Option, type Command } from 'commander';
import { PLATFORMS } from '../../agent/options.ts';
import { repeated, withDesktopFlags } from './desktop-flags.ts';
import { dollars, wholeNumber } from './loop-flags.ts';
import { withTemporalFlags } from './temporal-flags.ts';

function parameter(given: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(given) ?? [];
  if (!name) throw new InvalidArgumentError('Give NAME=VALUE.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError('That name is given twice.');
  return { ...earlier, [name]: value };
}

const lines = (given: string, earlier: number[] = []): number[] => [
  ...earlier,
  ...given.split(',').map((line) => wholeNumber(line.trim())),
];

export function recipeCommands(program: Command): void {
  program
    .command('record')
    .description('make a recipe from a run')
    .argument('<run>', "a run's id, or last")
    .requiredOption('--out <file>', 'the recipe to write')
    .option('--param <NAME=VALUE>', 'make a value that the run typed a parameter; repeatable', parameter)
    .option('--expect <words>', 'what the page shows when a row is done; repeatable', repeated)
    .action(async (run, flags) => (await import('./recipe-record.ts')).recordRun(run, flags));

  withTemporalFlags(withDesktopFlags(program.command('replay')))
    .description('run a recipe with no model, once for each row')
    .argument('<recipe>')
    .optionsGroup('Rows:')
    .option('--data <file>', 'CSV, XLSX or JSON Lines, with a column for each parameter')
    .option('--sheet <name>', "the workbook's sheet, where several fit")
    .option('--param <NAME=VALUE>', 'one value for every row; repeatable', parameter)
    .option('--flatten', 'type a space for a tab or line break that a field cannot take')
    .option('--parallel <n>', 'this many desktops at once', wholeNumber)
    .option('--timeout <seconds>', 'how long to wait for a target, or for the end (default: 10)', wholeNumber)
    .option('--confirmed', 'go on past what is marked as unconfirmed')
    .optionsGroup('Ledger:')
    .option('--key <column>', 'the column that tells an edited row from a new one')
    .addOption(
      new Option(
        '--job <which>',
        'where rows look like ones that were sent: the same work, or new work',
      ).choices(['same', 'new']),
    )
    .option('--fresh', 'run the rows that are done once more')
    .option('--resend <lines>', 'send these unknown or changed rows again, such as 4,17', lines)
    .option('--mark-done <lines>', 'these rows did arrive', lines)
    .option('--ledger <dir>', 'where to keep the ledger (default: under the state folder)')
    .option('--results <file>', 'where to write the results (default: beside the ledger)')
    .optionsGroup('Repair:')
    .option('--heal', 'hand a broken step to the model, and propose a new version of the recipe')
    .option('--model <id>', 'the model for --heal')
    .addOption(new Option('--platform <name>', 'where that model runs').choices(PLATFORMS))
    .option('--max-turns <n>', 'for each broken step (default: 6)', wholeNumber)
    .option('--max-cost <usd>', 'for each broken step (default: 0.50)', dollars)
    .optionsGroup('Options:')
    .option('--json', 'print the result as one JSON object')
    .action(async (file, flags) => (await import('./recipe-replay.ts')).replayFile(file, flags));
}
