import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Size } from '../../actions/geometry.ts';
import type { Approver } from '../../gate/ports.ts';
import type { DesktopOptions } from '../../runtime/options.ts';

export interface DesktopFlags extends Omit<DesktopOptions, 'secrets' | 'ceiling'> {
  secret?: string[];
  approve?: 'terminal' | 'console' | 'deny';
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function size(value: string): Size {
  const match = /^(\d+)\s*[x×]\s*(\d+)$/i.exec(value.trim());
  if (!match) throw new InvalidArgumentError('Give the width and the height in pixels, such as 1280x800.');
  return { width: Number(match[1]), height: Number(match[2]) };
}

function tools(value: string, earlier: string[] = []): string[] {
  const names = value.split(',').map((name) => name.trim().toLowerCase());
  if (names.some((name) => name !== 'bash' && name !== 'editor')) {
    throw new InvalidArgumentError('The tools are bash and editor.');
  }
  return [...new Set([...earlier, ...names])];
}

export function withDesktopFlags(command: Command): Command {
  return command
    .optionsGroup('Desktop:')
    .option('--workspace <dir>', 'the only folder that the desktop sees (default: a new one)')
    .option('--open <target>', 'a file, address or application to open first; repeatable', repeated)
    .option('--size <WxH>', "the screen's size (default: 1280x800)", size)
    .option('--display <:N>', 'drive an X display that already exists, with no sandbox behind the gate')
    .option('--policy <file|preset>', 'a policy file, or default, strict or view-only')
    .option('--allow <host[:port]>', 'a host to read from; repeatable', repeated)
    .option(
      '--allow-send <host[:port]>',
      'a host to read from and send to without asking; repeatable',
      repeated,
    )
    .option('--tools <names>', 'turn on bash, editor or bash,editor', tools)
    .option(
      '--secret <NAME[@host]>',
      'let the model type the environment variable NAME unseen; repeatable',
      repeated,
    )
    .option('--profile <name>', "keep the browser's logins between runs under this name")
    .addOption(
      new Option('--approve <where>', 'who answers questions').choices(['terminal', 'console', 'deny']),
    )
    .option('--no-settle', 'take each picture at once, without waiting for the application')
    .optionsGroup('Options:');
}

/** Only the flags that were given, so that they can be laid over a task file's options. */
export function desktopOptions(flags: DesktopFlags): DesktopOptions {
  const { workspace, open, size, display, policy, allow, allowSend, tools, secret, profile, settle } = flags;
  const options = {
    workspace,
    open,
    size,
    display,
    policy,
    allow,
    allowSend,
    tools,
    secrets: secret,
    profile,
  };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { ...Object.fromEntries(given), ...(settle === false && { settle }) };
}

/** Undefined where every question is answered no. */
export async function approverFor({ approve }: DesktopFlags): Promise<Approver | undefined> {
  const { isatty } = await import('node:tty');
  switch (approve ?? (isatty(0) ? 'terminal' : 'deny')) {
    case 'terminal':
      return (await import('./terminal-approver.ts')).terminalApprover();
    case 'console':
      return (await import('./console-approver.ts')).consoleApprover();
    case 'deny':
      return undefined;
  }
}
