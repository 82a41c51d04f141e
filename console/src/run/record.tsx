import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted, formatCost } from '../../../src/journal/amounts.ts';
import type { FirstEntry } from '../../../src/journal/entries.ts';
import type { Verification } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { runPath } from '../api/client.ts';
import { useLoad } from '../api/hooks.ts';
import { SURFACES } from '../pages/titles.ts';
import type { Trace } from '../trace/trace.ts';
import { Button } from '../ui/button.tsx';
import { Facts } from '../ui/facts.tsx';
import { Notice, Problem } from '../ui/states.tsx';
import { Badge } from '../ui/status.tsx';
import { fullTime } from '../ui/time.tsx';

const STATES = {
  sealed: 'It is sealed, and nothing was changed, added or removed.',
  running: 'The run goes on, and all that it has written is intact.',
  interrupted: 'It was never sealed, and all that it wrote is intact.',
};

const code = (text: string | null | undefined): ReactNode => text && <code>{plain(text)}</code>;

export function RunRecord({
  start,
  trace,
  live,
}: {
  start: FirstEntry;
  trace: Trace;
  live: boolean;
}): ReactNode {
  const { end, totals } = trace;
  const { usage } = totals;
  const { allow, allowSend, policy } = start.options as {
    allow?: string[];
    allowSend?: string[];
    policy?: unknown;
  };
  const tokens = {
    in: usage.input_tokens + usage.cache_creation_input_tokens,
    'from the cache': usage.cache_read_input_tokens,
    out: usage.output_tokens,
  };
  return (
    <div className="sheet stack" tabIndex={0}>
      <Verified runId={start.runId} live={live} />
      {end?.check && (
        <section className="card">
          <header>
            <h2>Check</h2>
            <Badge status={end.check.exitCode === 0 ? 'passed' : 'failed'} />
          </header>
          <div className="card-body">
            <Facts
              of={{
                Command: code(end.check.command),
                'Exit status': `${end.check.exitCode}`,
                Output: code(end.check.output),
              }}
            />
          </div>
        </section>
      )}
      <section className="card">
        <header>
          <h2>Run</h2>
        </header>
        <div className="card-body">
          <Facts
            of={{
              Id: code(start.runId),
              Task: start.task,
              'Driven by': start.model ?? SURFACES[start.surface],
              Workspace: code(start.workspace),
              Policy:
                start.policyVersion &&
                `${typeof policy === 'string' ? policy : 'default'} · ${start.policyVersion}`,
              'Allowed hosts': allow?.join(', '),
              'Sends freely to': allowSend?.join(', '),
              Screen: `${start.view.screen.width} × ${start.view.screen.height}`,
              Started: fullTime(start.time),
              Ended: end && fullTime(end.time),
              Tokens:
                start.model &&
                Object.entries(tokens)
                  .map(([kind, count]) => `${count.toLocaleString()} ${kind}`)
                  .join(' · '),
              Cost: start.model && formatCost(totals.costUsd),
            }}
          />
        </div>
      </section>
    </div>
  );
}

export function Verified({ runId, live }: { runId: string; live: boolean }): ReactNode {
  const { value, error, retry } = useLoad<Verification>(`${runPath(runId)}/verify`, live);
  return (
    <section className="card">
      <header>
        <h2>Journal</h2>
        <span className="push" />
        <Button look="quiet" icon={ShieldCheck} busy={!value && !error} onClick={retry}>
          Verify again
        </Button>
      </header>
      <div className="card-body stack" role="status">
        <Problem error={error} />
        {!value && !error && <p className="faint">Checking signatures and pictures…</p>}
        {value && !error && (
          <>
            {value.state === 'damaged' ? (
              <Notice tone="bad">
                <b>The journal is damaged.</b> {plain(value.problem?.message ?? '')}
              </Notice>
            ) : (
              <Notice tone="good">
                <b>The journal verifies.</b> {STATES[value.state]}
              </Notice>
            )}
            <Facts
              of={{
                Checked: `${counted(value.entries, 'line')}, ${counted(value.pictures, 'picture')}`,
                'Signing key': code(value.key),
                'Last hash': code(value.lastHash),
              }}
            />
          </>
        )}
      </div>
    </section>
  );
}
