import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { homeFolder } from '../home.ts';
import { parseAge, parseBytes } from './amounts.ts';
import { ifPresent, replaceFile } from './disk.ts';

export interface Retention {
  /** Runs that ended longer ago than this go. */
  olderThanMs?: number;
  /** The oldest runs go until the rest, with their workspace history, fit in this. */
  maxBytes?: number;
}

/** After a prune, none runs by itself for this many times as long as it took. */
const REST = 200;
/** How long others hold off for a prune that is under way. */
const UNDER_WAY_MS = 600_000;

export function retentionSetting(): Retention | undefined {
  const { DESKHAND_KEEP_FOR: age, DESKHAND_KEEP_SIZE: size } = process.env;
  if (!age && !size) return undefined;
  return {
    ...(age && { olderThanMs: parseAge(age, 'DESKHAND_KEEP_FOR') }),
    ...(size && { maxBytes: parseBytes(size, 'DESKHAND_KEEP_SIZE') }),
  };
}

/**
 * A prune reads every run. Resting in proportion keeps its share of the time at half a percent however
 * many runs there are. `spare` is the run that has just ended.
 */
export async function applyRetention(retention: Retention, spare: string): Promise<void> {
  const file = join(homeFolder(), 'next-prune');
  const setting = JSON.stringify(retention);
  try {
    const [setFor, due] = ifPresent(() => readFileSync(file, 'utf8'))?.split(' ') ?? [];
    if (setFor === setting && Date.now() < Number(due)) return;
    replaceFile(file, `${setting} ${Date.now() + UNDER_WAY_MS}`);
    const { pruneRuns } = await import('./prune.ts');
    const began = performance.now();
    await pruneRuns({ ...retention, spare });
    replaceFile(file, `${setting} ${Math.round(Date.now() + (performance.now() - began) * REST)}`);
  } catch (error) {
    // The run itself is complete, and must be reported as such.
    process.emitWarning(`Old runs could not be pruned: ${messageOf(error)}`);
  }
}
