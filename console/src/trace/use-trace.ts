import { useEffect, useReducer, useState } from 'react';
import type { RunEvent, RunSummary } from '../../../src/surfaces/http/schemas.ts';
import { runPath } from '../api/client.ts';
import { asError } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { Trace } from './trace.ts';

export interface Followed {
  trace: Trace;
  /** Absent while the run goes on. A run that crashed, or never started, has this and no last entry. */
  ending?: Pick<RunSummary, 'status' | 'stop'>;
  error?: Error;
  retry: () => void;
}

/** Follows one run. However fast its events come, the page is drawn once a frame. */
export function useTrace(runId: string): Followed {
  const { client } = useSession();
  const [trace] = useState(() => new Trace());
  const [result, setResult] = useState<Pick<Followed, 'ending' | 'error'>>({});
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const visible = useVisible();
  const over = Boolean(result.ending ?? result.error);

  useEffect(() => {
    // A browser allows six connections to a server, so a tab in the background gives this one up.
    if (!visible || over) return undefined;
    const left = new AbortController();
    let frame = 0;
    const onEvent = (event: RunEvent): void => {
      trace.add(event);
      frame ||= requestAnimationFrame(() => {
        frame = 0;
        redraw();
      });
      if (event.type === 'end') setResult({ ending: event });
    };
    const lastId = (): number | undefined => {
      // Words that were said during the break are lost, and the journal will have them whole.
      trace.draft = undefined;
      return trace.last?.seq;
    };
    client
      .follow(`${runPath(runId)}/events`, { onEvent, lastId }, left.signal)
      .then(async () => setResult({ ending: trace.end ?? (await client.get(runPath(runId), left.signal)) }))
      .catch((error) => left.signal.aborted || setResult({ error: asError(error) }));
    return () => left.abort();
  }, [client, runId, trace, visible, over]);

  return { trace, ...result, retry: () => setResult({}) };
}

function useVisible(): boolean {
  const [visible, setVisible] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setVisible(!document.hidden);
    document.addEventListener('visibilitychange', update);
    return () => document.removeEventListener('visibilitychange', update);
  }, []);
  return visible;
}
