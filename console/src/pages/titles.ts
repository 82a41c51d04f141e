import type { RunRow } from '../../../src/surfaces/http/schemas.ts';
import { oneLine } from '../../../src/text.ts';

export const SURFACES: Readonly<Record<NonNullable<RunRow['surface']>, string>> = {
  run: 'Task',
  exec: 'Command line',
  mcp: 'MCP client',
  http: 'HTTP API',
  sdk: 'Library',
  replay: 'Recipe',
  undo: 'Undo',
};

/** A run's name on one line. Only deskhand's own loop knows the task. */
export function titleOf({ task, surface }: Partial<Pick<RunRow, 'task' | 'surface'>>): string {
  if (task) return oneLine(task.slice(0, 1000).trim().replace(/\s+/g, ' '), 240);
  return surface ? `${SURFACES[surface]} session` : 'Unreadable run';
}
