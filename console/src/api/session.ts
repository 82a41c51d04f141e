import { createContext, use } from 'react';
import type { Info, State } from '../../../src/surfaces/http/schemas.ts';
import type { Client } from './client.ts';

/** What every view knows of the server. */
export interface Session {
  client: Client;
  info: Info;
  state: State;
  /** False while the state may be out of date. */
  connected: boolean;
  /** Changes whenever the list of runs may have. */
  runsVersion: string;
  runsChanged: () => void;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('A view was rendered before the console had connected.');
  return session;
}

/** A running run whose question is open is `waiting`. */
export function liveStatus(state: State, runId: string, status: string): string {
  if (status !== 'running') return status;
  if (state.queued.some((run) => run.runId === runId)) return 'queued';
  if (state.approvals.some((approval) => approval.runId === runId)) return 'waiting';
  return state.desktops.some((desktop) => desktop.runId === runId && desktop.takenOver) ? 'paused' : status;
}
