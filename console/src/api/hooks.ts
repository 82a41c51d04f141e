import { useEffect, useState } from 'react';
import { useSession } from './session.ts';

export const asError = (thrown: unknown): Error =>
  thrown instanceof Error ? thrown : new Error(String(thrown));

export interface Loaded<T> {
  value?: T;
  error?: Error;
  retry: () => void;
}

/** Gets `path`, and again when `version` changes. The last value stays until the next is here. */
export function useLoad<T>(path: string, version?: unknown): Loaded<T> {
  const { client } = useSession();
  const [result, setResult] = useState<Omit<Loaded<T>, 'retry'>>({});
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const left = new AbortController();
    client.get<T>(path, left.signal).then(
      (value) => setResult({ value }),
      (error) => left.signal.aborted || setResult(({ value }) => ({ value, error: asError(error) })),
    );
    return () => left.abort();
  }, [client, path, version, attempt]);
  const retry = (): void => {
    setResult({});
    setAttempt(attempt + 1);
  };
  return { ...result, retry };
}

export interface Action {
  busy: boolean;
  error: Error | undefined;
  /** Does nothing while earlier work is under way. */
  run: (work: () => Promise<unknown>) => void;
}

/** Something that the person asked for, and how it went. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<Error>();
  const run = (work: () => Promise<unknown>): void => {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    work()
      .catch((thrown) => setError(asError(thrown)))
      .finally(() => setBusy(false));
  };
  return { busy, error, run };
}
