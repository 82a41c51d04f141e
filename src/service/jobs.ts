import { messageOf } from '../errors.ts';
import { withoutStatedPasswords } from '../gate/strays.ts';
import type { RunSummary } from '../journal/entries.ts';
import { newRunId } from '../journal/layout.ts';
import { runStatus } from '../journal/read.ts';
import { noTotals } from '../journal/summary.ts';
import type { Workstation } from '../runtime/ports.ts';
import type { Settings, Setup, TaskOptions } from '../tasks/options.ts';
import { prepareTask, type Task } from '../tasks/prepare.ts';
import { prepareResume } from '../tasks/resume.ts';
import { runOn } from '../tasks/run-on.ts';
import type { Board } from './board.ts';
import { STOPPED } from './driven.ts';
import { grantedSecrets, secretName } from './grants.ts';
import type { Place, Places } from './places.ts';
import { Recent } from './recent.ts';
import { Refusal } from './refusal.ts';

export interface Launch {
  runId: string;
  queued: boolean;
  finished: Promise<RunSummary>;
}

/** Stands in for the record of a run that has no journal: it waits for a desktop, or never got one. */
export type Unbegun = RunSummary & { task: string; steps: []; queued?: true };

interface Job {
  stop: AbortController;
  interrupt: AbortController;
  /** Present until the run has a journal. */
  unbegun?: Unbegun;
  finished: Promise<unknown>;
}

/** The tasks that the server runs with its own agent loop. */
export class Jobs {
  readonly #board: Board;
  readonly #places: Places;
  readonly #settings: Settings;
  readonly #jobs = new Map<string, Job>();
  readonly #neverBegun = new Recent<Unbegun>();

  constructor(board: Board, places: Places, settings: Settings) {
    this.#board = board;
    this.#places = places;
    this.#settings = settings;
  }

  /** Resolves once the run has a journal or a place in the queue. Throws for what keeps it from either. */
  async start(options: TaskOptions, setup: Setup = {}): Promise<Launch> {
    return this.#launch(await prepareTask(options, setup));
  }

  /** Goes on with a run's conversation, on its own desktop if that is still kept. */
  async followUp(runId: string, message: string): Promise<Launch> {
    if (this.unbegun(runId) || runStatus(runId) === 'running')
      throw new Refusal('conflict', 'Only a run that began and has ended takes a message. Wait, or stop it.');
    await this.settled();
    const { policy, ceiling } = this.#settings;
    const { secretValues } = this.#places.peek(runId) ?? {};
    const task = await prepareResume(runId, { message, policy, ceiling }, { secretValues });
    // The run may have been started elsewhere, with more than this server may give.
    if (task.desktop.display) throw new Refusal('forbidden', 'The run was on a display of its own.');
    for (const spec of task.desktop.secrets ?? []) {
      if (!Object.hasOwn(task.driver.secretValues ?? {}, secretName(spec)))
        grantedSecrets(this.#settings, spec);
    }
    return this.#launch(task, this.#places.take(runId)?.station);
  }

  unbegun(runId: string): Unbegun | undefined {
    return this.#jobs.get(runId)?.unbegun ?? this.#neverBegun.get(runId);
  }

  waiting(): Unbegun[] {
    return [...this.#jobs.values()].flatMap(({ unbegun }) => (unbegun?.queued ? [unbegun] : []));
  }

  /** Resolves once the run has ended. False if it is none of these. */
  async stop(runId: string): Promise<boolean> {
    const job = this.#jobs.get(runId);
    job?.stop.abort(STOPPED.reason);
    await job?.finished;
    return job !== undefined;
  }

  /** A journal is sealed a moment before its desktop is kept or closed. This waits that moment out. */
  async settled(): Promise<void> {
    const ending = [...this.#jobs].filter(
      ([runId, { unbegun }]) => !unbegun && runStatus(runId) !== 'running',
    );
    await Promise.all(ending.map(([, { finished }]) => finished));
  }

  async close(): Promise<void> {
    const jobs = [...this.#jobs.values()];
    for (const { interrupt } of jobs) interrupt.abort();
    await Promise.all(jobs.map(({ finished }) => finished));
  }

  async #launch(task: Task, kept?: Workstation): Promise<Launch> {
    await this.settled();
    const [stop, interrupt] = [new AbortController(), new AbortController()];
    const signal = AbortSignal.any([stop.signal, interrupt.signal]);
    const place: Place = kept
      ? { workspace: kept.workspace, queued: false, station: Promise.resolve(kept) }
      : await this.#places.request(task.desktop, { ...task.driver, signal }, true);
    const runId = newRunId(new Date());
    const { workspace, queued } = place;
    const { turns, usage, costUsd } = noTotals();
    const unbegun: Unbegun = {
      runId,
      status: 'running',
      stop: null,
      text: '',
      turns,
      usage,
      costUsd,
      workspace,
      task: withoutStatedPasswords(task.message ?? ''),
      files: [],
      steps: [],
      ...(queued && { queued }),
    };
    const job: Job = { stop, interrupt, unbegun, finished: Promise.resolve() };
    this.#jobs.set(runId, job);

    const begun = this.#board.until(() => {
      if (this.#board.deskOf(runId)) delete job.unbegun;
      return !job.unbegun || !this.#jobs.has(runId);
    });
    const finished = this.#work(runId, task, place, job, kept !== undefined);
    job.finished = finished
      .catch((error: unknown) => {
        // Once there is a journal, it says why the run ended.
        if (job.unbegun) this.#neverBegun.set(runId, withoutDesktop(unbegun, error, signal.aborted));
      })
      .finally(() => {
        this.#jobs.delete(runId);
        this.#board.changed();
      });
    void begun.then(() => this.#board.changed());
    if (queued) this.#board.changed();
    else await Promise.race([begun, finished]);
    return { runId, queued, finished };
  }

  async #work(runId: string, task: Task, place: Place, job: Job, sameDesktop: boolean): Promise<RunSummary> {
    const station = await place.station;
    let summary: RunSummary | undefined;
    try {
      return (summary = await runOn(
        { ...station, begin: (start) => station.begin({ ...start, runId }) },
        { ...task, driver: { ...task.driver, approver: this.#board.reviewer() } },
        { sameDesktop, signal: job.interrupt.signal, stop: job.stop.signal },
      ));
    } finally {
      const { desktop, driver } = task;
      // A message that was refused leaves the desktop, and its unsaved work, with the run before it.
      const before = sameDesktop && job.unbegun ? task.past?.runId : undefined;
      this.#places.keep(before ?? runId, {
        station,
        profile: desktop.profile,
        secretValues: driver.secretValues,
      });
      const sound = before || (summary && summary.stop?.source !== 'environment');
      if (!sound) await this.#places.release(runId);
    }
  }
}

function withoutDesktop({ queued: _queued, ...record }: Unbegun, error: unknown, stopped: boolean): Unbegun {
  return stopped
    ? { ...record, status: 'stopped', stop: { source: 'human', reason: 'It was stopped before it began.' } }
    : { ...record, status: 'failed', stop: { source: 'environment', reason: messageOf(error) } };
}
