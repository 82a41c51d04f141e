import { createInterface } from 'node:readline/promises';
import type { RunSummary } from '../../journal/entries.ts';
import type { Controls, Setup } from '../../tasks/options.ts';
import { plain } from '../../text.ts';
import { approverFor } from './desktop-flags.ts';
import { EXIT } from './failure.ts';
import type { LoopFlags } from './loop-flags.ts';
import { describeResult } from './run-result.ts';
import { liveView } from './run-view.ts';

/** Runs a task with the terminal attached: progress on stderr, the result on stdout. */
export async function attend(
  flags: LoopFlags,
  signal: AbortSignal,
  start: (given: Setup & Controls) => Promise<RunSummary>,
): Promise<void> {
  const { stdin, stdout, stderr } = process;
  const attended = stdin.isTTY && stderr.isTTY && flags.approve !== 'deny';
  const summary = await start({
    signal,
    approver: await approverFor(flags),
    onEvent: flags.json && !stderr.isTTY ? undefined : liveView(stderr),
    answer: attended ? askAtTerminal : undefined,
  });
  // In a terminal, the live view has just shown the model's last words.
  const shown = stdout.isTTY && stderr.isTTY && summary.status !== 'failed';
  console.log(
    flags.json
      ? plain(JSON.stringify(summary))
      : describeResult(shown ? { ...summary, text: '' } : summary, stdout),
  );
  process.exitCode = summary.status === 'running' ? EXIT.failed : EXIT[summary.status];
}

async function askAtTerminal(question: string, signal: AbortSignal): Promise<string | undefined> {
  // The terminal stays in its own line mode, so that Ctrl-C is still a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal });
  process.stderr.write(`\nThe model asks: ${plain(question)}\nYour answer (Enter alone ends the run): `);
  for await (const line of lines) {
    lines.close();
    return line;
  }
  return undefined;
}
