import type { Command } from 'commander';
import { withDesktopFlags, type DesktopFlags } from './desktop-flags.ts';
import { interruption } from './interrupt.ts';

export function mcpCommand(program: Command): void {
  withDesktopFlags(program.command('mcp'))
    .description('be an MCP server on stdio; the desktop starts on first use')
    .action(async (flags: DesktopFlags) => {
      const signal = interruption();
      process.exitCode = await (await import('./mcp-session.ts')).serveMcp(flags, signal);
    });
}
