import { ArrowRight } from 'lucide-react';
import type { ReactNode, SubmitEvent } from 'react';
import type { Started } from '../../../src/surfaces/http/schemas.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { go, runLink } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/states.tsx';
import { Writer } from '../ui/writer.tsx';
import { DemoOffer } from './demo.tsx';
import { requestOf } from './task-request.ts';
import { TaskSettings } from './task-settings.tsx';

export function NewTask(): ReactNode {
  const { client, info } = useSession();
  const { hasKey, models, defaults } = info;
  const starting = useAction();

  function start(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const request = requestOf(new FormData(event.currentTarget), info);
    starting.run(async () => go(runLink((await client.post<Started>('/v1/runs', request)).runId)));
  }

  return (
    <div className="page">
      <div className="column stack" data-narrow>
        <header className="page-head">
          <h1>What should Claude do?</h1>
          <p>It works on an isolated desktop. You can watch, step in, and undo its changes to files.</p>
        </header>
        {!hasKey && <DemoOffer />}
        <form onSubmit={start}>
          <fieldset className="stack" disabled={!hasKey}>
            <div className="writer task-writer">
              <Writer
                name="task"
                aria-label="Task"
                placeholder="Copy the total of each invoice in the workspace into expenses.ods, and save it."
                autoFocus
              />
              <div className="cluster">
                <select name="model" aria-label="Model" defaultValue={defaults.model}>
                  {[...new Set([defaults.model, ...models.map(({ id }) => id)])].map((id) => (
                    <option key={id}>{id}</option>
                  ))}
                </select>
                <span className="push" />
                <kbd className="keys faint">Ctrl ↵</kbd>
                <Button look="primary" type="submit" icon={ArrowRight} busy={starting.busy}>
                  Start
                </Button>
              </div>
            </div>
            <Problem error={starting.error} />
            <TaskSettings />
          </fieldset>
        </form>
        {hasKey && <DemoOffer />}
      </div>
    </div>
  );
}
