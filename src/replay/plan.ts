import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import type { LoopOptions } from '../agent/options.ts';
import { UsageError } from '../errors.ts';
import { homeFolder } from '../home.ts';
import { sha256 } from '../journal/disk.ts';
import { decideRequest } from '../policy/decide.ts';
import { loadPolicy } from '../policy/load.ts';
import { stakesOf } from '../recipes/evidence.ts';
import { readRecipe, type Bundle } from '../recipes/file.ts';
import { nameOf, type Job } from '../recipes/listings.ts';
import { fixedValues, readRows, type DataOptions, type Row } from '../recipes/rows.ts';
import { doubtsIn, type Recipe } from '../recipes/schema.ts';
import { namesIn } from '../recipes/template.ts';
import type { DesktopOptions } from '../runtime/options.ts';
import { numberLocale } from '../sandbox/locale.ts';
import { oneLine } from '../text.ts';

export interface ReplayOptions extends DataOptions {
  /** `open` takes the place of the recipe's own. */
  desktop?: DesktopOptions;
  /** A CSV, XLSX or JSON Lines file. Without it the recipe runs once, and keeps no ledger. */
  data?: string;
  /** The ledger's folder. Default: one for the site that the rows go to, under deskhand's state folder. */
  ledger?: string;
  /** Default: a file in the ledger's folder. */
  results?: string;
  /** Where the ledger cannot tell: whether rows that look like sent ones are those, or new work. */
  job?: 'same' | 'new';
  /** Runs the rows that are done once more. */
  fresh?: boolean;
  /** The lines of unknown or changed rows that a person wants sent again, or knows to be done. */
  resend?: number[];
  markDone?: number[];
  /** A person has looked at the steps that are marked `unconfirmed`. */
  confirmed?: boolean;
  parallel?: number;
  /** Seconds to wait for a target or for the end. */
  timeout?: number;
  /** Hands a broken step to this model. */
  heal?: LoopOptions;
}

/** A replay that has been checked, and lacks only desktops. */
export interface ReplayPlan {
  file: string;
  bundle: Bundle;
  rows: Row[];
  /** What to start each desktop with. */
  desktop: DesktopOptions;
  /** Absent without data. */
  books?: { job: Job; ledger: string; results: string };
  options: ReplayOptions;
}

/** Finds all that can be wrong with the recipe, its access and its rows. Throws UsageError. */
export async function planReplay(file: string, options: ReplayOptions = {}): Promise<ReplayPlan> {
  const { open, ...desktop } = options.desktop ?? {};
  const { recipe: written, pictures } = readRecipe(file);
  const recipe = open ? reopened(written, open) : written;
  if (!options.confirmed) requireConfirmed(file, recipe);
  await requireAccess(recipe, desktop);
  if ((options.parallel ?? 1) > 1) requireParallel(recipe, desktop);
  const plan = { file, bundle: { recipe, pictures }, desktop, options };

  const { data, key, sheet, ledger, results, job, fresh, resend, markDone } = options;
  if (data === undefined) {
    if ([key, sheet, ledger, results, job, fresh, resend, markDone].some((given) => given !== undefined))
      throw new UsageError(
        '--key, --sheet, --ledger, --results, --job, --fresh, --resend and --mark-done need --data.',
      );
    return {
      ...plan,
      rows: [{ content: '', cells: {}, line: 1, values: fixedValues(recipe, options, true) }],
    };
  }
  const rows = await readRows(data, recipe, { locale: numberLocale(), ...options });
  if ((options.parallel ?? 1) > 1) requireOwnFiles(recipe, rows);
  const lines = new Set(rows.map(({ line }) => line));
  const stray = [...(resend ?? []), ...(markDone ?? [])].find((line) => !lines.has(line));
  if (stray) throw new UsageError(`${data} has no row on line ${stray}.`);

  if (results !== undefined) requireWritable(results, [file, data]);
  return { ...plan, rows, books: booksOf(recipe, data, options) };
}

