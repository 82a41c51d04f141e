/** `FUZZ_TIMES=50` makes a property test try fifty times as many cases. */
export const runs = (count) => ({ numRuns: count * Number(process.env.FUZZ_TIMES ?? 1) });

/** Resolves if `work` gives a result or an error that was written for a person, and rejects with any other. */
export async function resultOrClearError(work) {
  try {
    await work();
  } catch (error) {
    if (error.name !== 'UsageError' && error.name !== 'EnvironmentError') throw error;
  }
}
