import { relative } from 'node:path';
import { UsageError } from '../errors.ts';
import type { Entry, FirstEntry } from '../journal/entries.ts';
import { readEntries } from '../journal/read.ts';
import { oneLine } from '../text.ts';
import { endOf } from './conclusion.ts';
import { draft, type Drafted } from './drafting.ts';
import { writeRecipe } from './file.ts';
import { requestOf } from './moments.ts';
import { openTemplate } from './patterns.ts';
import { RECIPE_FORMAT, recipeSchema, type End, type Recipe, type Step } from './schema.ts';
import type { Source } from './targets.ts';
import { namesIn, PARAMETER_NAME, partsOf, variableOf, type Values } from './template.ts';
import { columnOf } from './tables.ts';

export interface RecordOptions {
  /** The file to write, which must not exist. */
  out: string;
  /** Each parameter, with the value that the run typed for it. */
  params?: Values;
  /** Words that the page must show at the end, in place of those that would be picked. */
  expect?: string[];
}

/** Writes a recipe that does again what a run did. Throws UsageError. */
export async function record(
  run: string,
  { out, params: values = {}, expect }: RecordOptions,
): Promise<Recipe> {
  checkParameters(values);
  const entries = readEntries(run);
  const [start, last] = [entries[0] as FirstEntry, entries.at(-1)];
  if (last?.type !== 'end' || last.status !== 'done') {
    throw new UsageError(
      `The run ${start.runId} ${last?.type === 'end' ? `ended as ${last.status}` : 'has not ended'}. Record one that is done.`,
    );
  }
  if (start.parent) {
    throw new UsageError(
      `The run ${start.runId} goes on from another, so it holds only part of the job. Do the job in one run.`,
    );
  }
  const replies = entries.flatMap((entry) =>
    entry.type === 'note' && entry.topic === 'reply' ? [entry.text] : [],
  );
  const said = [start.task ?? '', ...replies].join('\n');
  const source: Source = {
    runId: start.runId,
    view: start.view,
    values,
    said,
    file: out,
    pictures: new Map(),
  };
  const drafted = await draft(entries, source);

  const open = listed(start.options['open']).map((target) =>
    openTemplate(
      target.startsWith(`${start.workspace}/`) ? `./${relative(start.workspace, target)}` : target,
      values,
    ),
  );
  for (let first = drafted[0]?.step; first?.do === 'open'; first = drafted[0]?.step) {
    open.push(first.open);
    drafted.shift();
  }
  if (drafted.length === 0)
    throw new UsageError(`The run ${start.runId} only looked, so there is nothing to replay.`);
  const needs = needsOf(drafted, entries);
  const login = drafted.splice(0, loginLength(drafted, values)).map(({ step }) => step);
  const steps = drafted.map(({ step }) => step);
  const end = endOf(
    drafted.map(({ moment }) => moment),
    entries,
    values,
    expect,
  );
  flagFixedCell(steps, end);

  const recipe: Recipe = {
    format: RECIPE_FORMAT,
    id: start.runId,
    version: 1,
    task: start.task,
    open,
    needs,
    params: parametersOf(values, [...open, ...[...login, ...steps].flatMap(textsOf)], steps),
    login: login.length > 0 ? login : undefined,
    steps,
    end,
  };
  const [issue] = recipeSchema.safeParse(JSON.parse(JSON.stringify(recipe))).error?.issues ?? [];
  if (issue)
    throw new UsageError(`This run makes no valid recipe. ${issue.path.join('.')}: ${issue.message}`);
  writeRecipe(out, { recipe, pictures: source.pictures });
  return recipe;
}

const listed = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);
const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? [...new Set(items)] : undefined);

