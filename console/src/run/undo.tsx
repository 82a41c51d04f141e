import { type ReactNode, useEffect, useState } from 'react';
import { counted } from '../../../src/journal/amounts.ts';
import type { Undone, UndoRequest } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { runPath } from '../api/client.ts';
import { asError, useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { go, runLink } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Loading, Notice, Problem } from '../ui/states.tsx';
import { Badge } from '../ui/status.tsx';

const EFFECTS = { added: 'Bring back', changed: 'Restore', deleted: 'Remove' };
const MOST_LISTED = 200;

/** Shows what an undo would do, and does it once the person agrees. */
export function UndoDialog({ runId, onClose }: { runId: string; onClose: () => void }): ReactNode {
  const { client } = useSession();
  const path = `${runPath(runId)}/undo`;
  const [plan, setPlan] = useState<Undone>();
  const [error, setError] = useState<Error>();
  const undoing = useAction();

  useEffect(() => {
    client.post<Undone>(path, { dryRun: true }).then(setPlan, (thrown) => setError(asError(thrown)));
  }, [client, path]);

  const undo = (conflicts: UndoRequest['conflicts']) => (): void =>
    undoing.run(async () => {
      const result = await client.post<Undone>(path, { conflicts });
      // A file was changed while the plan was being read: the person sees the new one.
      if (!result.runId) return setPlan(result);

      go(runLink(result.runId));
    });

  const { files = [], conflicts = [] } = plan ?? {};
  return (
    <Dialog title="Undo this run’s changes" onClose={onClose}>
      <div className="stack">
        {!plan && !error && <Loading>Comparing the workspace…</Loading>}
        {plan?.status === 'unchanged' && <Notice tone="plain">There is nothing to take back.</Notice>}
        {plan && plan.status !== 'unchanged' && (
          <>
            <p>Files go back to how the run found them. Whatever it sent to a website stays sent.</p>
            {conflicts.length > 0 && (
              <Notice tone="warn">
                <b>{counted(conflicts.length, 'file')} changed since the run.</b> The undo is a run of its
                own, so what it overwrites can be brought back.
              </Notice>
            )}
            <ul className="card list plan" tabIndex={0} aria-label="Files">
              {conflicts.slice(0, MOST_LISTED).map((conflict) => (
                <li key={conflict.path} className="cluster" title={plain(conflict.reason)}>
                  <code>{plain(conflict.path)}</code>
                  <span className="push" />
                  <Badge status="unknown">Changed since</Badge>
                </li>
              ))}
              {files.slice(0, MOST_LISTED).map((file) => (
                <li key={file.path} className="cluster">
                  <code>{plain(file.path)}</code>
                  <span className="push" />
                  <Badge status={file.change}>{EFFECTS[file.change]}</Badge>
                </li>
              ))}
              {Math.max(files.length, conflicts.length) > MOST_LISTED && (
                <li className="faint">{counted(files.length + conflicts.length, 'file')} in all</li>
              )}
            </ul>
          </>
        )}
        <Problem error={error ?? undoing.error} />
        <footer>
          <Button onClick={onClose}>Cancel</Button>
          {conflicts.length > 0 && (
            <Button look="danger" disabled={undoing.busy} onClick={undo('overwrite')}>
              Overwrite and undo
            </Button>
          )}
          {files.length > 0 && (
            <Button
              look="primary"
              busy={undoing.busy}
              onClick={undo(conflicts.length > 0 ? 'skip' : 'refuse')}
            >
              {conflicts.length > 0 ? 'Undo the rest' : `Undo ${counted(files.length, 'change')}`}
            </Button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}
