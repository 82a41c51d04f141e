import { setTimeout as sleep } from 'node:timers/promises';
import { withSignals } from '../../gate/waiting.ts';
import type { Approver } from '../../gate/ports.ts';
import { runStatus } from '../../journal/read.ts';
import { mayHaveActed, stakesOf, type Stakes } from '../../recipes/evidence.ts';
import type { Bundle } from '../../recipes/file.ts';
import { sharedFile } from '../../replay/plan.ts';
import { Replayer, type RowOutcome } from '../../replay/row.ts';
import type { Onlooker } from '../../runtime/ports.ts';
import type { Pool } from '../pool.ts';
import type { Bench } from './attempt.ts';
import { Job, LOST, POLL_MS } from './job.ts';
import { granted } from './offer.ts';
import type { ReplayOrder, RowOrder } from './rows.ts';

interface Desk {
  replay: Job;
  replayer: Replayer;
  /** The job of the row that it does now, or did last. */
  serving: { bench: Bench };
  close(): Promise<void>;
}

const isOver = (replay: Job): boolean => replay.cancelled || !replay.attended;

/** A worker's desktops for rows. Each serves one replay, and keeps its browser and logins from row to row. */
export class RowDesks {
  readonly #idle = new Set<Desk>();
  readonly #tidying: NodeJS.Timeout;

  constructor(pool: Pool) {
    this.#tidying = setInterval(() => {
      // A desktop that only waits for a row must not keep another job from its place.
      const [oldest] = pool.waiting > 0 ? this.#idle : [];
      for (const desk of this.#idle) {
        if (desk !== oldest && !isOver(desk.replay)) continue;
        this.#idle.delete(desk);
        desk.close().catch(console.error);
      }
    }, POLL_MS);
  }

  async doRow({ replay: ticket, label, values }: RowOrder, bench: Bench): Promise<RowOutcome> {
    const replay = new Job(ticket.id);
    if (isOver(replay)) throw AbortSignal.abort().reason;
    const order = replay.open(ticket.key) as ReplayOrder;
    const { recipe, desktop, timeout } = order;
    const earlier = await outcomeOfLost(bench.job.runs(), stakesOf(recipe.end, values));
    if (earlier) return earlier;

    // The next row may go to another worker, which needs the file as it was saved, or the profile.
    const alone = sharedFile(recipe) !== undefined || desktop.profile !== undefined;
    const kept = [...this.#idle].find((desk) => desk.replay.id === replay.id);
    if (kept) this.#idle.delete(kept);
    const desk = kept ?? (await startDesk(replay, order, bench, alone));
    desk.serving.bench = bench;
    const bundle: Bundle = {
      recipe,
      pictures: new Map(order.pictures.map(([name, bytes]) => [name, Buffer.from(bytes, 'base64')])),
    };
    // With the submitter gone no one would enter the row as done, so it is better left unsent.
    const orphaned = new AbortController();
    const watching = setInterval(() => replay.attended || orphaned.abort(), POLL_MS);
    let outcome: RowOutcome | undefined;
    try {
      return (outcome = await withSignals([bench.signal, orphaned.signal], (signal) =>
        desk.replayer.row(bundle, values, {
          label,
          timeout,
          signal,
          begins: (runId) => entered(bench.job, runId, signal),
        }),
      ));
    } finally {
      clearInterval(watching);
      if (!alone && outcome?.status === 'done') this.#idle.add(desk);
      else await desk.close();
    }
  }

  /** The pool closes the desktops themselves. */
  close(): void {
    clearInterval(this.#tidying);
  }
}

/** What a lost worker's runs make of the row. Undefined where it may be run again. */
async function outcomeOfLost(runs: string[], stakes: Stakes): Promise<RowOutcome | undefined> {
  const runId = runs.at(-1);
  if (!runId) return undefined;
  if (runStatus(runId) === 'done') return { status: 'done', runId };
  if (!(await mayHaveActed(runs, stakes))) return undefined;
  return { status: 'unknown', runId, reason: LOST };
}

/** Waits until the submitter has put the run in its ledger. */
async function entered(job: Job, runId: string, signal: AbortSignal): Promise<void> {
  while (!job.read(`entered-${runId}`)) await sleep(POLL_MS / 5, undefined, { signal });
}

async function startDesk(replay: Job, { desktop }: ReplayOrder, bench: Bench, alone: boolean): Promise<Desk> {
  const serving = { bench };
  const ask: Approver = (question, signal) => serving.bench.approver(question, signal);
  const onlooker: Onlooker = {
    attend: (station, run) => serving.bench.approver.onlooker?.attend(station, run),
    hear() {},
    leave() {},
  };
  const driver = { approver: Object.assign(ask, { onlooker }), signal: bench.signal };
  const leave = replay.host();
  try {
    const station = await bench.pool.start(
      granted(bench.offer, desktop),
      driver,
      alone ? undefined : replay.id,
    );
    return { replay, replayer: new Replayer(station), serving, close: () => station.close().finally(leave) };
  } catch (error) {
    leave();
    throw error;
  }
}
