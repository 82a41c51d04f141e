import { ArrowDownRight, ArrowUp } from 'lucide-react';
import { type ReactNode, type SubmitEvent, useState } from 'react';
import type { FirstEntry } from '../../../src/journal/entries.ts';
import type { RunRow, Started } from '../../../src/surfaces/http/schemas.ts';
import { runPath } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { go, runLink } from '../shell/route.ts';
import { Button } from '../ui/button.tsx';
import { Problem } from '../ui/states.tsx';
import { Writer } from '../ui/writer.tsx';

export function FollowUp({ start, next }: { start: FirstEntry; next: RunRow | undefined }): ReactNode {
  const { client, info, state } = useSession();
  const [message, setMessage] = useState('');
  const sending = useAction();

  function send(event: SubmitEvent): void {
    event.preventDefault();
    sending.run(async () => {
      const { runId } = await client.post<Started>(`${runPath(start.runId)}/messages`, { message });
      go(runLink(runId));
    });
  }

  if (next && !message)
    return (
      <div className="follow-up stack">
        <a className="button" href={runLink(next.runId)}>
          <ArrowDownRight /> Later in this conversation
        </a>
      </div>
    );
  // The demo's script ends with the demo, so there is no one to answer.
  if (!info.canStart || !info.hasKey || start.surface !== 'run' || start.model === 'scripted') return null;
  const kept = state.desktops.some(({ runId }) => runId === start.runId);
  return (
    <form className="follow-up stack" onSubmit={send}>
      <Problem error={sending.error} />
      <div className="writer">
        <Writer
          aria-label="Follow-up message"
          placeholder="Answer, or ask for more…"
          rows={2}
          value={message}
          onChange={(event) => setMessage(event.target.value)}
        />
        <div className="cluster">
          <small className="faint">
            {kept ? 'Goes on at the same desktop' : 'Goes on at a new desktop, with the same files'}
          </small>
          <span className="push" />
          <Button look="primary" type="submit" icon={ArrowUp} label="Send" busy={sending.busy} />
        </div>
      </div>
    </form>
  );
}
