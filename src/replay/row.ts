import { EnvironmentError } from '../errors.ts';
import { readEntries } from '../journal/read.ts';
import { awaitEnd, noteWords, type Trail } from '../recipes/end.ts';
import { stretchesOf } from '../recipes/entering.ts';
import { isHandedIn, LOGIN, mayHaveActed, sendsIn, stakesOf } from '../recipes/evidence.ts';
import type { Bundle } from '../recipes/file.ts';
import type { RowResult } from '../recipes/ledger.ts';
import { isReady, play } from '../recipes/play.ts';
import { readBack } from '../recipes/reading.ts';
import type { Step } from '../recipes/schema.ts';
import { Mismatch, Refusal, Stage } from '../recipes/stage.ts';
import type { Values } from '../recipes/template.ts';
import { endingOf } from '../runtime/ending.ts';
import type { Run, Workstation } from '../runtime/ports.ts';
import { StartingScreen } from './start.ts';
import { stopRun, type Position, type Stopped } from './stopping.ts';

const DEFAULT_TIMEOUT = 10;

/** `stop` says why it is not done. */
export interface RowOutcome extends RowResult, Partial<Stopped> {
  /** The fault lies in this row's data, so the next row may well succeed. */
  rejected?: boolean;
}

/** Has a model do a broken step. It calls `begins` with each run before that acts, and gives the steps that are left. */
export type Mend = (broken: {
  station: Workstation;
  steps: readonly Step[];
  values: Values;
  why: string;
  parent: string;
  begins: (runId: string) => Promise<void>;
  signal: AbortSignal;
}) => Promise<Step[] | undefined>;

export interface RowControls {
  /** Awaited with each run's id before that run acts. A row has one run, unless it is healed. */
  begins?: (runId: string) => Promise<void>;
  /** Seconds to wait for a target or for the end. */
  timeout?: number;
  /** Names the row in its run. */
  label?: string;
  mend?: Mend;
  signal?: AbortSignal;
}

/** Replays rows, one after another, on a desktop that was started with nothing to open. */
export class Replayer {
  readonly #station: Workstation;
  readonly #start: StartingScreen;

  constructor(station: Workstation) {
    this.#station = station;
    this.#start = new StartingScreen(station);
  }

  /** Whatever goes wrong, the outcome says whether the row may be run again. It throws only for a fault in deskhand. */
  async row(bundle: Bundle, values: Values, controls: RowControls = {}): Promise<RowOutcome> {
    const outcome = await new RowPlay(this.#station, bundle, values, controls).through(this.#start);
    if (outcome.status === 'done') this.#start.rowDone();
    return outcome;
  }
}

class RowPlay {
  readonly #station: Workstation;
  readonly #bundle: Bundle;
  readonly #values: Values;
  readonly #controls: RowControls;
  readonly #signal: AbortSignal;
  readonly #trail: Trail = { runs: [], entries: [], words: new Set() };
  #run: Run | undefined;
  #at: Position = { name: 'At the start' };

  constructor(station: Workstation, bundle: Bundle, values: Values, controls: RowControls) {
    this.#station = station;
    this.#bundle = bundle;
    this.#values = values;
    this.#controls = controls;
    this.#signal = controls.signal ?? new AbortController().signal;
  }

  async through(start: StartingScreen): Promise<RowOutcome> {
    const { open, end } = this.#bundle.recipe;
    try {
      const arrive = await start.prepare(open, this.#values, this.#signal);
      const stage = await this.#begin();
      await arrive(stage);
      await this.#logIn(stage);
      const last = await this.#steps(stage);
      this.#at = { name: 'At the end' };
      await awaitEnd(last, end, this.#values, this.#trail);
      await this.#leave()?.end(endingOf(undefined));
      return { status: 'done', runId: this.#trail.runs.at(-1) };
    } catch (error) {
      return this.#fail(error);
    }
  }

  async #begin(): Promise<Stage> {
    const { recipe, pictures } = this.#bundle;
    const { label, timeout = DEFAULT_TIMEOUT } = this.#controls;
    const { lookout, description } = this.#station;
    const run = (this.#run = await this.#station.begin({
      surface: 'replay',
      task: label,
      parent: this.#trail.runs.at(-1),
      options: { recipe: { id: recipe.id, version: recipe.version } },
    }));
    this.#trail.entries.push(run.journal.start);
    run.journal.watch((entry) => this.#trail.entries.push(entry));
    await this.#enter(run.journal.runId);
    return new Stage({
      gate: run.gate,
      lookout,
      view: description.view,
      pictures,
      timeoutMs: timeout * 1000,
      signal: this.#signal,
    });
  }

  async #enter(runId: string): Promise<void> {
    this.#trail.runs.push(runId);
    await this.#controls.begins?.(runId);
  }

