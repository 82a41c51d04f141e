import { ChevronRight, CircleCheck, CircleX, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Demo } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { go, runLink } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Notice, Problem } from '../ui/states.tsx';

export function DemoOffer(): ReactNode {
  const { client, info, state } = useSession();
  const starting = useAction();
  const running = state.demo?.status === 'running';
  const start = (): void =>
    starting.run(async () => {
      if (!running) await client.post('/v1/demo');
      go('#/demo');
    });
  return (
    <>
      <section className="card offer" data-first={!info.hasKey || undefined}>
        <div>
          <h2>{info.hasKey ? 'See how it works' : 'No API key yet? Start with the demo'}</h2>
          <p>
            Three short runs on a real desktop, with a scripted model. Two ask for your decision.
            {!info.hasKey && (
              <>
                {' '}
                For tasks of your own, set <code>ANTHROPIC_API_KEY</code> and start the server again.
              </>
            )}
          </p>
        </div>
        <Button look={info.hasKey ? undefined : 'primary'} icon={Play} busy={starting.busy} onClick={start}>
          {running ? 'Watch the demo' : 'Run the demo'}
        </Button>
      </section>
      <Problem error={starting.error} />
    </>
  );
}

export function DemoStrip({ demo }: { demo: Demo }): ReactNode {
  return (
    <p className="banner" data-tone="info">
      <Play />
      <b>Demo, scripted model</b>
      <span className="cut">{demo.scenes.at(-1)?.title}</span>
    </p>
  );
}

export function DemoResult({ demo: { status, criteria, scenes, error } }: { demo: Demo }): ReactNode {
  return (
    <div className="page">
      <div className="column stack" data-narrow>
        <header className="page-head">
          <h1>The demo {status === 'stopped' ? 'was stopped' : status}</h1>
          <p>The model was a script. The desktop, the policy, the files and the journal were real.</p>
        </header>
        {error && <Notice tone="bad">{plain(error)}</Notice>}
        {criteria.length > 0 && (
          <ul className="card list" aria-label="Criteria">
            {criteria.map(({ title, passed, evidence }) => (
              <li key={title} className="criterion" data-tone={passed ? 'good' : 'bad'}>
                {passed ? (
                  <CircleCheck role="img" aria-label="Passed" />
                ) : (
                  <CircleX role="img" aria-label="Failed" />
                )}
                <div>
                  <b>{title}</b>
                  <p className="faint">{plain(evidence)}</p>
                </div>
              </li>
            ))}
          </ul>
        )}
        <nav className="card list" aria-label="The demo’s runs">
          {scenes.map(
            ({ title, runId }) =>
              runId && (
                <a key={runId} className="cluster" href={runLink(runId)}>
                  {title}
                  <ChevronRight className="push faint" />
                </a>
              ),
          )}
        </nav>
      </div>
    </div>
  );
}
