import { existsSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../../errors.ts';
import { createIn, namesIn, pacer, temporaryName } from '../disk.ts';
import { runFolder, runIds } from '../layout.ts';
import { isUnderWay, outlineIfSound } from '../lines.ts';
import { hold } from '../owner.ts';
import { Ledger } from './ledger.ts';
import type { Store } from './store.ts';

/** Removes the objects that no run needs. While a run uses the store, they wait for a later sweep. */
export async function sweep(store: Store): Promise<void> {
  const lock = temporaryName(join(store.sweepers, 'owner'));
  const release = createIn(store.sweepers, () => hold(lock));
  try {
    const ledger = await needsOf(store);
    if (!ledger) return;
    // First, or the next snapshot would trust it and skip files whose copies are gone.
    if (!ledger.needs(store.newestId() ?? '', 'snapshot')) rmSync(store.latest, { force: true });
    const pace = pacer();
    for (const name of namesIn(store.objects)) {
      if (!ledger.needs(name)) rmSync(store.path(name), { force: true });
      await pace();
    }
    removeIfEmpty(store.objects);
  } finally {
    rmSync(lock, { force: true });
    release();
    for (const folder of [store.sweepers, store.claims, store.folder]) removeIfEmpty(folder);
  }
}

/** Undefined where that cannot be known for sure. Drops the claims of runs that are gone. */
async function needsOf(store: Store): Promise<Ledger | undefined> {
  const ledger = new Ledger(store);
  const pace = pacer();
  for (const id of runIds(store.claims).reverse()) {
    if (isUnderWay(id)) return undefined;
    const outline = outlineIfSound(id);
    if (outline) ledger.count(outline, 1);
    else if (existsSync(runFolder(id))) return undefined;
    else rmSync(join(store.claims, id), { force: true });
    await pace();
  }
  return ledger.complete ? ledger : undefined;
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'ENOTEMPTY' && codeOf(error) !== 'ENOENT') throw error;
  }
}
