import { setMaxListeners } from 'node:events';
import { EnvironmentError } from '../errors.ts';
import { withSignals } from '../gate/waiting.ts';
import { startWorkstation, type Company } from '../runtime.ts';
import type { DesktopOptions, Driver } from '../runtime/options.ts';
import type { Workstation } from '../runtime/ports.ts';
import { Admission, type Capacity } from './admission.ts';
import { Spares } from './spares.ts';

export interface PoolOptions extends Capacity {
  /** How many screens are kept started ahead. Default: 1. */
  warm?: number;
}

/** Many desktops on one machine. Each is new, and ends with its task. */
export interface Pool extends AsyncDisposable {
  /** Waits its turn, then starts a desktop. Closing that frees the place. `driver.signal` ends the wait. */
  start(this: void, options: DesktopOptions, driver?: Driver, team?: Company['team']): Promise<Workstation>;
  readonly most: number;
  readonly waiting: number;
  readonly running: number;
  /** Resolves once the screens that are being started ahead are up. */
  warmed(): Promise<void>;
  /** Refuses those that wait, and closes every desktop. */
  close(): Promise<void>;
}

export function createPool({ warm = 1, ...capacity }: PoolOptions = {}): Pool {
  const admission = new Admission(capacity);
  const spares = new Spares(warm);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const stations = new Set<Promise<Workstation>>();

  async function start(options: DesktopOptions, driver: Driver = {}, team?: string): Promise<Workstation> {
    const leave = await withSignals([closing.signal, driver.signal], (signal) => admission.enter(signal));
    const starting = startWorkstation(options, driver, { team, screenOf: (size) => spares.take(size) });
    const free = (): void => {
      stations.delete(starting);
      leave();
    };
    stations.add(starting);
    try {
      const station = await starting;
      const close = (): Promise<void> => station.close().finally(free);
      if (!closing.signal.aborted) return { ...station, close, [Symbol.asyncDispose]: close };
      await station.close();
      throw closing.signal.reason;
    } catch (error) {
      free();
      throw error;
    }
  }

  async function close(): Promise<void> {
    closing.abort(new EnvironmentError('deskhand is shutting down, so no desktop can start.'));
    await Promise.allSettled([
      spares.close(),
      ...[...stations].map(async (station) => (await station).close()),
    ]);
  }

  return {
    start,
    most: admission.most,
    get waiting() {
      return admission.waiting;
    },
    get running() {
      return admission.running;
    },
    warmed: () => spares.ready(),
    close,
    [Symbol.asyncDispose]: close,
  };
}