  /** Hands over the run under way, to be ended. */
  #leave(): Run | undefined {
    const run = this.#run;
    this.#run = undefined;
    return run;
  }

  #play(stage: Stage, step: Step, name: string): Promise<void> {
    this.#at = { name: `${name} (${step.do})`, step };
    return play(stage, step, { params: this.#bundle.recipe.params, values: this.#values });
  }

  /** A login lasts from row to row, so it is played only where its first step finds its target. */
  async #logIn(stage: Stage): Promise<void> {
    const { login = [], steps } = this.#bundle.recipe;
    const [[first], [next]] = [login, steps];
    if (!first || !next) return;
    const needed = await stage.until(async () => {
      if ('found' in (await isReady(stage, first, this.#values))) return { found: true };
      const ready = await isReady(stage, next, this.#values);
      return 'found' in ready ? { found: false } : ready;
    });
    if (!needed) return;
    this.#run?.journal.append({ type: 'note', topic: LOGIN.begins, text: 'Logging in.' });
    for (const [index, step] of login.entries()) await this.#play(stage, step, `Login step ${index + 1}`);
    await stage.until(() => isReady(stage, next, this.#values));
    await this.#run?.journal.commit({ type: 'note', topic: LOGIN.ends, text: 'Logged in.' });
  }

  /** Returns the stage that the last step was played on. */
  async #steps(first: Stage): Promise<Stage> {
    const { mend } = this.#controls;
    const { steps: all, end } = this.#bundle.recipe;
    let stage = first;
    let steps: readonly Step[] = all;
    for (let step = steps[0]; step; step = steps[0]) {
      try {
        await noteWords(stage, steps, end, this.#trail);
        await this.#play(stage, step, `Step ${all.length - steps.length + 1}`);
        steps = steps.slice(1);
      } catch (error) {
        if (!mend || !(error instanceof Mismatch)) throw error;
        steps = await this.#mended(mend, steps, await this.#stop(error));
        stage = await this.#begin();
        // The model's word that it typed the value is not enough.
        if (step.do === 'type' && step.in?.page && step.readBack !== false && steps.length > 0)
          for (const template of stretchesOf(step)) await readBack(stage, { template, values: this.#values });
      }
    }
    return stage;
  }

  /** Returns the steps that are left once the model has done the first. */
  async #mended(mend: Mend, steps: readonly Step[], stopped: Stopped): Promise<Step[]> {
    const { runs, entries } = this.#trail;
    const before = runs.length;
    const left = await mend({
      station: this.#station,
      steps,
      values: this.#values,
      why: stopped.stop.reason,
      parent: runs.at(-1) ?? '',
      begins: (runId) => this.#enter(runId),
      signal: this.#signal,
    });
    entries.push(...runs.slice(before).flatMap((run) => readEntries(run)));
    if (!left) throw new Unmended(stopped);
    // A model that went on to hand the row in has left nothing to do, and doing it would send twice.
    return isHandedIn(this.#bundle.recipe.end, entries) ? [] : left;
  }

  #stop(error: unknown): Promise<Stopped> {
    return stopRun(this.#leave(), error, {
      at: this.#at,
      pictures: this.#bundle.pictures,
      signal: this.#signal,
    });
  }

  async #fail(error: unknown): Promise<RowOutcome> {
    const { stop, ...pictures } = error instanceof Unmended ? error.stopped : await this.#stop(error);
    const foreseen = [Mismatch, Refusal, Unmended, EnvironmentError].some((kind) => error instanceof kind);
    if (!foreseen && !this.#signal.aborted) throw error;
    const { runs, entries } = this.#trail;
    const stakes = stakesOf(this.#bundle.recipe.end, this.#values);
    const status = (await mayHaveActed(runs, stakes)) ? 'unknown' : 'failed';
    const rejected = stop.source === 'invalid_input' || sendsIn(entries, stakes) === 'rejected';
    return { status, runId: runs.at(-1), reason: stop.reason, stop, rejected, ...pictures };
  }
}

/** The model could not mend a step, whose run has already ended. */
class Unmended extends Error {
  readonly stopped: Stopped;

  constructor(stopped: Stopped) {
    super(stopped.stop.reason);
    this.stopped = stopped;
  }
}
