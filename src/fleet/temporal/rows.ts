import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../errors.ts';
import type { Values } from '../../recipes/template.ts';
import type { Recipe } from '../../recipes/schema.ts';
import { labelOf, type RowRunner } from '../../replay/desks.ts';
import type { ReplayPlan } from '../../replay/plan.ts';
import type { RowOutcome } from '../../replay/row.ts';
import type { DesktopOptions } from '../../runtime/options.ts';
import { newWorkspace } from '../../runtime/plan.ts';
import { Job, POLL_MS, type Ticket } from './job.ts';
import { portable, type Portable } from './offer.ts';
import type { Submitter, Watch } from './submit.ts';

/** How long the end of a replay waits for the workers to close its desktops, and so to free its workspace. */
const CLOSING_MS = 10_000;

/** What all the rows of a replay share. It is a job's folder that no workflow runs. */
export interface ReplayOrder {
  recipe: Recipe;
  /** By name, in base64. */
  pictures: [string, string][];
  desktop: Portable<DesktopOptions>;
  timeout?: number;
}

export interface RowOrder {
  kind: 'row';
  replay: Ticket;
  label: string;
  values: Values;
}

/** Has workers do a plan's rows, each as a job. The ledger stays with the caller. */
export async function remoteRows(
  plan: ReplayPlan,
  submitter: Submitter,
  watch: Omit<Watch, 'onRun'>,
): Promise<RowRunner> {
  if (plan.options.heal)
    throw new UsageError(
      'A worker does not heal. Run --heal without --temporal, then replay the version that it proposes.',
    );
  const desktop = await portable(plan.desktop);
  desktop.workspace ??= newWorkspace();
  const { job, ticket, remove } = Job.create({
    recipe: plan.bundle.recipe,
    pictures: [...plan.bundle.pictures].map(([name, bytes]) => [name, bytes.toString('base64')]),
    desktop,
    timeout: plan.options.timeout,
  } satisfies ReplayOrder);
  return {
    workspace: desktop.workspace,
    async run(row, begins) {
      const order: RowOrder = { kind: 'row', replay: ticket, label: labelOf(plan, row), values: row.values };
      return (await submitter.submit(order, { ...watch, onRun: begins })) as RowOutcome;
    },
    async close() {
      job.cancel();
      for (const deadline = performance.now() + CLOSING_MS; job.hosted && performance.now() < deadline;)
        await sleep(POLL_MS);
      remove();
    },
  };
}
