import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  DEFAULT_MAX_TURNS,
  DEFAULT_MODEL,
  EFFORTS,
  HISTORY_METHODS,
  PLATFORMS,
  TOOL_VERSIONS,
  type LoopOptions,
} from '../../agent/options.ts';
import type { Settings } from '../../tasks/options.ts';
import { desktopOptions, type DesktopFlags } from './desktop-flags.ts';

export interface LoopFlags extends DesktopFlags, LoopOptions {
  check?: string;
  json?: boolean;
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(value);
}

export function dollars(value: string): number {
  const amount = /^\$?[\d.]+$/.test(value) ? Number(value.replace('$', '')) : 0;
  if (!(amount > 0)) throw new InvalidArgumentError('Give an amount in US dollars above 0, such as 2.50.');
  return amount;
}

const choice = (flags: string, description: string, choices: readonly string[]): Option =>
  new Option(flags, description).choices(choices);

export function withLoopFlags(command: Command, json = 'print the result as one JSON object'): Command {
  return command
    .optionsGroup('Model:')
    .option('--model <id>', `the model (default: ${DEFAULT_MODEL})`)
    .addOption(choice('--platform <name>', 'where the model runs', PLATFORMS))
    .addOption(
      choice('--tool-version <type>', "in place of the one that the model's id picks", TOOL_VERSIONS),
    )
    .addOption(choice('--effort <level>', 'how hard the model works at each turn', EFFORTS))
    .option('--thinking', 'have an older model think before it acts')
    .option('--no-thinking', 'turn thinking off, where the model allows it')
    .addOption(choice('--history <method>', 'how a long conversation is kept small', HISTORY_METHODS))
    .option('--system <text>', 'add to the system prompt')
    .optionsGroup('Limits and result:')
    .option('--max-turns <n>', `stop after this many replies (default: ${DEFAULT_MAX_TURNS})`, wholeNumber)
    .option('--max-cost <usd>', 'stop once this much is spent', dollars)
    .option('--check <command>', 'run this in the workspace afterwards; a non-zero status fails the run')
    .option('--json', json)
    .optionsGroup('Options:');
}

export function settingsOf(flags: LoopFlags): Settings {
  const { model, platform, toolVersion, effort, thinking, history, system, maxTurns, maxCost, check } = flags;
  const loop = { model, platform, toolVersion, effort, thinking, history, system, maxTurns, maxCost, check };
  return { ...desktopOptions(flags), ...loop };
}
