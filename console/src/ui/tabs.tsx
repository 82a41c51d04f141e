import { type KeyboardEvent, type ReactNode, useId } from 'react';

interface Props {
  names: string[];
  counts: Record<string, number | undefined>;
  current: string;
  onChange: (name: string) => void;
  children: ReactNode;
}

export function Tabs({ names, counts, current, onChange, children }: Props): ReactNode {
  const id = useId();
  function onKeyDown({ key, currentTarget }: KeyboardEvent): void {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (!move) return;
    const tab =
      currentTarget.querySelectorAll('button')[(names.indexOf(current) + move + names.length) % names.length];
    tab?.focus();
    tab?.click();
  }
  return (
    <div className="tabs">
      <div role="tablist" onKeyDown={onKeyDown}>
        {names.map((name) => (
          <button
            key={name}
            id={id + name}
            type="button"
            role="tab"
            aria-selected={name === current}
            aria-controls={id}
            tabIndex={name === current ? 0 : -1}
            onClick={() => onChange(name)}
          >
            {name}
            {Boolean(counts[name]) && (
              <span className="badge" data-tone="plain">
                {counts[name]}
              </span>
            )}
          </button>
        ))}
      </div>
      <div id={id} role="tabpanel" aria-labelledby={id + current}>
        {children}
      </div>
    </div>
  );
}
