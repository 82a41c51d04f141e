import { withDeadline } from './deadline.ts';
import { quoted, ShellSession } from './shell-session.ts';

const TIMEOUT_MINUTES = 10;
/** As timeout(1) reports it. */
const TIMED_OUT = 124;

/** Runs a `--check` command in the workspace, in a new sandbox with no network and no display. */
export function runCheck(
  workspace: string,
  command: string,
  signal?: AbortSignal,
): Promise<{ exitCode: number; output: string }> {
  return withDeadline(TIMEOUT_MINUTES * 60_000, signal, async (deadline) => {
    const session = new ShellSession({ workspace });
    try {
      // The home folder is the workspace, and a start-up file left there must not sway the check.
      const { output, status, overrun } = await session.run(
        `HOME=/tmp bash -c -- ${quoted(command)}`,
        deadline,
      );
      if (status !== undefined)
        return { exitCode: status, output: overrun ? `${output}\n[${overrun}]` : output };
      return {
        exitCode: TIMED_OUT,
        output: `${output}\n[The check timed out after ${TIMEOUT_MINUTES} minutes.]`,
      };
    } finally {
      await session.stop();
    }
  });
}
