import { setMaxListeners } from 'node:events';
import { messageOf, UsageError } from '../errors.ts';
import { createGate, type GateParts, type OpenGate } from '../gate/gate.ts';
import type { Ending, RunSummary, StartEntry } from '../journal/entries.ts';
import { startJournal } from '../journal/write.ts';
import type { Warden } from '../sandbox/network/ports.ts';
import type { Telemetry } from '../telemetry/telemetry.ts';
import { endingOf } from './ending.ts';
import { followPage } from './page-note.ts';
import type { Run, RunStart } from './ports.ts';

/** The most that the end of a run waits for a save that is under way. */
const LAST_SAVE_MS = 10_000;

/** A desktop's runs, one at a time. */
export class Records {
  #current: (Run & { gate: OpenGate; over: AbortSignal }) | undefined;
  #busy = false;
  readonly #telemetry: Telemetry;

  constructor(telemetry: Telemetry) {
    this.#telemetry = telemetry;
  }

  /** Between runs nothing could be put on record, so nothing gets out. */
  readonly warden: Warden = {
    judge: async (request) => {
      const run = this.#current;
      if (!run) return { allow: false, reason: 'No run is under way on this desktop.' };
      const verdict = await run.gate.warden.judge(request);
      // An open WebSocket would go on sending in the next run, with no question and no record there.
      return verdict.allow ? { ...verdict, until: run.over } : verdict;
    },
    failed: (request, reason) => this.#current?.gate.warden.failed(request, reason),
    answered: (request, status) => this.#current?.gate.warden.answered?.(request, status),
  };

  async begin(
    parts: Omit<GateParts, 'journal'>,
    start: RunStart & Pick<StartEntry, 'workspace' | 'options'>,
  ): Promise<Run> {
    if (this.#busy) throw new UsageError('This desktop is in the middle of a run. End that one first.');
    this.#busy = true;
    const task = start.task && parts.secrets.redact(start.task);
    const journal = await startJournal({
      ...start,
      task,
      view: parts.view,
      policyVersion: parts.policy.version,
    }).catch((error: unknown) => {
      this.#busy = false;
      throw error;
    });
    this.#telemetry.follow(journal);
    const gate = createGate({ ...parts, journal });
    const notePage = start.surface === 'replay' ? undefined : followPage(parts, journal);

    const over = new AbortController();
    setMaxListeners(0, over.signal);

    const end = async (ending: Ending): Promise<RunSummary> => {
      try {
        await gate.close();
        // A last ctrl+s must reach the disk before the files are compared, and before the desktop goes.
        await parts.desktop.settle('picture', AbortSignal.timeout(LAST_SAVE_MS)).catch(() => {});
        if (ending.status === 'done') await notePage?.();
        return await journal.end(ending);
      } finally {
        over.abort();
        this.#current = undefined;
        this.#busy = false;
      }
    };
    let ended: Promise<RunSummary> | undefined;
    this.#current = { journal, gate, over: over.signal, end: (ending) => (ended ??= end(ending)) };
    return this.#current;
  }

  /** Ends the run under way, if there is one: as failed by `error`, or else as interrupted. */
  async abandon(error?: unknown): Promise<void> {
    await this.#current?.end(
      endingOf({ source: 'environment', reason: messageOf(error) }, error === undefined),
    );
  }
}
