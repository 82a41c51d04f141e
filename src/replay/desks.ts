import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { createPool, type Pool } from '../fleet/pool.ts';
import type { Row } from '../recipes/rows.ts';
import type { Driver } from '../runtime/options.ts';
import type { Workstation } from '../runtime/ports.ts';
import type { Healer } from './heal.ts';
import type { ReplayPlan } from './plan.ts';
import { Replayer, type RowOutcome } from './row.ts';

/** Where rows are done: on this machine's desktops, or on a fleet's. */
export interface RowRunner {
  /** Called for as many rows at once as the plan allows. `begins` must be awaited before each run acts. */
  run(row: Row, begins: (runId: string) => Promise<void>): Promise<RowOutcome>;
  /** The folder that the rows worked in. */
  readonly workspace?: string;
  close(): Promise<void>;
}

/** Names a row in its run. */
export function labelOf({ file, options }: ReplayPlan, { line }: Row): string {
  return basename(file) + (options.data ? `, line ${line} of ${basename(options.data)}` : '');
}

interface Desk {
  station: Workstation;
  replayer: Replayer;
}

/** Desktops on this machine. Each starts when a row needs it, and keeps its logins for the rows after. */
export class Desks implements RowRunner {
  workspace: string | undefined;
  readonly #plan: ReplayPlan;
  readonly #driver: Driver;
  readonly #healer: Healer | undefined;
  readonly #pool: Pool;
  readonly #team = randomUUID();
  readonly #idle: Desk[] = [];
  #first: Promise<Workstation> | undefined;

  constructor(plan: ReplayPlan, driver: Driver, healer?: Healer) {
    this.#plan = plan;
    this.#driver = { ...driver, ...healer?.driver };
    this.#healer = healer;
    this.#pool = createPool({ most: plan.options.parallel ?? 1, warm: 0 });
  }

  async run(row: Row, begins: (runId: string) => Promise<void>): Promise<RowOutcome> {
    const { bundle, options } = this.#plan;
    const { station, replayer } = this.#idle.pop() ?? (await this.#start());
    const healing = this.#healer?.forRow();
    const outcome = await replayer.row(healing?.bundle ?? bundle, row.values, {
      begins,
      timeout: options.timeout,
      label: labelOf(this.#plan, row),
      mend: healing?.mend,
      signal: this.#driver.signal,
    });
    if (outcome.status === 'done') healing?.propose();
    // A row that could not even be pictured has lost its desktop, or has been stopped on it.
    if (outcome.status === 'done' || outcome.actual) this.#idle.push({ station, replayer });
    else await station.close();
    return outcome;
  }

  close(): Promise<void> {
    return this.#pool.close();
  }

  /** The first desktop makes the workspace where none was given, and the others share it. */
  async #start(): Promise<Desk> {
    const start = (workspace: string | undefined): Promise<Workstation> =>
      this.#pool.start({ ...this.#plan.desktop, workspace }, this.#driver, this.#team);
    const station = await (this.#first
      ? start((await this.#first).workspace)
      : (this.#first = start(this.#plan.desktop.workspace)));
    this.workspace = station.workspace;
    return { station, replayer: new Replayer(station) };
  }
}
