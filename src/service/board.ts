import { randomUUID } from 'node:crypto';
import { EventEmitter, on } from 'node:events';
import type { DeltaEvent } from '../agent/events.ts';
import type { Approver } from '../gate/ports.ts';
import { NotFoundError } from '../journal/read.ts';
import type { Onlooker, Reviewer, Run, Workstation } from '../runtime/ports.ts';
import type { RunEvent } from '../tasks/options.ts';
import { Inbox } from './inbox.ts';
import { Viewers } from './viewers.ts';

/** A desktop of this process. */
export interface Desk {
  readonly id: string;
  readonly station: Workstation;
  readonly viewers: Viewers;
  /** The run under way, or the last one. */
  run: Run;
  running: boolean;
}

const CHANGE = 'change';
const over = (runId: string): string => `${runId} is over`;

/** What is live in this process: its desktops, their runs and the questions that wait. */
export class Board implements Onlooker {
  readonly inbox = new Inbox(() => this.changed());
  readonly #desks = new Map<Workstation, Desk>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  /** Shows each desktop that is started with it here. Default: its questions come here too. */
  reviewer(approver: Approver = this.inbox.ask): Reviewer {
    return Object.assign<Approver, { onlooker: Onlooker }>((...asked) => approver(...asked), {
      onlooker: this,
    });
  }

  attend(station: Workstation, run: Run): void {
    const desk = this.#desks.get(station) ?? {
      id: randomUUID(),
      station,
      viewers: new Viewers(() => this.changed()),
      run,
      running: true,
    };
    this.#desks.set(station, Object.assign(desk, { run, running: true }));
    run.journal.watch((entry) => {
      this.#events.emit(run.journal.runId, entry);
      if (entry.type === 'end') this.#finish(desk);
    });
    this.changed();
  }

  hear(runId: string, delta: DeltaEvent): void {
    this.#events.emit(runId, delta);
  }

  leave(station: Workstation): void {
    const desk = this.#desks.get(station);
    if (!desk) return;
    this.#desks.delete(station);
    desk.viewers.close();
    this.#finish(desk);
  }

  desks(): Desk[] {
    return [...this.#desks.values()];
  }

  desk(id: string): Desk {
    const desk = this.desks().find((each) => each.id === id);
    if (!desk) throw new NotFoundError('There is no such desktop. It may have been closed.');
    return desk;
  }

  /** The desktop on which this run is under way. */
  deskOf(runId: string): Desk | undefined {
    return this.desks().find(({ run, running }) => running && run.journal.runId === runId);
  }

  /** The run's events from this moment until it is over. Undefined unless it is under way here. */
  events(runId: string, signal: AbortSignal): AsyncIterableIterator<RunEvent[]> | undefined {
    return this.deskOf(runId) && on(this.#events, runId, { signal, close: [over(runId)] });
  }

  changed(): void {
    this.#events.emit(CHANGE);
  }

  /** Resolves once `holds` does, which is tried now and after each change. */
  async until(holds: () => boolean, signal?: AbortSignal): Promise<void> {
    if (holds()) return;
    for await (const _ of on(this.#events, CHANGE, { signal })) if (holds()) return;
  }

  #finish(desk: Desk): void {
    desk.running = false;
    desk.viewers.release();
    this.#events.emit(over(desk.run.journal.runId));
    this.changed();
  }
}
