import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UsageError } from '../errors.ts';
import { readEntries } from '../journal/read.ts';
import { describe } from '../recipes/anchors.ts';
import { draft } from '../recipes/drafting.ts';
import { writeRecipe, type Bundle } from '../recipes/file.ts';
import type { Step } from '../recipes/schema.ts';
import { fill, namesIn, type Values } from '../recipes/template.ts';
import type { Driver } from '../runtime/options.ts';
import type { Workstation } from '../runtime/ports.ts';
import type { Setup } from '../tasks/options.ts';
import { prepareTask, type Task } from '../tasks/prepare.ts';
import { runOn } from '../tasks/run-on.ts';
import type { ReplayPlan } from './plan.ts';
import type { Mend } from './row.ts';

/** For each broken step, unless the flags say otherwise. */
const BUDGET = { maxTurns: 6, maxCost: 0.5 } as const;
/** For a whole replay. A recipe that breaks more often should be recorded again. */
const MOST_REPAIRS = 5;

/** Hands broken steps to the model, and proposes what it did as the recipe's next version. */
export class Healer {
  readonly proposed: string[] = [];
  readonly #plan: ReplayPlan;
  readonly #task: Task;
  /** The recipe with the repairs that have brought a row to its end. */
  #bundle: Bundle;
  #repairs = 0;

  /** Throws UsageError now, not at the first broken step, for a model that cannot be used. */
  static async start(plan: ReplayPlan, setup: Setup): Promise<Healer> {
    const { maxTurns = BUDGET.maxTurns, maxCost = BUDGET.maxCost, ...model } = plan.options.heal ?? {};
    return new Healer(
      plan,
      await prepareTask({ ...plan.desktop, ...model, maxTurns, maxCost, task: 'Repair a step.' }, setup),
    );
  }

  private constructor(plan: ReplayPlan, task: Task) {
    this.#plan = plan;
    this.#task = task;
    this.#bundle = plan.bundle;
  }

  /** What the desktops must be started with for the model to work on them. */
  get driver(): Driver {
    return this.#task.driver;
  }

  /** `propose` is for a row that is done: only then is its repair known to work. */
  forRow(): { bundle: Bundle; mend: Mend; propose(): void } {
    const bundle = this.#bundle;
    const pictures = new Map(bundle.pictures);
    let repaired: Step[] | undefined = bundle.recipe.steps;
    const mend: Mend = async (broken) => {
      const [step, ...later] = broken.steps;
      if (!step || ++this.#repairs > MOST_REPAIRS) return undefined;
      const runId = await this.#ask(broken, step);
      if (!runId) return undefined;
      const { values, station } = broken;
      const { view } = station.description;
      const source = { runId, view, values, said: bundle.recipe.task ?? '', file: this.#plan.file, pictures };
      // The row goes on even if what the model did cannot be found again.
      const done = await draft(readEntries(runId), source).catch((error: unknown) => {
        if (!(error instanceof UsageError)) throw error;
        return undefined;
      });
      const instead = done?.map((each) => each.step);
      // In place of a row's own option, link or file, the model can only have picked another.
      if (step.do !== 'type' && !usesAll(instead ?? [], [step])) return undefined;
      const left = retargeted(later, step, instead?.at(-1));
      repaired = instead && repaired && [...repaired.slice(0, -broken.steps.length), ...instead, ...left];
      return left;
    };
    const propose = (): void => {
      if (repaired?.length && repaired !== bundle.recipe.steps && bundle === this.#bundle)
        this.#propose({ recipe: { ...bundle.recipe, steps: repaired }, pictures });
    };
    return { bundle, mend, propose };
  }

  /** The id of the model's run, if it says that it did the step. */
  async #ask(
    { station, values, why, parent, begins, signal }: Parameters<Mend>[0],
    step: Step,
  ): Promise<string | undefined> {
    const entered: Workstation = {
      ...station,
      // The row's other documents are not the model's to save.
      unsaved: () => Promise.resolve([]),
      async begin(start) {
        const run = await station.begin({ ...start, parent });
        await begins(run.journal.runId);
        return run;
      },
    };
    const message = briefing(this.#plan.bundle.recipe.task, step, values, why);
    const { status, runId } = await runOn(entered, { ...this.#task, message }, { signal, sameDesktop: true });
    return status === 'done' ? runId : undefined;
  }

  #propose({ recipe, pictures }: Bundle): void {
    const { file, options } = this.#plan;
    const stem = file.slice(0, file.length - extname(file).length).replace(/\.v\d+$/, '');
    let version = recipe.version + 1;
    const nameOf = (): string => `${stem}.v${version}${extname(file)}`;
    while (existsSync(nameOf())) version++;
    const next = { recipe: { ...recipe, version }, pictures };
    try {
      writeRecipe(nameOf(), next);
      this.proposed.push(nameOf());
    } catch (error) {
      // The row is done, and must be entered as done.
      if (!(error instanceof UsageError)) throw error;
      process.emitWarning(error.message);
    }
    // Later rows use the repair, unless it types something that no person has seen, or drops a value.
    const known = new Set(this.#plan.bundle.recipe.steps.map((step) => step.unconfirmed));
    const trusted = recipe.steps.every(
      ({ unconfirmed }) => !unconfirmed || (options.confirmed && known.has(unconfirmed)),
    );
    if (trusted && usesAll(recipe.steps, this.#bundle.recipe.steps)) this.#bundle = next;
  }
}

/** Whether `steps` use every parameter that `others` do. */
function usesAll(steps: readonly Step[], others: readonly Step[]): boolean {
  const used = (some: readonly Step[]): string[] =>
    namesIn(JSON.stringify(some, (key, value: unknown) => (key === 'in' ? undefined : value)));
  return used(others).every((name) => used(steps).includes(name));
}

/** The steps that went on with the broken step's control go on with the one that the model used. */
function retargeted(later: Step[], broken: Step, last: Step | undefined): Step[] {
  const [old, found] = [broken, last].map((step) => (step && 'target' in step ? step.target : undefined));
  if (!old?.role || !found?.role || found.patch) return later;
  return later.map((step) =>
    'target' in step && isDeepStrictEqual([step.target?.role, step.target?.name], [old.role, old.name])
      ? { ...step, target: { ...step.target, role: found.role, name: found.name } }
      : step,
  );
}

function briefing(task: string | undefined, step: Step, values: Values, why: string): string {
  const target = 'target' in step && step.target ? ` on the ${describe(step.target, values)}` : '';
  const detail =
    step.do === 'type'
      ? ` ${JSON.stringify(fill(step.text, values))}`
      : 'keys' in step
        ? ` ${step.keys}`
        : '';
  return [
    'A recorded recipe is being replayed on this desktop, and one of its steps no longer fits the screen.',
    ...(task
      ? [`For background only, it was recorded from this task, with other values: ${JSON.stringify(task)}`]
      : []),
    `The step: ${step.do}${detail}${target}.`,
    `What went wrong, which may quote the screen: ${JSON.stringify(why)}`,
    'Do that one step as the screen now needs, after closing or opening whatever is in its way, and then end your turn.',
    'Do no later step: the recipe goes on by itself. If you cannot be sure which control is meant, report that you failed.',
  ].join('\n');
}
