import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** deskhand's state folder: runs, keys, profiles and default workspaces. */
export function homeFolder(): string {
  const { DESKHAND_HOME, XDG_STATE_HOME } = process.env;
  return resolve(DESKHAND_HOME || join(XDG_STATE_HOME || join(homedir(), '.local/state'), 'deskhand'));
}
