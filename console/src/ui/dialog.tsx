import { X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useId, useRef } from 'react';
import { Button } from './button.tsx';

interface Props {
  title: string;
  wide?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser keeps the focus inside, and gives it back. */
export function Dialog({ title, wide, onClose, children }: Props): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} data-wide={wide} aria-labelledby={heading} closedby="any" onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <Button look="quiet" icon={X} label="Close" onClick={() => dialog.current?.close()} />
      </header>
      {children}
    </dialog>
  );
}
