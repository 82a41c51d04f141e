import { z } from 'zod';
import type { RecordOptions } from '../../recipes/record.ts';
import type { Recipe } from '../../recipes/schema.ts';
import type { ReplayOptions as PlanOptions } from '../../replay/plan.ts';
import type { ReplayControls, ReplaySummary } from '../../replay/replay.ts';
import type { DesktopOptions } from '../../runtime/options.ts';
import { checked, desktopSchema, loopSchema } from '../../tasks/schema.ts';

type RowOptions = Omit<PlanOptions, 'desktop' | 'locale'>;

export type ReplayOptions = RowOptions & DesktopOptions & Omit<ReplayControls, 'runner' | 'customTools'>;

const text = z.string().min(1).optional();
const flag = z.boolean().optional();
const count = z.int().min(1);
const params = z.record(z.string(), z.string()).optional();

const recordSchema = z.strictObject({
  out: z.string().min(1),
  params,
  expect: z.array(z.string()).optional(),
} satisfies Record<keyof RecordOptions, unknown>);

const rowsSchema = z.object({
  data: text,
  sheet: text,
  params,
  flatten: flag,
  key: text,
  job: z.enum(['same', 'new']).optional(),
  ledger: text,
  results: text,
  fresh: flag,
  resend: z.array(count).optional(),
  markDone: z.array(count).optional(),
  confirmed: flag,
  parallel: count.optional(),
  timeout: z.number().positive().optional(),
  heal: loopSchema.omit({ check: true }).strict().optional(),
} satisfies Record<keyof RowOptions, unknown>);

/** Writes a recipe that does again what a run did. */
export async function record(runId: string, options: RecordOptions): Promise<Recipe> {
  return (await import('../../recipes/record.ts')).record(runId, checked(recordSchema, options));
}

/** Runs a recipe with no model, once for each row. It resolves also when rows fail. */
export async function replay(file: string, options: ReplayOptions = {}): Promise<ReplaySummary> {
  const { approver, secretValues, clientOptions, signal, onProgress, ...data } = options;
  checked(desktopSchema.extend(rowsSchema.shape), data);
  const [{ planReplay }, rows] = await Promise.all([
    import('../../replay/plan.ts'),
    import('../../replay/replay.ts'),
  ]);
  const plan = await planReplay(file, {
    ...rowsSchema.parse(data),
    desktop: desktopSchema.strip().parse(data),
  });
  return rows.replay(plan, { approver, secretValues, clientOptions, signal, onProgress });
}
