import { ActionError } from '../errors.ts';
import type { SandboxOptions } from '../sandbox/ports.ts';
import { withDeadline } from './deadline.ts';
import type { Shell } from './ports.ts';
import { ShellSession } from './shell-session.ts';

const MOST_COMMAND_CHARACTERS = 1_000_000;
const FRESH =
  'The next command gets a new shell in /workspace: variables, background jobs and /tmp are gone.';

export interface ShellOptions extends Pick<SandboxOptions, 'proxy'> {
  workspace: string;
  /** For one command. Default: two minutes. */
  timeoutMs?: number;
}

/** The `bash` tool. Its sandbox starts with the first command. */
export function createShell({ workspace, proxy, timeoutMs = 120_000 }: ShellOptions): Shell {
  let session: ShellSession | undefined;

  async function close(): Promise<void> {
    await session?.stop();
    session = undefined;
  }

  async function run(command: string, signal: AbortSignal): Promise<string> {
    if (command.includes('\0'))
      throw new ActionError('A command cannot hold a NUL character. Nothing was run.');
    if (command.length > MOST_COMMAND_CHARACTERS) {
      throw new ActionError(`A command has at most ${MOST_COMMAND_CHARACTERS} characters. Nothing was run.`);
    }
    const notes = [];
    if (session?.ended) {
      await close();
      notes.push('[The shell had ended since the last command. This one ran in a new shell, in /workspace.]');
    }
    const { output, status, ended, overrun } = await withDeadline(timeoutMs, signal, (deadline) =>
      (session ??= new ShellSession({ workspace, proxy })).run(command, deadline),
    ).finally(() => (session?.ended ? close() : undefined));

    if (status === undefined) {
      notes.push(
        `[The command timed out after ${timeoutMs / 1000} s and was interrupted. ` +
          `Run long work in the background, with its output sent to a file.]`,
      );
    } else if (status !== 0) notes.push(`[exit status ${status}]`);
    if (overrun) notes.push(`[${overrun}]`);
    if (ended) notes.push(`[The shell has ended. ${FRESH}]`);
    const text = [output.replace(/\n$/, ''), ...notes].filter(Boolean).join('\n') || '[no output]';
    if (status === undefined) throw new ActionError(text);
    return text;
  }

  return {
    async perform(action, signal) {
      if (action.kind === 'shell') return run(action.command, signal);
      await close();
      return `The shell was restarted. ${FRESH}`;
    },
    close,
  };
}
