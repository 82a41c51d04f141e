import { UsageError } from '../errors.ts';
import { stakesOf } from '../recipes/evidence.ts';
import { Ledger, type Claim, type Entered } from '../recipes/ledger.ts';
import { writeResults, type RowReport } from '../recipes/results.ts';
import { contentOf, idOf, type Row } from '../recipes/rows.ts';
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
    if (key !== undefined) {
      this.#byKey = ledger.byKey(columnOf(key));
      this.#matchByKey();
    }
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
    const answer = await this.#ledger.claim(row, stakesOf(this.#plan.bundle.recipe.end, row.values));
    return 'claim' in answer ? answer.claim : undefined;
  }

  write(reports: readonly RowReport[]): void {
    if (this.#plan.books) writeResults(this.#plan.books.results, reports);
  }

  close(): void {
    this.#ledger?.close();
  }

  /**
   * Rows with the same values are otherwise told apart by their order. With a key, each takes the id that its
   * key had before, so that a new one is not mistaken for its done twin.
   */
  #matchByKey(): void {
    const taken = new Set([...this.#byKey.values()].flat().map(({ id }) => id));
    const tried = new Map<string, number>();
    for (const row of this.#plan.rows) {
      const content = contentOf(row);
      const own = this.#withKeyOf(row).find((other) => contentOf(other) === content);
      let occurrence = tried.get(content) ?? 0;
      if (!own)
        do occurrence++;
        while (taken.has(idOf(content, occurrence)));
      tried.set(content, occurrence);
      row.id = own?.id ?? idOf(content, occurrence);
    }
  }

  #withKeyOf({ cells }: Row): Entered[] {
    return this.#byKey.get(cells[columnOf(this.#plan.options.key ?? '')] ?? '') ?? [];
  }

  /** What the row with this key was, before it was edited. */
  #formerSelves(row: Row): Entered[] {
    return this.#withKeyOf(row).filter((other) => other.id !== row.id);
  }
}

export function reportOf({ line, values }: Row, told: Told): RowReport {
  return { line, ...told, values };
}
