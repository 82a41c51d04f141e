import { UsageError } from '../errors.ts';
import { stakesOf } from '../recipes/evidence.ts';
import { isOpen, Ledger, type Claim, type Standing } from '../recipes/ledger.ts';
import { changeOf, rollsOf, type Job, type Listed } from '../recipes/listings.ts';
import { recognise } from '../recipes/recognise.ts';
import { writeResults, type RowReport } from '../recipes/results.ts';
import type { Row } from '../recipes/rows.ts';
import { columnOf } from '../recipes/tables.ts';
import { oneLine } from '../text.ts';
import { doubtError } from './doubt.ts';
import { sharedFile, type ReplayPlan } from './plan.ts';

type Told = Omit<RowReport, 'line' | 'values'>;

const UNKEPT: Claim = { begins: () => Promise.resolve(), settle: () => Promise.resolve() };
const AGAIN: Standing = { status: 'pending' };
const MARKED: Standing = { status: 'done', reason: 'A person marked it as done.' };
const REPLACED: Standing = { status: 'changed', reason: 'An edit of this row has taken its place.' };

/** Which rows of a plan are still to do, by its ledger. A plan with no data has one row and no memory. */
export class Books {
  readonly #plan: ReplayPlan;
  readonly #ledger: Ledger | undefined;
  #listed = new Map<Row, Listed>();

  constructor(plan: ReplayPlan) {
    this.#plan = plan;
    this.#ledger = plan.books && new Ledger(plan.books.ledger, plan.books.job);
  }

  /** Finds each row in the ledger or enters it, and takes a person's word on rows. Throws UsageError. */
  async open(): Promise<void> {
    const { options, bundle, books } = this.#plan;
    const { fresh, resend = [], markDone = [] } = options;
    const ledger = this.#ledger;
    if (!ledger || !books) return;
    const file = sharedFile(bundle.recipe);
    if ((file ?? fresh) && ledger.shared) {
      throw new UsageError(
        `Another replay of these rows is under way, and ${file ? `both would write ${oneLine(file)}` : '--fresh would run its rows twice'}. Wait for it to end.`,
      );
    }
    while (!(await this.#enter(ledger, books.job)));
    for (const [{ line }, { id, was = [] }] of this.#listed) {
      const doubted = resend.includes(line) ? (['unknown'] as const) : [];
      // By its line, only a row that is in doubt or that was edited is sent again.
      if (fresh || doubted.length > 0) {
        for (const origin of was) await ledger.overrule(origin, ['done', ...doubted], REPLACED);
        await ledger.overrule(id, ['changed', ...doubted, ...(fresh ? (['done'] as const) : [])], AGAIN);
      }
      if (markDone.includes(line))
        await ledger.overrule(id, ['unknown', 'failed', 'pending', 'changed'], MARKED);
    }
  }

  async standing(row: Row): Promise<RowReport> {
    const [ledger, listed] = [this.#ledger, this.#listed.get(row)];
    if (!ledger || !listed) return reportOf(row, AGAIN);
    const own = await ledger.standing(listed.id);
    if (!isOpen(own)) return reportOf(row, { ...own, earlier: true });
    for (const id of listed.was ?? []) {
      const origin = await ledger.standing(id);
      if (isOpen(origin) || origin.status === 'changed') continue;
      const reason = `With other values this row is ${origin.status}, so it was not sent again.`;
      return reportOf(row, { status: 'changed', runId: origin.runId, reason, earlier: true });
    }
    return reportOf(row, AGAIN);
  }

  /** Undefined if another replay has taken the row meanwhile. */
  async claim(row: Row): Promise<Claim | undefined> {
    const listed = this.#listed.get(row);
    return listed
      ? this.#ledger?.claim(listed.id, stakesOf(this.#plan.bundle.recipe.end, row.values))
      : UNKEPT;
  }

  write(reports: readonly RowReport[]): void {
    if (this.#plan.books) writeResults(this.#plan.books.results, reports);
  }

  close(): void {
    this.#ledger?.close();
  }

  /** False if another replay has entered rows meanwhile, which may be these. */
  async #enter(ledger: Ledger, job: Job): Promise<boolean> {
    const { rows, options, bundle } = this.#plan;
    const { sent = [], files = [] } = bundle.recipe.end;
    const aim = [...sent, ...files];
    const listings = ledger.listings();
    const { own, others } = rollsOf(listings, { job, aim });
    const isSent = async ({ id, was = [] }: Listed): Promise<boolean> =>
      !(await Promise.all([id, ...was].map((each) => ledger.standing(each)))).every(isOpen);
    const found = await recognise(
      rows,
      { own, others, isSent },
      { key: options.key && columnOf(options.key), job: options.job ?? (options.fresh ? 'same' : undefined) },
    );
    if ('missing' in found) throw doubtError(found, job);

    const number = listings.length + 1;
    const listedAs = (row: Row): Listed => {
      const { id = `${number}-${row.line}`, was: known = [] } = found.listed.get(row) ?? {};
      const was = new Set([
        ...known,
        ...found.originsOf(row).flatMap((origin) => [origin.id, ...(origin.was ?? [])]),
      ]);
      was.delete(id);
      return { id, content: row.content, cells: row.cells, ...(was.size > 0 && { was: [...was] }) };
    };
    this.#listed = new Map(rows.map((row) => [row, listedAs(row)]));
    const change = changeOf(own, [...this.#listed.values()]);
    if (change.rows.length + change.dropped.length === 0) return true;
    return ledger.list(number, { job, aim, anew: found.anew, ...change });
  }
}

export function reportOf({ line, values }: Row, told: Told): RowReport {
  return { line, ...told, values };
}
