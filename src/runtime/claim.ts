import { randomBytes, randomInt } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EnvironmentError } from '../errors.ts';
import { homeFolder } from '../home.ts';
import { ifPresent, makePrivateFolder, namesIn } from '../journal/disk.ts';
import { hold, isHeld, lastTouched } from '../journal/owner.ts';

// A claim is an owner file, and beside it a note of the workspace. Each desktop puts up its own before it reads
// the others, so of two that start together at least one sees the other. A dead owner's claim counts for nothing.

/** The number is the version of the stored format. */
const CLAIMS = 'claims-1';
const NOTE = '.json';
/** Two that see each other both step back, and try again at different moments. */
const TRIES = 4;
/** A live owner touches its file every second, so only one this quiet is worth a closer look. */
const QUIET_MS = 60_000;

interface Claim {
  workspace: string;
  team?: string;
}

export class WorkspaceBusyError extends EnvironmentError {}

export function within(folder: string, path: string): boolean {
  return !/^\.\.(\/|$)/.test(relative(folder, path));
}

/** Whether writing in one of two real paths can change the other. */
function overlap(one: string, other: string): boolean {
  return within(one, other) || within(other, one);
}

function remove(owner: string): void {
  for (const path of [owner + NOTE, owner]) rmSync(path, { force: true });
}

/** The first live claim that stands in the way. Those of dead owners are cleared away. */
function rivalOf(own: Claim, ownFile: string, folder: string): Claim | undefined {
  for (const name of namesIn(folder)) {
    const owner = join(folder, name.slice(0, -NOTE.length));
    if (!name.endsWith(NOTE) || owner === ownFile) continue;
    // A note that is still empty belongs to a desktop that has yet to read ours.
    const note = ifPresent(() => readFileSync(owner + NOTE, 'utf8'));
    const other = note ? (JSON.parse(note) as Claim) : undefined;
    const clashes =
      other && overlap(own.workspace, other.workspace) && !(own.team && own.team === other.team);
    if (!clashes && Date.now() - lastTouched(owner) < QUIET_MS) continue;
    if (!isHeld(owner)) remove(owner);
    else if (clashes) return other;
  }
  return undefined;
}

/**
 * Takes a workspace, with all that is inside it, for one desktop or for the desktops of one `team`.
 * Returns the way to give it back.
 */
export async function claimWorkspace(workspace: string, team?: string): Promise<() => void> {
  const folder = join(homeFolder(), CLAIMS);
  const own = { workspace, team };
  makePrivateFolder(folder);
  for (let tries = 1; ; tries++) {
    const owner = join(folder, randomBytes(8).toString('hex'));
    const letGo = hold(owner);
    const release = (): void => {
      letGo();
      remove(owner);
    };
    let rival: Claim | undefined;
    try {
      writeFileSync(owner + NOTE, JSON.stringify(own));
      rival = rivalOf(own, owner, folder);
    } catch (error) {
      release();
      throw error;
    }
    if (!rival) return release;
    release();
    if (tries === TRIES) throw busy(workspace, rival.workspace);
    await sleep(randomInt(1, 25));
  }
}

function busy(wanted: string, taken: string): Error {
  const how = wanted === taken ? 'is in use by another run' : `overlaps ${taken}, which another run is using`;
  return new WorkspaceBusyError(
    `The workspace ${wanted} ${how}, and the two could overwrite each other's files. ` +
      'Wait for that run to end, or give this one a folder of its own.',
  );
}
