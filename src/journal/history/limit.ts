import { UsageError } from '../../errors.ts';
import { oneLine } from '../../text.ts';
import { formatBytes, parseBytes } from '../amounts.ts';
import { readable, type Tree } from './tree.ts';

const VARIABLE = 'DESKHAND_MAX_WORKSPACE';
const DEFAULT_LIMIT = '10GB';

/** The most bytes that one snapshot copies. */
export function copyLimit(): number {
  return parseBytes(process.env[VARIABLE] || DEFAULT_LIMIT, VARIABLE);
}

/** Refuses a workspace that a run could damage past undoing, such as a whole home folder. */
export function requireCopyable(workspace: string, tree: Tree): void {
  const [path] = [...tree].find(([, item]) => item.surplus) ?? [];
  if (path === undefined) return;
  throw new UsageError(
    `The workspace ${workspace} holds over ${formatBytes(copyLimit())} that is new, and a copy is kept for undo: ` +
      `"${oneLine(readable(path))}" does not fit. Give a folder with only what the task needs, or raise ${VARIABLE}.`,
  );
}
