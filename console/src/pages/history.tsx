import { Inbox, SearchX } from 'lucide-react';
import { type ReactNode, useDeferredValue, useState } from 'react';
import { formatCost } from '../../../src/journal/amounts.ts';
import type { RunRow } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { useLoad } from '../api/hooks.ts';
import { liveStatus, useSession } from '../api/session.ts';
import { runLink } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Empty, Failed, Loading } from '../ui/states.tsx';
import { Badge, sentence } from '../ui/status.tsx';
import { stopwatch, When } from '../ui/time.tsx';
import { SURFACES, titleOf } from './titles.ts';

const PAGE = 50;
const STATUSES: RunRow['status'][] = ['running', 'done', 'failed', 'stopped', 'interrupted', 'damaged'];

export function History(): ReactNode {
  const { info, runsVersion } = useSession();
  const [filter, setFilter] = useState({ search: '', status: '' });
  /** For each page after the first, the last run of the page before. */
  const [pages, setPages] = useState<string[]>([]);
  // One row more than a page tells whether there is another.
  const asked = Object.entries({ ...filter, before: pages.at(-1) ?? '', limit: `${PAGE + 1}` });
  const query = useDeferredValue(`${new URLSearchParams(asked.filter(([, value]) => value))}`);
  const { value: rows, error, retry } = useLoad<RunRow[]>(`/v1/runs?${query}`, runsVersion);
  const older = rows?.[PAGE] && rows[PAGE - 1]?.runId;

  function narrow(change: Partial<typeof filter>): void {
    setFilter({ ...filter, ...change });
    setPages([]);
  }

  function content(): ReactNode {
    if (error) return <Failed title="The runs could not be listed" error={error} retry={retry} />;
    if (!rows) return <Loading>Listing runs…</Loading>;
    if (rows.length > 0) return <Runs rows={rows.slice(0, PAGE)} />;
    if (filter.search || filter.status)
      return (
        <Empty icon={SearchX} title="No run matches">
          Try other words, or another status.
        </Empty>
      );
    return (
      <Empty
        icon={Inbox}
        title="No runs yet"
        action={
          info.canStart && (
            <a className="button" href="#/">
              Start a task
            </a>
          )
        }
      >
        Every run is kept here with its pictures, its decisions and its changes to files.
      </Empty>
    );
  }

  return (
    <div className="page">
      <div className="column stack">
        <header className="page-head history-head">
          <h1>History</h1>
          <input
            className="input"
            type="search"
            aria-label="Search tasks"
            placeholder="Search tasks"
            onChange={(event) => narrow({ search: event.target.value })}
          />
          <select
            className="input"
            aria-label="Status"
            onChange={(event) => narrow({ status: event.target.value })}
          >
            <option value="">Any status</option>
            {STATUSES.map((status) => (
              <option key={status} value={status}>
                {sentence(status)}
              </option>
            ))}
          </select>
        </header>
        <div className="card">{content()}</div>
        {(older || pages.length > 0) && (
          <nav className="cluster push" aria-label="Pages">
            <Button disabled={pages.length === 0} onClick={() => setPages(pages.slice(0, -1))}>
              Newer
            </Button>
            <Button disabled={!older} onClick={() => older && setPages([...new Set([...pages, older])])}>
              Older
            </Button>
          </nav>
        )}
      </div>
    </div>
  );
}

function Runs({ rows }: { rows: RunRow[] }): ReactNode {
  const { state } = useSession();
  return (
    <table className="runs">
      <thead>
        <tr>
          <th>Task</th>
          <th>Status</th>
          {['Steps', 'Files', 'Cost', 'Time'].map((name) => (
            <th key={name} className="figure">
              {name}
            </th>
          ))}
          <th>Started</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.runId}>
            <td>
              <a className="cut" href={runLink(row.runId)}>
                <bdi>{titleOf(row)}</bdi>
              </a>
              <small className="cut">
                {[
                  row.parent ? 'Follow-up' : row.surface && SURFACES[row.surface],
                  plain(row.workspace ?? row.runId),
                ]
                  .filter(Boolean)
                  .join(' · ')}
              </small>
            </td>
            <td>
              <Badge status={liveStatus(state, row.runId, row.status)} />
            </td>
            <td className="figure">{row.steps ?? '–'}</td>
            <td className="figure">{row.changedFiles ?? '–'}</td>
            <td className="figure">{row.costUsd ? formatCost(row.costUsd) : '–'}</td>
            <td className="figure">
              {row.startedAt && row.endedAt ? stopwatch(row.startedAt, row.endedAt) : '–'}
            </td>
            <td>{row.startedAt && <When time={row.startedAt} />}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
