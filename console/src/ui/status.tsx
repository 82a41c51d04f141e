import type { ReactNode } from 'react';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

const TONES: Readonly<Record<string, Tone>> = {
  done: 'good',
  ok: 'good',
  approved: 'good',
  added: 'good',
  passed: 'good',
  failed: 'bad',
  error: 'bad',
  denied: 'bad',
  rejected: 'bad',
  refused: 'bad',
  damaged: 'bad',
  deleted: 'bad',
  waiting: 'warn',
  paused: 'warn',
  unknown: 'warn',
  running: 'info',

  changed: 'info',
};

export const toneOf = (status: string): Tone => TONES[status] ?? 'plain';

export const sentence = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

export function Badge({ status, children }: { status: string; children?: ReactNode }): ReactNode {
  return (
    <span className="badge" data-tone={toneOf(status)}>
      {children ?? sentence(status)}
    </span>
  );
}

export function Dot({ status }: { status: string }): ReactNode {
  return <span className="dot" data-tone={toneOf(status)} />;
}
