import { UsageError } from '../../errors.ts';
import { formatBytes, parseBytes } from '../amounts.ts';
import { scan } from './scan.ts';

const VARIABLE = 'DESKHAND_MAX_WORKSPACE';
const DEFAULT_LIMIT = '10GB';

/** Refuses a workspace that is too large to copy, such as a whole home folder. It reads no file. */
export async function requireCopyable(workspace: string): Promise<void> {
  const limit = parseBytes(process.env[VARIABLE] || DEFAULT_LIMIT, VARIABLE);
  let total = 0;
  await scan(workspace, new Map(), (_file, size) => {
    total += size;
    if (total <= limit) return Promise.resolve('');
    throw new UsageError(
      `The workspace ${workspace} holds over ${formatBytes(limit)}, and a copy of it is kept for undo. ` +
        `Give a folder with only what the task needs, or raise ${VARIABLE}.`,
    );
  });
}
