import { History, MonitorPlay, SquarePen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunRow } from '../../../src/surfaces/http/schemas.ts';
import type { Loaded } from '../api/hooks.ts';
import { liveStatus, useSession } from '../api/session.ts';
import { titleOf } from '../pages/titles.ts';
import { Dot, sentence } from '../ui/status.tsx';

import { Brand } from './brand.tsx';
import { runLink } from './route.ts';
import { ThemeButton } from './theme.tsx';

type Listed = Pick<RunRow, 'runId' | 'task' | 'status'> & Partial<RunRow>;

interface Props {
  view: string;
  runId: string | undefined;
  recent: Loaded<RunRow[]>;
}

export function Sidebar({ view, runId, recent }: Props): ReactNode {
  const { info, state, connected } = useSession();
  const rows = recent.value ?? [];
  // A conversation is listed once, by its latest run.
  const continued = new Set(rows.map(({ parent }) => parent));
  const queued = state.queued.filter((run) => !rows.some((row) => row.runId === run.runId));
  const runs: Listed[] = [
    ...queued.map((run) => ({ ...run, status: 'running' as const })),
    ...rows.filter((row) => !continued.has(row.runId) || row.runId === runId),
  ];
  const group = (title: string, members: Listed[]): ReactNode =>
    members.length > 0 && (
      <section>
        <h2>{title}</h2>
        {members.map((run) => {
          const status = liveStatus(state, run.runId, run.status);
          return (
            <a
              key={run.runId}
              href={runLink(run.runId)}
              aria-current={run.runId === runId && 'page'}
              title={`${sentence(status)}: ${titleOf(run)}`}
            >
              <Dot status={status} />
              <bdi className="cut">{titleOf(run)}</bdi>
              <span className="unseen">{status}</span>
            </a>
          );
        })}
      </section>
    );

  return (
    <header className="sidebar">
      <Brand />
      <nav aria-label="Views">
        <a href="#/" aria-current={view === '' && 'page'}>
          {info.canStart ? <SquarePen /> : <MonitorPlay />}
          {info.canStart ? 'New task' : 'Live'}
        </a>
        <a href="#/history" aria-current={view === 'history' && 'page'}>
          <History />
          History
        </a>
      </nav>
      <nav className="recent" aria-label="Runs">
        {group(
          'Active',
          runs.filter(({ status }) => status === 'running'),
        )}
        {group(
          'Recent',
          runs.filter(({ status }) => status !== 'running'),
        )}
        {recent.value && runs.length === 0 && <p>Your runs will be listed here.</p>}
        {recent.error && !recent.value && <p>The runs could not be listed.</p>}
      </nav>
      <div className="sidebar-end">
        <span className="cluster">
          <Dot status={connected ? 'ok' : 'failed'} />
          {connected ? 'Connected' : 'Offline'} · {info.version}
        </span>
        <ThemeButton />
      </div>
    </header>
  );
}
