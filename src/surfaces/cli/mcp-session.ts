import type { Approver } from '../../gate/ports.ts';
import { startWorkstation } from '../../runtime.ts';
import { endingOf } from '../../runtime/ending.ts';
import { Driven, STOPPED } from '../../service/driven.ts';
import { plain } from '../../text.ts';
import { Session } from '../mcp/session.ts';
import { serveOnStdio } from '../mcp/stdio.ts';
import { approverFor, desktopOptions, type DesktopFlags } from './desktop-flags.ts';
import { checkEarly } from './early-check.ts';
import { EXIT } from './failure.ts';

/** Serves one MCP client on stdio, and returns the exit status. */
export async function serveMcp(flags: DesktopFlags, signal: AbortSignal): Promise<number> {
  const options = desktopOptions(flags);
  const policy = await checkEarly(options);

  let driven: Driven | undefined;
  let watched: Promise<Approver> | undefined;
  // The server outlives a stop, so that the client is told why its calls are refused.
  const atConsole = (): Promise<Approver> =>
    (watched ??= import('./console-approver.ts').then(({ startConsole }) =>
      startConsole(() => void driven?.close(endingOf(STOPPED))),
    ));
  const chosen =
    flags.approve === 'console' ? await atConsole() : flags.approve && (await approverFor(flags));

  const session = new Session(async (elicit) => {
    const approver = flags.approve ? chosen : (elicit ?? (await atConsole()));
    driven = await Driven.begin(await startWorkstation(options, { approver, signal }), 'mcp');
    console.error(`deskhand: run ${driven.run.journal.runId}, workspace ${plain(driven.station.workspace)}`);
    return driven;
  });
  await serveOnStdio({ ...policy, secrets: options.secrets ?? [] }, session, signal);
  const { status = 'done' } = (await session.close(endingOf(undefined, signal.aborted))) ?? {};
  return status === 'running' ? EXIT.failed : EXIT[status];
}
