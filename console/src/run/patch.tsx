import { type ReactNode, useMemo, useState } from 'react';
import { counted } from '../../../src/journal/amounts.ts';
import { plain } from '../../../src/text.ts';
import { Button } from '../ui/button.tsx';

const FIRST_LINES = 300;

interface Line {
  sign: string;
  text: string;
  before?: number;
  after?: number;
}

function linesOf(patch: string): Line[] {
  let [before, after] = [0, 0];
  return patch.split('\n').map((line) => {
    const hunk = /^@@ -(\d+),\d+ \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    if (hunk || line.startsWith('\\')) return { sign: '', text: line };
    const sign = line.charAt(0);
    return {
      sign,
      text: plain(line.slice(1).replace(/\r$/, '␍')),
      before: sign === '+' ? undefined : before++,
      after: sign === '-' ? undefined : after++,
    };
  });
}

/** The hunks of a unified diff, with their line numbers. */
export function Patch({ patch }: { patch: string }): ReactNode {
  const lines = useMemo(() => linesOf(patch), [patch]);
  const [shown, setShown] = useState(FIRST_LINES);
  return (
    <div className="patch">
      {lines.slice(0, shown).map(({ sign, text, before, after }, index) => (
        <div key={index} data-sign={sign}>
          <span>{before}</span>
          <span>{after}</span>
          <span>{sign}</span>
          <code>{text}</code>
        </div>
      ))}
      {lines.length > shown && (
        <Button look="quiet" onClick={() => setShown(shown * 4)}>
          Show more ({counted(lines.length - shown, 'line')} left)
        </Button>
      )}
    </div>
  );
}
