import { Download, Square, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { counted, formatCost } from '../../../src/journal/amounts.ts';
import type { FirstEntry } from '../../../src/journal/entries.ts';
import { oneLine } from '../../../src/text.ts';
import { runPath } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { SURFACES, titleOf } from '../pages/titles.ts';
import type { Trace } from '../trace/trace.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/states.tsx';
import { Badge } from '../ui/status.tsx';
import { stopwatch, Ticking } from '../ui/time.tsx';
import { ExportDialog } from './export.tsx';
import { UndoDialog } from './undo.tsx';

interface Props {
  trace: Trace;
  start: FirstEntry;
  status: string;
  live: boolean;
}

export function RunHeader({ trace: { totals, last, end }, start, status, live }: Props): ReactNode {
  const { runId, model, time } = start;
  const [dialog, setDialog] = useState<'export' | 'undo'>();
  const ownRun = useSession().state.desktops.some((desktop) => desktop.runId === runId);
  const close = (): void => setDialog(undefined);
  return (
    <header className="run-head">
      <div>
        <h1 dir="auto" title={titleOf(start)}>
          {titleOf(start)}
        </h1>
        <ul className="run-figures" aria-label="Progress">
          <li>
            <span role="status">
              <Badge status={status}>{status === 'waiting' ? 'Needs approval' : undefined}</Badge>
            </span>
          </li>
          <li>{model ? oneLine(model) : SURFACES[start.surface]}</li>
          <li>{counted(totals.steps, 'step')}</li>
          {model && <li>{counted(totals.turns, 'turn')}</li>}
          {model && totals.costUsd !== null && <li>{formatCost(totals.costUsd)}</li>}
          <li>{live ? <Ticking since={time} /> : stopwatch(time, last?.time ?? time)}</li>
        </ul>
      </div>
      <div className="cluster">
        {live ? (
          ownRun ? (
            <StopButton runId={runId} />
          ) : (
            <span className="faint">Run by another process</span>
          )
        ) : (
          <>
            <Button icon={Undo2} disabled={end?.files.length === 0} onClick={() => setDialog('undo')}>
              Undo
            </Button>
            <Button icon={Download} onClick={() => setDialog('export')}>
              Export
            </Button>
          </>
        )}
      </div>
      {dialog === 'export' && <ExportDialog runId={runId} onClose={close} />}
      {dialog === 'undo' && <UndoDialog runId={runId} onClose={close} />}
    </header>
  );
}

export function StopButton({ runId }: { runId: string }): ReactNode {
  const { client } = useSession();
  const stopping = useAction();
  return (
    <>
      <Problem error={stopping.error} />
      <Button
        look="danger"
        icon={Square}
        busy={stopping.busy}
        onClick={() => stopping.run(() => client.post(`${runPath(runId)}/stop`))}
      >
        Stop
      </Button>
    </>
  );
}
