import type { Stop } from '../../actions/action.ts';
import type { Size } from '../../actions/geometry.ts';
import { parseBatch } from '../../actions/parse.ts';
import type { ToolResult } from '../../actions/wire.ts';
import { textIn } from '../../agent/history.ts';
import { ActionError } from '../../errors.ts';
import type { BatchOptions, BatchResult } from '../../gate/ports.ts';
import type { RunSummary } from '../../journal/entries.ts';
import { startWorkstation } from '../../runtime.ts';
import { endingOf } from '../../runtime/ending.ts';
import type { DesktopOptions, Driver } from '../../runtime/options.ts';
import { checked, desktopSchema } from '../../tasks/schema.ts';

export type StartOptions = DesktopOptions & Driver;

/** An isolated desktop behind the gate, with an open journal. */
export interface Desktop extends AsyncDisposable {
  readonly runId: string;
  readonly workspace: string;
  /** The size of its screenshots, in whose pixels all points are given. */
  readonly size: Size;
  /** Runs the calls among an assistant message's content, in order. Every call gets exactly one result. */
  batch(content: readonly unknown[], options?: BatchOptions): Promise<BatchResult>;
  /** Runs one member of the computer toolset. Throws ActionError if it fails or is refused. */
  act(member: string, input?: object): Promise<ToolResult['content']>;
  /** Seals the journal and ends the desktop. */
  close(): Promise<RunSummary>;
}

export async function startDesktop(options: StartOptions = {}): Promise<Desktop> {
  const { approver, customTools, imageLimits, secretValues, signal, ...data } = options;
  checked(desktopSchema, data);
  const station = await startWorkstation(data, { approver, customTools, imageLimits, secretValues, signal });
  const run = await station.begin({ surface: 'sdk' }).catch(async (error: unknown) => {
    await station.close();
    throw error;
  });
  let stop: Stop | undefined;
  let closing: Promise<RunSummary> | undefined;
  let acts = 0;

  const batch: Desktop['batch'] = async (content, given = {}) => {
    const either =
      signal && given.signal ? AbortSignal.any([signal, given.signal]) : (signal ?? given.signal);
    const result = await run.gate.batch(parseBatch(content), { ...given, signal: either });
    stop ??= result.stop;
    return result;
  };
  const close = (): Promise<RunSummary> =>
    (closing ??= run.end(endingOf(stop, signal?.aborted)).finally(() => station.close()));
  return {
    runId: run.journal.runId,
    workspace: station.workspace,
    size: station.description.view.picture,
    batch,
    async act(name, input = {}) {
      const call = { type: 'tool_use', id: `act_${++acts}`, toolset_name: 'computer', name, input };
      const [{ is_error: failed, content }] = (await batch([call])).results as [ToolResult];
      if (failed) throw new ActionError(textIn(content));
      return content;
    },
    close,
    [Symbol.asyncDispose]: () => close().then(() => {}),
  };
}
