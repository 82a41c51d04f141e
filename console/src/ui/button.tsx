import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface Props extends ComponentProps<'button'> {
  look?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** The name of a button that shows only its icon. */
  label?: string;
  busy?: boolean;
}

export function Button({ look, icon: Icon, label, busy, children, ...rest }: Props): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-look={look}
      data-square={children === undefined || undefined}
      aria-label={label}
      title={label}
      // Not `disabled`, which would drop the focus.
      aria-disabled={busy || undefined}
      {...rest}
    >
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}
