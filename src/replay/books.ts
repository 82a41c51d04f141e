import { UsageError } from '../errors.ts';
import { stakesOf } from '../recipes/evidence.ts';
import { Ledger, type Claim, type Entered } from '../recipes/ledger.ts';
import { writeResults, type RowReport } from '../recipes/results.ts';
import type { Row } from '../recipes/rows.ts';
import { columnOf } from '../recipes/tables.ts';
import { oneLine } from '../text.ts';
import { sharedFile, type ReplayPlan } from './plan.ts';

type Told = Omit<RowReport, 'line' | 'values'>;

const UNKEPT: Claim = { begins: () => Promise.resolve(), settle: () => Promise.resolve() };

/** Which rows of a plan are still to do, by its ledger. A plan with no data has one row and no memory. */
export class Books {
  readonly #plan: ReplayPlan;
  readonly #ledger: Ledger | undefined;
  #byKey = new Map<string, Entered[]>();

  constructor(plan: ReplayPlan) {
    this.#plan = plan;
    this.#ledger = plan.books && new Ledger(plan.books.ledger, Object.keys(plan.bundle.recipe.params));
  }

  /** Takes a person's word on rows, and says how each then stands. */
  async open(): Promise<RowReport[]> {
    const { rows, options, bundle } = this.#plan;
    const { key, fresh, resend = [], markDone = [] } = options;
    const ledger = this.#ledger;
    if (!ledger) return rows.map((row) => reportOf(row, { status: 'pending' }));
    const file = sharedFile(bundle.recipe);
    if ((file ?? fresh) && ledger.shared) {
      throw new UsageError(
        `Another replay of these rows is under way, and ${file ? `both would write ${oneLine(file)}` : '--fresh would run its rows twice'}. Wait for it to end.`,
      );
    }
    if (key !== undefined) this.#byKey = ledger.byKey(columnOf(key));
    const reports: RowReport[] = [];
    for (const row of rows) {
      const again = resend.includes(row.line);
      if (again || fresh) {
        for (const each of [row, ...this.#formerSelves(row)]) {
          // Only a row that is in doubt, or that was edited since, is sent again by its line.
          const sent = fresh || each !== row ? (['done'] as const) : [];
          await ledger.overrule(each, again ? [...sent, 'unknown'] : sent, 'pending');
        }
      }
      if (markDone.includes(row.line)) await ledger.overrule(row, ['unknown', 'failed', 'pending'], 'done');
      reports.push(await this.standing(row));
    }
    return reports;
  }

  async standing(row: Row): Promise<RowReport> {
    const own = (await this.#ledger?.standing(row.id)) ?? { status: 'pending' };
    if (own.status !== 'pending' && own.status !== 'failed') return reportOf(row, { ...own, earlier: true });
    for (const { id } of this.#formerSelves(row)) {
      const former = await this.#ledger?.standing(id);
      if (!former || former.status === 'pending' || former.status === 'failed') continue;
      const reason = `A row with this key is ${former.status} with other values, so this one was not sent.`;
      return reportOf(row, { status: 'changed', runId: former.runId, reason, earlier: true });
    }
    return reportOf(row, { status: 'pending' });
  }

  /** Undefined if another replay has taken the row meanwhile. */
  async claim(row: Row): Promise<Claim | undefined> {
    if (!this.#ledger) return UNKEPT;
    const answer = await this.#ledger.claim(row, stakesOf(this.#plan.bundle.recipe.end));
    return 'claim' in answer ? answer.claim : undefined;
  }

  write(reports: readonly RowReport[]): void {
    if (this.#plan.books) writeResults(this.#plan.books.results, reports);
  }

  close(): void {
    this.#ledger?.close();
  }

  /** What the row with this key was, before it was edited. */
  #formerSelves({ id, cells }: Row): Entered[] {
    const known = this.#byKey.get(cells[columnOf(this.#plan.options.key ?? '')] ?? '') ?? [];
    return known.filter((other) => other.id !== id);
  }
}

export function reportOf({ line, values }: Row, told: Told): RowReport {
  return { line, ...told, values };
}
