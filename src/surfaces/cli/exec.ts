import type { Command } from 'commander';
import { approverFor, desktopOptions, withDesktopFlags, type DesktopFlags } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';

export function execCommand(program: Command): void {
  withDesktopFlags(program.command('exec'))
    .description('run batches of tool calls from stdin, one JSON array a line, and print their results')
    .action(async (flags: DesktopFlags) => {
      const signal = interruption();
      const { startWorkstation } = await import('../../runtime.ts');
      const starting = startWorkstation(desktopOptions(flags), {
        approver: await approverFor(flags),
        signal,
      });
      const [station, { serveLines }] = await Promise.all([starting, import('./exec-lines.ts')]);
      try {
        process.exitCode = await serveLines(station, signal);
      } finally {
        await station.close();
      }
    });
}
