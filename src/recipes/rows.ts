import { UsageError } from '../errors.ts';
import { sha256 } from '../journal/disk.ts';
import { oneLine } from '../text.ts';
import type { Digested } from './listings.ts';
import type { Recipe } from './schema.ts';
import { columnOf, HEADER_WITHIN, tablesIn, type Cell, type Line, type Table } from './tables.ts';
import { folded, type Values } from './template.ts';
import { checkFor } from './values.ts';

const MOST_FAULTS = 20;

/** One row of the data. It is plain data, which can be sent to a worker. */
export interface Row extends Digested {
  /** Its line in the file, or its row in the sheet. */
  line: number;
  values: Values;
}

export interface DataOptions {
  /** Values for every row, in place of a column. */
  params?: Values;
  /** The column that tells one row from another. */
  key?: string;
  sheet?: string;
  flatten?: boolean;
  /** Decides a workbook's decimal mark and built-in date format, as it does in a spreadsheet. */
  locale?: string;
}

/** Another program may save the same text with other accents' codes or other spaces. */
const digest = (...texts: string[]): string =>
  sha256(JSON.stringify(texts.map((text) => text.normalize().replaceAll('\u00a0', ' ').trim()))).slice(0, 32);
const textOf = (cell: Cell | undefined): string => (typeof cell === 'string' ? cell : '');
const isEmpty = (cell: Cell | undefined): boolean => typeof cell !== 'object' && !cell?.trim();

/** The values that are given outright, and with `examples` the recipe's own for the rest. Throws UsageError. */
export function fixedValues(
  recipe: Recipe,
  { params = {}, flatten = false }: DataOptions,
  examples: boolean,
): Values {
  const known = Object.keys(recipe.params);
  const stray = Object.keys(params).find((name) => !known.includes(name));
  if (stray)
    throw new UsageError(
      `The recipe has no parameter "${oneLine(stray)}". It has: ${known.join(', ') || 'none'}.`,
    );
  const entries = known.flatMap((name) => {
    const given = Object.hasOwn(params, name)
      ? params[name]
      : examples
        ? recipe.params[name]?.example
        : undefined;
    const value = given === undefined ? undefined : checkFor(recipe, name, flatten)(given);
    if (typeof value === 'object') throw new UsageError(`The parameter ${name}: ${value.fault}`);
    return value === undefined ? [] : [[name, value] as const];
  });
  return Object.fromEntries(entries);
}

/** Reads and checks every row. Throws UsageError with each fault as `FILE:LINE: column: what`. */
export async function readRows(file: string, recipe: Recipe, options: DataOptions = {}): Promise<Row[]> {
  const fixed = fixedValues(recipe, options, false);
  const names = Object.keys(recipe.params).filter((name) => !Object.hasOwn(fixed, name));
  if (names.length === 0) throw new UsageError(`No parameter of the recipe is left to take from ${file}.`);
  const { key, flatten = false, locale = 'en-US' } = options;
  const needed = [...names, ...(key === undefined ? [] : [key])];
  const { header, lines } = headed(file, await tablesIn(file, locale), needed, options.sheet);
  const checks = new Map(names.map((name) => [name, checkFor(recipe, name, flatten)]));

  const faults: string[] = [];
  const keys = new Map<string, number>();
  const rows = lines.map(({ number: line, cells }): Row => {
    const fault = (text: string): string => (faults.push(`${file}:${line}: ${text}`), '');
    const read = (name: string): string => {
      const cell = cells[header.indexOf(columnOf(name))] ?? { fault: 'the line has no such cell.' };
      const value = typeof cell === 'string' ? (checks.get(name)?.(cell) ?? cell) : cell;
      return typeof value === 'string' ? value : fault(`${name}: ${value.fault}`);
    };
    if (overflows(cells, header))
      fault('the line has more cells than the header. Put a value with a separator in quotes.');
    const values = { ...fixed, ...Object.fromEntries(names.map((name) => [name, read(name)])) };
    if (key !== undefined) {
      const value = read(key).trim();
      if (!value) fault(`${key}: the key is empty.`);
      else if (keys.has(digest(value)))
        fault(`${key}: line ${keys.get(digest(value))} has the key "${oneLine(value, 40)}" too.`);
      keys.set(digest(value), line);
    }
    // Neither the row's place nor any other column is part of its content, so sorting and notes change nothing.
    const content = digest(
      ...Object.keys(values)
        .sort()
        .map((name) => values[name] ?? ''),
    );
    const digests = header.flatMap((column, index) => {
      const text = textOf(cells[index]).trim();
      return column && text ? [[column, digest(text)] as const] : [];
    });
    return { line, values, content, cells: Object.fromEntries(digests) };
  });
  if (faults.length === 0) return rows;
  const more = faults.length > MOST_FAULTS ? [`and ${faults.length - MOST_FAULTS} more.`] : [];
  throw new UsageError([...faults.slice(0, MOST_FAULTS), ...more, 'No row was run.'].join('\n'));
}

function overflows(cells: readonly Cell[], header: readonly string[]): boolean {
  return !cells.slice(header.length).every(isEmpty);
}

/** The reading whose header names every column, and its lines below that. */
function headed(
  file: string,
  all: Table[],
  needed: string[],
  sheet: string | undefined,
): { header: string[]; lines: Line[] } {
  const tables = all.filter((table) => sheet === undefined || folded(table.sheet ?? '') === folded(sheet));
  if (tables.length === 0) throw new UsageError(`${file} has no visible sheet "${oneLine(sheet ?? '')}".`);
  const candidates = tables.flatMap((table) =>
    table.lines.slice(0, HEADER_WITHIN).map(({ cells }, index) => {
      const header = cells.map((cell) => columnOf(textOf(cell)));
      return {
        table,
        index,
        cells,
        header,
        missing: needed.filter((name) => !header.includes(columnOf(name))),
      };
    }),
  );
  // A title can be the very name of a lone column, so the widest such line is the header.
  const width = ({ header }: { header: string[] }): number => header.filter(Boolean).length;
  const [best] = candidates.sort((a, b) => a.missing.length - b.missing.length || width(b) - width(a));
  if (!best) throw new UsageError(`${file} ${tables[0]?.fault ?? 'is empty.'}`);
  const { table, index, cells, header, missing } = best;
  if (missing.length > 0) {
    throw new UsageError(
      `${file} has no column ${missing.map((name) => `"${name}"`).join(', ')}. ` +
        `Its header seems to be: ${oneLine(cells.map(textOf).join(', '), 200)}`,
    );
  }
  if (table.fault) throw new UsageError(`${file}, ${table.fault}`);
  const rival = candidates.find((other) => other.missing.length === 0 && other.table.sheet !== table.sheet);
  if (rival)
    throw new UsageError(
      `The sheets "${table.sheet}" and "${rival.table.sheet}" of ${file} both fit. Choose one with --sheet.`,
    );
  const twice = needed.find((name) => header.indexOf(columnOf(name)) !== header.lastIndexOf(columnOf(name)));
  if (twice) throw new UsageError(`${file} has the column "${twice}" twice.`);
  // Files that were joined end to end repeat their header.
  const isHeader = (line: Line): boolean =>
    width(best) > 1 && header.every((column, at) => columnOf(textOf(line.cells[at])) === column);
  return {
    header,
    lines: table.lines.slice(index + 1).filter((line) => !line.cells.every(isEmpty) && !isHeader(line)),
  };
}
