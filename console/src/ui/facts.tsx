import type { ReactNode } from 'react';
import { plain } from '../../../src/text.ts';

/** Names and values. A row with no value is left out, and hidden characters in text are spelled out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(of).map(([name, value]) =>
        value ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{typeof value === 'string' ? plain(value) : value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}
