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