/** All work for one site shares a ledger, whatever its files are called, so that a copy of them finds it. */
function booksOf(
  { id, open, end }: Recipe,
  data: string,
  { sheet, ledger, results, desktop: { workspace } = {} }: ReplayOptions,
): ReplayPlan['books'] {
  const addresses = end.sent?.length ? end.sent : open;
  const hosts = [...new Set(addresses.flatMap((address) => /\/\/([^/?#]+)/.exec(address)?.[1] ?? []))].sort();
  const folders =
    end.files && !end.sent && workspace && existsSync(workspace) ? [realpathSync(workspace)] : [];
  const job = {
    recipe: id,
    data: realpathSync(data),
    sheet: sheet?.toLowerCase(),
    place: [...hosts, ...folders],
  };
  const folder = resolve(ledger ?? join(homeFolder(), 'ledgers', sha256(String(hosts)).slice(0, 16)));
  const name = `${basename(data, extname(data)).slice(0, 50)}-${sha256(nameOf(job)).slice(0, 8)}.results.csv`;
  return { job, ledger: folder, results: resolve(results ?? join(folder, name)) };
}

/** Whether every row writes to one and the same file. */
export function sharedFile({ end }: Recipe): string | undefined {
  return end.files?.find((file) => namesIn(file).length === 0);
}

/** Starts elsewhere. Where that is another site, the recipe's pages and requests move there with it. */
function reopened(recipe: Recipe, open: string[]): Recipe {
  const [from, to] = [recipe.open, open].map((targets) =>
    targets.map((target) => URL.parse(target)).find((url) => url?.host),
  );
  if (!from || !to) return { ...recipe, open };
  const move = (address: string): string => {
    const [, method = '', rest = ''] = /^([A-Z]+ |)(.*)$/s.exec(address) ?? [];
    if (!method && rest === from.origin + from.pathname) return to.origin + to.pathname;
    return rest.startsWith(`${from.origin}/`) ? method + to.origin + rest.slice(from.origin.length) : address;
  };
  const moved = JSON.parse(JSON.stringify(recipe), (key, value: unknown) => {
    if (key === 'sent' && Array.isArray(value)) return value.map(move);
    if (key === 'hosts' && Array.isArray(value))
      return value.map((host: string) => (host === from.host ? to.host : host));
    return (key === 'page' || key === 'open') && typeof value === 'string' ? move(value) : value;
  }) as Recipe;
  return { ...moved, open };
}

function requireConfirmed(file: string, recipe: Recipe): void {
  const doubts = doubtsIn(recipe).map((doubt) => `- ${oneLine(doubt, 300)}`);
  if (doubts.length === 0) return;
  throw new UsageError(
    [
      `${file} has parts that wait to be confirmed:`,
      ...doubts,
      'Look at each, then delete its "unconfirmed" line or give --confirmed.',
    ].join('\n'),
  );
}

/** A recipe grants nothing, so it is better told now what it lacks than row by row. */
async function requireAccess({ needs, open }: Recipe, desktop: DesktopOptions): Promise<void> {
  const policy = await loadPolicy({
    ...desktop,
    isolated: !desktop.display,
    workspace: desktop.display && desktop.workspace,
  });
  const readable = (address: string): boolean => {
    const url = URL.parse(address);
    return (
      url !== null &&
      ['allow', 'ask'].includes(decideRequest(policy, { method: 'GET', url, sends: false }).effect)
    );
  };
  const opened = open.flatMap((target) => (namesIn(target).length === 0 && URL.parse(target)?.host) || []);
  const hosts = [...new Set([...(needs.hosts ?? []), ...opened])];
  const flags = [
    ...hosts
      .filter((host) => !readable(`https://${host}`) && !readable(`http://${host}`))
      .map((host) => `--allow ${host}`),
    ...(needs.secrets ?? [])
      .filter((name) => !desktop.secrets?.some((spec) => spec.split('@')[0] === name))
      .map((name) => `--secret ${name}`),
    ...(needs.tools ?? []).filter((tool) => !policy.tools.includes(tool)).map((tool) => `--tools ${tool}`),
  ];
  if (flags.length > 0) {
    throw new UsageError(
      `The recipe needs access that it has not been given. If you trust it, add: ${oneLine(flags.join(' '), 500)}`,
    );
  }
}

function requireParallel(recipe: Recipe, { display, profile }: DesktopOptions): void {
  const file = sharedFile(recipe);
  if (file)
    throw new UsageError(
      `Every row writes ${oneLine(file)}, so rows at the same time would overwrite each other. Leave out --parallel.`,
    );
  if (display ?? profile)
    throw new UsageError(
      `A ${display ? 'display' : 'profile'} serves one desktop at a time. Leave out --parallel.`,
    );
}

function requireOwnFiles({ end }: Recipe, rows: readonly Row[]): void {
  const writers = new Map<string, number>();
  for (const { line, values } of rows) {
    for (const file of new Set(stakesOf(end, values).files)) {
      if (writers.has(file))
        throw new UsageError(
          `The rows on lines ${writers.get(file)} and ${line} both write ${oneLine(file)}. Leave out --parallel.`,
        );
      writers.set(file, line);
    }
  }
}

function requireWritable(results: string, inputs: string[]): void {
  const found = statSync(results, { throwIfNoEntry: false });
  const same = inputs.find(
    (input) => statSync(input).ino === found?.ino && statSync(input).dev === found.dev,
  );
  if (same) throw new UsageError(`The results would be written over ${same}. Name another file.`);
  if (found?.isDirectory() || !existsSync(dirname(results)))
    throw new UsageError(`Cannot write the results to ${results}. Name a file in a folder that exists.`);
}
