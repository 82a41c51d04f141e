import { Maximize2, ShieldQuestion } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useId, useRef, useState } from 'react';
import type { Approval, DecisionRequest } from '../../../src/surfaces/http/schemas.ts';
import { plain } from '../../../src/text.ts';
import { useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Problem } from '../ui/states.tsx';
import { Ticking } from '../ui/time.tsx';
import { Values } from './inspector.tsx';
import { Picture } from './picture.tsx';

/** Where keys mean something else: text being written, a dialog, the desktop under a person's control. */
const TAKES_KEYS = 'input:not([type=checkbox]), textarea, select, canvas, dialog *';

export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const { id, action, recipient, expectedChange, values, screenshot, route, askedAt } = approval;
  const { client } = useSession();
  const card = useRef<HTMLElement>(null);
  const heading = useId();
  const [reason, setReason] = useState('');
  const [always, setAlways] = useState(false);
  const [enlarged, setEnlarged] = useState(false);
  const answering = useAction();

  useEffect(() => {
    // The card takes the focus and no button does, so a stray Enter or Space approves nothing.
    if (!document.activeElement?.matches(TAKES_KEYS)) card.current?.focus();
  }, []);

  function answer(decision: DecisionRequest['decision']): void {
    const body: DecisionRequest = {
      decision,
      reason: reason.trim() || undefined,
      always: always && decision === 'approve',
    };
    answering.run(() => client.post(`/v1/approvals/${id}`, body));
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, repeat, ctrlKey, metaKey, target } = event;
    // Chords, not letters: a card may take the focus from one that was withdrawn while a reason was being typed.
    if (!(ctrlKey || metaKey) || (target as Element).matches(TAKES_KEYS)) return;
    if (key !== 'Enter' && key !== 'Backspace') return;
    event.preventDefault();
    if (!repeat) answer(key === 'Enter' ? 'approve' : 'reject');
  }

  const picture = screenshot && (
    <Picture path={screenshot} alt="The screen, with the action’s target marked" />
  );
  return (
    <section className="approval" ref={card} tabIndex={-1} aria-labelledby={heading} onKeyDown={onKeyDown}>
      <header>
        <ShieldQuestion />
        <h2 id={heading}>Approval needed</h2>
        <time className="push" dateTime={askedAt}>
          <Ticking since={askedAt} />
        </time>
      </header>
      <div className="approval-body stack" tabIndex={0} role="group" aria-label="What is asked">
        <p className="approval-action">{plain(action)}</p>
        <Facts of={{ Recipient: recipient, 'Expected change': expectedChange }} />
        {values.length > 0 && <Values values={values} />}
        {picture && (
          <button
            type="button"
            className="thumbnail"
            aria-label="Enlarge the picture"
            onClick={() => setEnlarged(true)}
          >
            {picture}
            <Maximize2 />
          </button>
        )}
      </div>
      <footer className="stack">
        <Problem error={answering.error} />
        {route && (
          <label className="cluster">
            <input type="checkbox" checked={always} onChange={(event) => setAlways(event.target.checked)} />
            <span>
              Allow <code>{plain(route)}</code> for the rest of this run
            </span>
          </label>
        )}
        <input
          className="input"
          aria-label="Reason"
          placeholder="Tell the model why (optional)"
          maxLength={2000}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        <div className="cluster">
          <Button
            disabled={answering.busy}
            aria-keyshortcuts="Control+Backspace"
            onClick={() => answer('reject')}
          >
            Reject{' '}
            <kbd className="keys" aria-hidden>
              Ctrl ⌫
            </kbd>
          </Button>
          {/* The second half of a double click could land on the next question's button. */}
          <Button
            look="primary"
            disabled={answering.busy}
            aria-keyshortcuts="Control+Enter"
            onClick={({ detail }) => detail < 2 && answer('approve')}
          >
            Approve{' '}
            <kbd className="keys" aria-hidden>
              Ctrl ↵
            </kbd>
          </Button>
        </div>
      </footer>
      {enlarged && (
        <Dialog wide title="The screen when the question was asked" onClose={() => setEnlarged(false)}>
          {picture}
        </Dialog>
      )}
    </section>
  );
}
