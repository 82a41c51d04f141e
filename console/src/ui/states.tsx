import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { plain } from '../../../src/text.ts';
import { Button, Spinner } from './button.tsx';
import type { Tone } from './status.tsx';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

/** Fills a place that has nothing to show, and says why. */
export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function Loading({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="empty" role="status">
      <Spinner />
      <p>{children}</p>
    </div>
  );
}

export function Failed({
  title,
  error,
  retry,
}: {
  title: string;
  error: Error;
  retry: () => void;
}): ReactNode {
  return (
    <Empty icon={CircleAlert} title={title} action={<Button onClick={retry}>Try again</Button>}>
      {plain(error.message)}
    </Empty>
  );
}

const ICONS = { good: CircleCheck, bad: CircleAlert, warn: TriangleAlert, info: Info, plain: Info };

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className="notice" data-tone={tone}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** Why the last thing that the person asked for did not happen. */
export function Problem({ error }: { error: Error | undefined }): ReactNode {
  return (
    error && (
      <div role="alert">
        <Notice tone="bad">{plain(error.message)}</Notice>
      </div>
    )
  );
}
