import { readdirSync, readFileSync } from 'node:fs';

/** By nearest rank. `samples` may be one number. */
export function percentile(samples, rank) {
  const sorted = [samples].flat().toSorted((a, b) => a - b);
  return sorted[Math.ceil((rank / 100) * sorted.length) - 1];
}

export const median = (samples) => percentile(samples, 50);

/** The milliseconds that `work` takes. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** A process's share of memory (PSS). One that has just ended has none. */
export function megabytes(pid) {
  try {
    return (/^Pss: +(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'latin1'))[1] * 1024) / 1e6;
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return 0;
    throw error;
  }
}

/** The processor time of a process's living threads. */
export const nanoseconds = (pid) =>
  sum(
    readdirSync(`/proc/${pid}/task`).map((thread) =>
      parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'latin1')),
    ),
  );

/** With three significant digits, or as a whole number. */
export const number = (value) =>
  (Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en');
