import type { Socket } from 'node:net';
import { endingOf } from '../../runtime/ending.ts';
import type { Reviewer } from '../../runtime/ports.ts';
import { Board } from '../../service/board.ts';
import { STOPPED } from '../../service/driven.ts';
import { listen } from '../http/server.ts';

/**
 * Starts a console for this command alone, which shows its desktops and takes its questions.
 * `stopped` is called when a person stops a run there, whose record is then already being sealed.
 */
export async function startConsole(stopped: () => void): Promise<Reviewer> {
  const board = new Board();
  const stop = async (runId: string): Promise<boolean> => {
    const ending = board.deskOf(runId)?.run.end(endingOf(STOPPED));
    if (ending) stopped();
    return (await ending) !== undefined;
  };
  const { server, link } = await listen({ board, stop });
  // The command ends when its work does, whoever is still watching.
  server.unref().on('connection', (socket: Socket) => socket.unref());
  console.error(`deskhand: watch and approve at ${link}`);
  return board.reviewer();
}

/** For a command that ends on Ctrl-C, which is what a stop in its console then amounts to. */
export function consoleApprover(): Promise<Reviewer> {
  let interrupted = false;
  // A second one would end the process before the journal is sealed.
  return startConsole(() => (interrupted ||= process.kill(process.pid, 'SIGINT')));
}
