import { ShieldQuestion } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { counted } from '../../../src/journal/amounts.ts';
import type { RunRow } from '../../../src/surfaces/http/schemas.ts';
import { oneLine } from '../../../src/text.ts';
import { useLoad } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { DemoResult, DemoStrip } from '../pages/demo.tsx';
import { History } from '../pages/history.tsx';
import { NewTask } from '../pages/new-task.tsx';
import { RunPage } from '../run/page.tsx';
import { Spinner } from '../ui/button.tsx';
import { Loading } from '../ui/states.tsx';
import { Boundary } from './boundary.tsx';
import { runLink, useFragment } from './route.ts';
import { Sidebar } from './sidebar.tsx';

export function App(): ReactNode {
  const { info, state, connected, runsVersion } = useSession();
  const fragment = useFragment();
  const [, view = '', id] = fragment.split('/');
  // Runs of other processes announce nothing, so each change of view lists them anew.
  const recent = useLoad<RunRow[]>('/v1/runs?limit=40', runsVersion + fragment);
  const ownRun = useOwnRun();
  const demoing = view === 'demo' && state.demo?.status === 'running';
  const demoRun = state.demo?.scenes.findLast(({ runId }) => runId)?.runId;
  const runId =
    (view === 'runs' ? id : demoing ? demoRun : view === '' && !info.canStart && ownRun) || undefined;
  const elsewhere = state.approvals.filter((approval) => approval.runId !== runId);
  const waiting = connected ? state.approvals.length : 0;

  useEffect(() => {
    document.title = waiting ? `(${waiting}) Approval waiting · deskhand` : 'deskhand';
  }, [waiting]);

  function page(): ReactNode {
    if (runId)
      return <RunPage key={runId} runId={runId} next={recent.value?.find((row) => row.parent === runId)} />;
    if (view === 'history') return <History />;
    if (demoing || !info.canStart) return <Loading>Waiting for the desktop…</Loading>;
    return view === 'demo' && state.demo ? <DemoResult demo={state.demo} /> : <NewTask />;
  }

  return (
    <div className="app">
      <Sidebar view={view} runId={runId} recent={recent} />
      <main>
        <div role="status">
          {!connected && (
            <p className="banner" data-tone="bad">
              <Spinner />
              <b>Reconnecting…</b>
              <span className="cut">
                {info.canStart
                  ? 'The server is not answering.'
                  : 'The command that served this page may have ended.'}
              </span>
            </p>
          )}
          {connected && elsewhere[0] && (
            <a className="banner" data-tone="warn" href={runLink(elsewhere[0].runId)}>
              <ShieldQuestion />
              <b>{counted(elsewhere.length, 'approval')} waiting</b>
              <span className="cut">{oneLine(elsewhere[0].action)}</span>
              <b className="push">Review</b>
            </a>
          )}
        </div>
        {demoing && state.demo && <DemoStrip demo={state.demo} />}
        <Boundary key={fragment}>{page()}</Boundary>
      </main>
    </div>
  );
}

/** For the console of one command: the run that needs a person, else the one under way, else the last. */
function useOwnRun(): string | undefined {
  const { approvals, desktops } = useSession().state;
  const [shown, setShown] = useState<string>();
  const stays = desktops.find(({ runId }) => runId === shown);
  const current = (approvals[0] ?? stays ?? desktops[0])?.runId ?? shown;
  if (current !== shown) setShown(current);
  return current;
}