function checkParameters(values: Values): void {
  for (const [name, value] of Object.entries(values)) {
    if (!PARAMETER_NAME.test(name))
      throw new UsageError(
        `"${oneLine(name)}" is no name for a parameter. Use letters, digits, spaces, _ and -.`,
      );
    if (!value.trim()) throw new UsageError(`Give the value that the run typed for ${name}.`);
    const [twin] =
      Object.entries(values).find(
        ([other, its]) => other !== name && (its === value || columnOf(other) === columnOf(name)),
      ) ?? [];
    if (twin)
      throw new UsageError(
        `The parameters ${name} and ${twin} cannot be told apart. Record a run with a different value for each.`,
      );
  }
}

/** The texts of a step that can hold a parameter. */
function textsOf(step: Step): string[] {
  if (step.do === 'edit') return Object.values(step.input).map(String);
  if (step.do === 'open') return [step.open];
  return step.do === 'bash' ? [step.command] : [step.target?.name ?? '', step.do === 'type' ? step.text : ''];
}

function parametersOf(values: Values, texts: string[], steps: Step[]): Recipe['params'] {
  const inCalc = steps
    .filter((step) => step.in?.application === 'calc')
    .flatMap(textsOf)
    .flatMap(namesIn);
  const params = Object.entries(values).map(([name, example]) => {
    if (!texts.some((text) => namesIn(text).includes(name) || text.includes(`\${${variableOf(name)}}`))) {
      throw new UsageError(
        `The run never typed, picked or opened "${oneLine(example)}", the value of ${name}. Give it exactly as it was typed.`,
      );
    }
    // Calc took the run's own value for an amount, and a sum would pass over amounts that are text.
    const amount = inCalc.includes(name) && /^-?\d+[.,]\d+$/.test(example);
    return [name, { example, ...(amount && { number: true }) }] as const;
  });
  return Object.fromEntries(params);
}

function needsOf(drafted: Drafted[], entries: readonly Entry[]): Recipe['needs'] {
  const steps = drafted.map(({ step }) => step);
  const sent = entries.flatMap((entry) =>
    entry.type === 'network' && entry.sends && entry.verdict === 'approved' ? [entry.url] : [],
  );
  const addresses = [
    ...drafted.flatMap(({ moment }) => [moment.seen.url ?? '', requestOf(moment, {})?.url ?? '']),
    ...sent,
  ];
  const secrets = steps
    .flatMap((step) => (step.do === 'type' ? partsOf(step.text) : []))
    .filter(({ kind }) => kind === 'secret');
  return {
    hosts: some(addresses.flatMap((address) => URL.parse(address)?.host || [])),
    secrets: some(secrets.map(({ text }) => text.slice('{{secret:'.length, -2))),
    tools: some(
      steps.flatMap((step) =>
        step.do === 'bash' ? (['bash'] as const) : step.do === 'edit' ? (['editor'] as const) : [],
      ),
    ),
  };
}

/** How many of the first steps are a login: up to the send after a secret, with no value of a row's before. */
function loginLength(drafted: Drafted[], values: Values): number {
  const isOwn = ({ step }: Drafted): boolean => textsOf(step).some((text) => namesIn(text).length > 0);
  const before = drafted.slice(
    0,
    Math.max(0, Object.keys(values).length > 0 ? drafted.findIndex(isOwn) : drafted.length - 1),
  );
  const secret = before.findLastIndex(({ step }) => step.do === 'type' && step.text.includes('{{secret:'));
  return secret < 0
    ? 0
    : before.findIndex(({ moment }, index) => index > secret && requestOf(moment, {})) + 1;
}

/** A click on the first free cell is, for the second row, a click on the first row's. */
function flagFixedCell(steps: Step[], { files = [] }: End): void {
  if (files.some((file) => namesIn(file).length > 0)) return;
  for (const [index, step] of steps.entries()) {
    const next = steps[index + 1];
    if (step.in?.application !== 'calc' || !('target' in step) || step.target?.role !== 'table cell')
      continue;
    if (next?.do === 'type' && namesIn(next.text).length > 0)
      step.unconfirmed = `Every row would be typed into the cell ${step.target.name}, over the one before. To add rows, reach the first free one with ctrl+End, Home and Down.`;
  }
}
