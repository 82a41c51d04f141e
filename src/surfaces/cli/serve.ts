import { InvalidArgumentError, type Command } from 'commander';
import { withDesktopFlags } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';
import { withLoopFlags, type LoopFlags } from './loop-flags.ts';

export const DEFAULT_PORT = 7411;

export interface ServeFlags extends LoopFlags {
  port?: number;
  host?: string;
  serverName?: string[];
  desktops?: number;
  queue: number;
  idle: number;
  ceiling?: string;
}

const whole =
  (least: number, most: number) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };

export function serveCommand(program: Command): void {
  const command = program
    .command('serve')
    .description(
      'serve the console, the HTTP API and MCP; desktop and model flags are the defaults of each request',
    )
    .optionsGroup('Server:')
    .option(
      '--port <n>',
      `the port; 0 takes any (default: ${DEFAULT_PORT}, or any if that is in use)`,
      whole(0, 65535),
    )
    .option(
      '--host <address>',
      'the address to listen on, such as 0.0.0.0 in a container (default: 127.0.0.1)',
    )
    .option('--server-name <name...>', 'host names to answer to, beside localhost and addresses')
    .option('--desktops <n>', 'the most desktops at once (default: by cores and memory)', whole(1, 1000))
    .option('--queue <n>', 'the most runs that wait for a desktop', whole(0, 1000), 32)
    .option('--idle <seconds>', 'close a desktop that is unused for this long', whole(1, 7 * 86_400), 900)
    .option('--ceiling <file|preset>', 'a policy that no request can loosen');
  withLoopFlags(withDesktopFlags(command), 'print {url, token} as the first line').action(
    async (flags: ServeFlags) => {
      const signal = interruption();
      await (await import('./serve-session.ts')).serve(flags, signal);
    },
  );
}
