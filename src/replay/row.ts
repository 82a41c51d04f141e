import { join } from 'node:path';
import sharp from 'sharp';
import type { Stop } from '../actions/action.ts';
import { EnvironmentError, messageOf } from '../errors.ts';
import type { Ending } from '../journal/entries.ts';
import { readEntries } from '../journal/read.ts';
import { awaitEnd, type Trail } from '../recipes/end.ts';
import { LOGIN, mayHaveActed, sendsIn, stakesOf, standingOf } from '../recipes/evidence.ts';
import type { Bundle } from '../recipes/file.ts';
import type { RowResult } from '../recipes/ledger.ts';
import { isReady, play } from '../recipes/play.ts';
import type { Step } from '../recipes/schema.ts';
import { Mismatch, Refusal, Stage } from '../recipes/stage.ts';
import type { Values } from '../recipes/template.ts';
import type { Run, Workstation } from '../runtime/ports.ts';
import { StartingScreen } from './start.ts';

const DEFAULT_TIMEOUT = 10;

export interface RowOutcome extends RowResult {
  /** Why it is not done. */
  stop?: Stop;
  /** The fault lies in this row's data, so the next row may well succeed. */
  rejected?: boolean;
  /** The paths of the picture that the recipe holds for the broken step, and of the screen as it was. */
  expected?: string;
  actual?: string;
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
  readonly #trail: Trail = { runs: [], entries: [] };
  #run: Run | undefined;
  /** The step that is being played, and what a person would call it. */
  #at: { name: string; step?: Step } = { name: 'At the start' };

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
      await this.#end({ status: 'done', stop: null });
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

  async #end(ending: Omit<Ending, 'text'>): Promise<void> {
    const run = this.#run;
    this.#run = undefined;
    await run?.end({ ...ending, text: '' });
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
        await this.#play(stage, step, `Step ${all.length - steps.length + 1}`);
        steps = steps.slice(1);
      } catch (error) {
        if (!mend || !(error instanceof Mismatch)) throw error;
        const { stop, ...pictures } = await this.#stop(error);
        const { runs, entries } = this.#trail;
        const before = runs.length;
        const begins = (runId: string): Promise<void> => this.#enter(runId);
        const left = await mend({
          station: this.#station,
          steps,
          values: this.#values,
          why: stop.reason,
          parent: runs.at(-1) ?? '',
          begins,
          signal: this.#signal,
        });
        if (!left) throw new Unmended({ stop, ...pictures });
        entries.push(...runs.slice(before).flatMap((run) => readEntries(run)));
        // A model that went on to hand the row in has left nothing to do, and doing it would send twice.
        const handedIn = end.sent?.some((pattern) => standingOf(pattern, entries).state !== 'unsent');
        steps = handedIn ? [] : left;
        stage = await this.#begin();
      }
    }
    return stage;
  }

  /** Ends the run under way with the reason, and with the pictures that show it. */
  async #stop(error: unknown): Promise<Stopped> {
    if (error instanceof Unmended) return error.stopped;
    const run = this.#run;
    const interrupted = this.#signal.aborted;
    const { source, reason }: Stop = interrupted
      ? { source: 'human', reason: 'Interrupted.' }
      : error instanceof Refusal
        ? error.stop
        : { source: 'environment', reason: messageOf(error) };
    const told = `${this.#at.name}: ${reason}`;
    const stop = { source, reason: run?.gate.redact(told) ?? told };
    // The desktop or the disk may be what failed, and the row's outcome must still be told.
    const pictures = run && !interrupted ? await this.#pictures(run).catch(() => ({})) : {};
    const status = interrupted
      ? 'interrupted'
      : source === 'policy' || source === 'human'
        ? 'stopped'
        : 'failed';
    await this.#end({ status, stop }).catch(() => {});
    return { stop, ...pictures };
  }

  async #pictures({ journal, gate }: Run): Promise<Pick<RowOutcome, 'expected' | 'actual'>> {
    const { step } = this.#at;
    const name = step?.picture ?? (step && 'target' in step ? step.target?.patch : undefined);
    const stored = name === undefined ? undefined : this.#bundle.pictures.get(name);
    let expected: string | undefined;
    if (stored) {
      const { data: bytes, info } = await sharp(stored).png().toBuffer({ resolveWithObject: true });
      expected = journal.store({ bytes, mediaType: 'image/png', width: info.width, height: info.height });
      journal.append({
        type: 'note',
        topic: 'expected',
        text: 'What the recipe expected.',
        screenshot: expected,
      });
    }
    const { look } = await gate.look(this.#signal);
    return {
      expected: expected && join(journal.folder, expected),
      actual: look && join(journal.folder, journal.store(look.picture)),
    };
  }

  async #fail(error: unknown): Promise<RowOutcome> {
    const { stop, ...pictures } = await this.#stop(error);
    const foreseen = [Mismatch, Refusal, Unmended, EnvironmentError].some((kind) => error instanceof kind);
    if (!foreseen && !this.#signal.aborted) throw error;
    const { runs, entries } = this.#trail;
    const stakes = stakesOf(this.#bundle.recipe.end, this.#values);
    const status = (await mayHaveActed(runs, stakes)) ? 'unknown' : 'failed';
    const rejected = stop.source === 'invalid_input' || sendsIn(entries, stakes) === 'rejected';
    return { status, runId: runs.at(-1), reason: stop.reason, stop, rejected, ...pictures };
  }
}

type Stopped = Pick<RowOutcome, 'expected' | 'actual'> & { stop: Stop };

/** The model could not mend a step, whose run has already ended. */
class Unmended extends Error {
  readonly stopped: Stopped;

  constructor(stopped: Stopped) {
    super(stopped.stop.reason);
    this.stopped = stopped;
  }
}
