import { readFileSync, statSync } from 'node:fs';
import { extname } from 'node:path';
import { parse } from 'csv-parse/sync';
import { isRecord } from '../actions/fields.ts';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { folded } from './template.ts';
import { readWorkbook } from './workbook.ts';

/** How far down the header may be, below a title and notes. */
export const HEADER_WITHIN = 50;
export const MOST_COLUMNS = 500;
const MOST_ROWS = 100_000;
const LONG_LINE = /^.{1000001}/m;
const SEPARATORS = [',', ';', '\t', '|'];
const MOST_BYTES = 32 * 2 ** 20;

/** A cell's text, or why it has none that can be trusted. */
export type Cell = string | { fault: string };

export interface Line {
  /** As an editor or a spreadsheet counts. */
  number: number;
  cells: Cell[];
}

/** One way to read a file: by a separator, or as one of its sheets. */
export interface Table {
  sheet?: string;
  lines: Line[];
  /** Why the reading ended early. */
  fault?: string;
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as "CSV UTF-8" or as XLSX.',
};

/** `First name`, `first_name` and `FIRST-NAME` are one column. */
export function columnOf(name: string): string {
  return folded(name).replace(/[_\p{Pd}\p{Cf}]/gu, '');
}

/** Throws for a table that has grown too long. Its header and a title come on top of the limit. */
export function limitRows(count: number): void {
  if (count > MOST_ROWS + HEADER_WITHIN)
    throw new Error(`it has more than the limit of ${MOST_ROWS.toLocaleString('en')} rows. Split it.`);
}

/** The readings of a data file, among which its header decides. Throws UsageError. */
export async function tablesIn(file: string, locale: string): Promise<Table[]> {
  const ending = extname(file).toLowerCase();
  try {
    const found = statSync(file);
    if (!found.isFile()) throw new Error('it is not a regular file.');
    if (found.size > MOST_BYTES)
      throw new Error(`it is larger than the limit of ${MOST_BYTES / 2 ** 20} MiB.`);
    if (['.xls', '.ods', '.numbers'].includes(ending)) throw new Error('save it as XLSX or CSV.');
    const bytes = readFileSync(file);
    if (/^\.xls[xm]$/.test(ending)) return await readWorkbook(bytes, locale);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
    if (/^\.(?:jsonl|ndjson|json)$/.test(ending)) return [jsonLines(text)];
    if (LONG_LINE.test(text)) throw new Error('it has a line of more than a million characters.');
    const rows = withoutEmptyEnd(text.replace(/\r\n?/g, '\n'));
    return SEPARATORS.map((delimiter) => delimited(rows, delimiter));
  } catch (error) {
    throw new UsageError(
      `Cannot read ${file}: ${CAUSES[codeOf(error) ?? ''] ?? oneLine(messageOf(error), 300)}`,
    );
  }
}

/** A sheet that was formatted to its foot is saved with a million empty rows. */
function withoutEmptyEnd(text: string): string {
  const blanks = new Set([...SEPARATORS, ' ', '\n']);
  let end = text.length;
  while (blanks.has(text.charAt(end - 1))) end--;
  const lineEnd = text.indexOf('\n', end);
  return lineEnd < 0 ? text : text.slice(0, lineEnd);
}

function delimited(text: string, delimiter: string): Table {
  const lines: Line[] = [];
  let number = 1;
  const keep = (cells: string[], { lines: last }: { lines: number }): null => {
    limitRows(lines.push({ number, cells: cells.slice(0, MOST_COLUMNS).map(unmangled) }));
    number = last + 1;
    return null;
  };
  try {
    parse(text, {
      delimiter,
      relax_column_count: true,
      relax_quotes: true,
      ltrim: true,
      rtrim: true,
      on_record: keep,
    });
    return { lines };
  } catch (error) {
    return { lines, fault: `line ${number}: ${oneLine(messageOf(error))}` };
  }
}

function unmangled(text: string): Cell {
  if (/^\d[.,]\d+E\+\d\d$/.test(text))
    return {
      fault: `${text} is a long number whose digits a spreadsheet has dropped. Format the column as text.`,
    };
  // This is how an export keeps leading zeros from a spreadsheet, which shows only what is between the quotes.
  return /^="([^"]*)"$/.exec(text)?.[1] ?? text;
}

/** The header is made of every key that occurs. A line that lacks one has a fault there. */
function jsonLines(text: string): Table {
  const columns = new Map<string, number>();
  let count = 0;
  const lines = text.split(/\r\n?|\n/).flatMap((line, index): Line[] => {
    if (line.trim() === '') return [];
    limitRows(++count);
    const cells: Cell[] = [];
    for (const [key, value] of Object.entries(objectOn(line, index + 1))) {
      const column = columns.get(columnOf(key)) ?? columns.size;
      columns.set(columnOf(key), column);
      if (column >= MOST_COLUMNS) throw new Error(`it has more than the limit of ${MOST_COLUMNS} keys.`);
      if (column in cells) throw new Error(`line ${index + 1} has the key "${oneLine(key)}" twice.`);
      cells[column] =
        typeof value === 'string' || typeof value === 'boolean'
          ? String(value)
          : value === null
            ? ''
            : { fault: 'it is a list or an object, not text.' };
    }
    return [{ number: index + 1, cells }];
  });
  return { lines: lines.length === 0 ? [] : [{ number: 0, cells: [...columns.keys()] }, ...lines] };
}

function objectOn(line: string, number: number): Record<string, unknown> {
  try {
    // Numbers are read as they are written. As numbers, 12.50 would lose its zero and a long one its end.
    const value: unknown = JSON.parse(
      line.replace(/"(?:[^"\\]|\\.)*"?|-?\d[\d.eE+-]*/g, (token) =>
        token.startsWith('"') ? token : `"${token}"`,
      ),
    );
    if (isRecord(value)) return value;
  } catch {
    // The parser's message would count places in the line as it is after the change above.
  }
  throw new Error(
    `line ${number} is not one JSON object. Write each row as {"column": "value"} on a line of its own.`,
  );
}
