import { useSyncExternalStore } from 'react';

// Views are told apart by the address's fragment: `#/`, `#/history`, `#/demo`, `#/runs/ID`.

export const runLink = (runId: string): string => `#/runs/${runId}`;

export function go(link: string): void {
  location.hash = link;
}

function subscribe(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

export function useFragment(): string {
  return useSyncExternalStore(subscribe, () => location.hash);
}
