/** Runs `work` with a signal that fires when the caller's does, or when the time is up. */
export async function withDeadline<T>(
  milliseconds: number,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal?.throwIfAborted();
  // On Node 20, a timeout's signal that only AbortSignal.any refers to can be collected before it fires.
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), milliseconds);
  try {
    const result = await work(signal ? AbortSignal.any([signal, deadline.signal]) : deadline.signal);
    signal?.throwIfAborted();
    return result;
  } finally {
    clearTimeout(timer);
  }
}
