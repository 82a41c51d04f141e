import { ArrowUpLeft, CircleAlert, SearchX } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import type { RunRow } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { ApiError } from '../api/client.ts';
import { liveStatus, useSession } from '../api/session.ts';
import { titleOf } from '../pages/titles.ts';
import { runLink } from '../shell/route.ts';
import type { Trace } from '../trace/trace.ts';
import { useTrace } from '../trace/use-trace.ts';
import { Spinner } from '../ui/button.tsx';
import { Empty, Failed, Loading, Notice } from '../ui/states.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { ApprovalCard } from './approval.tsx';
import { Files } from './files.tsx';
import { FollowUp } from './follow-up.tsx';
import { RunHeader, StopButton } from './header.tsx';
import { RunRecord, Verified } from './record.tsx';
import { Screen } from './screen.tsx';
import { Timeline } from './timeline.tsx';

/** `next` is the run that goes on from this one. */
export function RunPage({ runId, next }: { runId: string; next: RunRow | undefined }): ReactNode {
  const { state, runsChanged } = useSession();
  const { trace, ending, error, retry } = useTrace(runId);
  const [chosenTab, setTab] = useState<string>();
  const [selected, setSelected] = useState<number>();
  const select = useCallback((index: number | undefined) => {
    setSelected(index);
    setTab('Screen');
  }, []);
  const { start, end } = trace;
  // An undo has no screen.
  const tab = chosenTab ?? (start?.surface === 'undo' ? 'Files' : 'Screen');
  const live = !ending;
  const status = liveStatus(state, runId, ending?.status ?? 'running');
  const approvals = state.approvals.filter((approval) => approval.runId === runId);

  // The end of another process's run shows nowhere in the server's state.
  useEffect(() => {
    if (!live) runsChanged();
  }, [live, runsChanged]);

  if (error instanceof ApiError && error.status === 404)
    return (
      <Empty icon={SearchX} title="There is no such run">
        It may have been pruned, or belong to another server.
      </Empty>
    );
  if (error)
    return (
      <div className="sheet stack">
        <Failed title="The run could not be read" error={error} retry={retry} />
        <Verified runId={runId} live={false} />
      </div>
    );
  if (!start && ending)
    return (
      <Empty icon={CircleAlert} title="The run did not start">
        {plain(ending.stop?.reason ?? '')}
      </Empty>
    );
  if (!start) {
    const queued = state.queued.find((run) => run.runId === runId);
    if (!queued) return <Loading>Opening the run…</Loading>;
    return (
      <div className="empty" role="status">
        <Spinner />
        <h2>Waiting for a desktop</h2>
        <p>{titleOf(queued)}</p>
        <div className="cluster">
          <StopButton runId={runId} />
        </div>
      </div>
    );
  }

  const earlier = start.parent ?? start.undoes;
  return (
    <div className="run">
      <RunHeader trace={trace} start={start} status={status} live={live} />
      <Tabs
        names={['Screen', 'Files', 'Record']}
        counts={{ Files: end?.files.length }}
        current={tab}
        onChange={setTab}
      >
        {/* It stays in the page, since to drop the connection would hand the desktop back. */}
        <div className="screen" hidden={tab !== 'Screen'}>
          <Screen trace={trace} start={start} live={live} selected={selected} onSelect={select} />
        </div>
        {tab === 'Files' && <Files runId={runId} live={live} />}
        {tab === 'Record' && <RunRecord start={start} trace={trace} live={live} />}
      </Tabs>
      <section className="thread" aria-label="Conversation">
        <header>
          <h2>Timeline</h2>
          {earlier && (
            <a className="cluster push" href={runLink(earlier)}>
              <ArrowUpLeft />
              {start.parent ? 'Earlier in this conversation' : 'The run that was undone'}
            </a>
          )}
        </header>
        <Timeline trace={trace} live={live} selected={selected} onSelect={select}>
          {status === 'running' && <Activity trace={trace} />}
          {ending && !end && (
            <div className="ending">
              <Notice tone="warn">
                <b>Interrupted</b>
                <p>The process ended before it could close the journal.</p>
              </Notice>
            </div>
          )}
        </Timeline>
        {!live && <FollowUp start={start} next={next} />}
      </section>
      {approvals[0] && <ApprovalCard key={approvals[0].id} approval={approvals[0]} />}
    </div>
  );
}

function Activity({ trace: { start, last } }: { trace: Trace }): ReactNode {
  const idle = last?.type !== 'intent' && start?.surface !== 'run';
  return (
    <p className="activity">
      <Spinner />
      {idle ? 'Waiting for the next action…' : 'Working…'}
    </p>
  );
}
