import type { Criterion } from '../demo/criteria.ts';
import { messageOf } from '../errors.ts';
import type { Board } from './board.ts';
import { STOPPED } from './driven.ts';
import type { Jobs } from './jobs.ts';
import type { Places } from './places.ts';
import { Refusal } from './refusal.ts';

export interface DemoState {
  status: 'running' | 'passed' | 'failed' | 'stopped';
  scenes: { title: string; runId: string | null }[];
  criteria: Criterion[];
  error: string | null;
}

/** The demo, played on the server's desktops, so that it can be watched and a person answers its questions. */
export class Demonstration {
  state: DemoState | null = null;
  readonly #board: Board;
  readonly #jobs: Jobs;
  readonly #places: Places;

  constructor(board: Board, jobs: Jobs, places: Places) {
    this.#board = board;
    this.#jobs = jobs;
    this.#places = places;
  }

  start(): DemoState {
    if (this.state?.status === 'running') throw new Refusal('conflict', 'The demo is already running.');
    const state: DemoState = (this.state = { status: 'running', scenes: [], criteria: [], error: null });
    void this.#play(state).finally(() => this.#board.changed());
    this.#board.changed();
    return state;
  }

  async #play(state: DemoState): Promise<void> {
    const stop = new AbortController();
    try {
      const { runDemo } = await import('../demo/demo.ts');
      const { passed, criteria } = await runDemo({
        stop: stop.signal,
        onScene: ({ title }) => state.scenes.push({ title, runId: null }),
        runTask: async (options, given) => {
          const { runId, finished } = await this.#jobs.start(options, {
            clientOptions: given?.clientOptions,
          });
          Object.assign(state.scenes.at(-1) ?? {}, { runId });
          this.#board.changed();
          const summary = await finished;
          // The scripted model is gone after its scene, so no follow-up can use the desktop.
          await this.#places.release(runId);
          if (summary.status === 'interrupted' || summary.stop?.reason === STOPPED.reason) stop.abort();
          return summary;
        },
      });
      Object.assign(state, { status: passed ? 'passed' : 'failed', criteria });
    } catch (error) {
      const stopped = error === STOPPED.reason || (error instanceof Error && error.name === 'AbortError');
      Object.assign(state, stopped ? { status: 'stopped' } : { status: 'failed', error: messageOf(error) });
    }
  }
}
