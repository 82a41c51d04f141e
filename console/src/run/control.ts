import { useEffect, useState } from 'react';
import type { Desktop } from '../../../src/surfaces/http/schemas.ts';
import { type Action, useAction } from '../api/hooks.ts';
import { useSession } from '../api/session.ts';

const VIEWER = 'deskhand.viewer';
const HOLDS = 'deskhand.holds';

/** This tab's name for its connection to a desktop. It outlasts a reload, and so does a takeover. */
export function viewerName(): string {
  const name =
    sessionStorage.getItem(VIEWER) ?? crypto.getRandomValues(new Uint32Array(8)).join('').slice(0, 48);
  sessionStorage.setItem(VIEWER, name);
  return name;
}

export interface Control extends Omit<Action, 'run'> {
  /** Whether this tab has the mouse and keyboard. The server enforces it; this only shows it. */
  mine: boolean;
  takeOver: () => void;
  handBack: () => void;
}

export function useControl(desktop: Desktop | undefined): Control {
  const { client } = useSession();
  const { run, ...action } = useAction();
  const [held, setHeld] = useState(() => sessionStorage.getItem(HOLDS) ?? '');
  const { id, takenOver = false } = desktop ?? {};

  useEffect(() => sessionStorage.setItem(HOLDS, held), [held]);
  useEffect(() => {
    if (!takenOver) setHeld((current) => (current === id ? '' : current));
  }, [id, takenOver]);

  const ask = (what: string): Promise<unknown> =>
    client.post(`/v1/desktops/${id}/${what}`, { viewer: viewerName() });
  return {
    ...action,
    mine: takenOver && held === id,
    takeOver: () => run(() => ask('takeover').then(() => setHeld(id ?? ''))),
    handBack: () => run(() => ask('handback')),
  };
}
