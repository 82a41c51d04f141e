import type { ComponentProps, KeyboardEvent, ReactNode } from 'react';

/** A text box that grows. Enter makes a line, and Ctrl+Enter or ⌘+Enter submits its form. */
export function Writer(props: ComponentProps<'textarea'>): ReactNode {
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): void {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  }
  return <textarea dir="auto" required onKeyDown={onKeyDown} {...props} />;
}
