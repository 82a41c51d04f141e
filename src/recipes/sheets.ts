import { convertBinary } from '@borgar/xlsx-convert';
import { ZipArchive } from '@borgar/zip';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '../errors.ts';
import { oneLine } from '../text.ts';
import { HEADER_WITHIN, limitRows, MOST_COLUMNS, type Cell, type Line, type Table } from './tables.ts';

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Sheet = Workbook['sheets'][number];
type Stored = Sheet['cells'][string];

interface Manner {
  book: Workbook;
  locale: string;
  shortDate: string;
}

const MOST_UNPACKED_BYTES = 128 * 2 ** 20;
const LAST_ROW = 2 ** 20;
const HIDDEN = { fault: 'the row is hidden or filtered out. Show it, or delete it.' };
const MERGED = { fault: 'the cell is merged with the one above. Unmerge them, and give each row its value.' };
/** The built-in date formats. A spreadsheet shows them as its user's locale writes a date. */
const LOCAL_DATE = /^m\/d\/yy(?= h:mm$|$)/;
/** How much later the days begin in a workbook that counts from 1904. */
const DAYS_TO_1904 = 1462;

function shortDateIn(locale: string): string {
  const parts = new Intl.DateTimeFormat(locale, { dateStyle: 'short', calendar: 'gregory' }).formatToParts(
    new Date(2001, 1, 3),
  );
  return parts
    .map(({ type, value }) =>
      type === 'literal' ? `"${value}"` : type === 'year' ? 'yyyy' : type.charAt(0).repeat(value.length),
    )
    .join('');
}

async function workbookIn(bytes: Buffer): Promise<Workbook> {
  try {
    const zip = new ZipArchive(new Uint8Array(bytes).buffer);
    const unpacked = zip.files.reduce((sum, path) => sum + (zip.info(path)?.size ?? 0), 0);
    if (unpacked <= MOST_UNPACKED_BYTES) {
      // The converter checks no sums, and would take a damaged digit for the value.
      zip.checkCrc = true;
      for (const path of zip.files) await zip.read(path);
      return await convertBinary(bytes, 'data.xlsx', { skipMerged: false });
    }
  } catch (error) {
    throw new Error(`it is not an XLSX workbook, or it is damaged or has a password (${messageOf(error)}).`);
  }
  throw new Error(`it unpacks to more than the limit of ${MOST_UNPACKED_BYTES / 2 ** 20} MiB.`);
}

/** The visible sheets of a workbook, with each cell as its number format shows it. */
export async function sheetsIn(bytes: Buffer, locale: string): Promise<Table[]> {
  const book = await workbookIn(bytes);
  const manner = { book, locale, shortDate: shortDateIn(locale) };
  return book.sheets.filter(({ hidden }) => !hidden).map((sheet) => tableOf(sheet, manner));
}

/** The column counts from 0, and the row as the sheet numbers it. */
function placeOf(address: string): { column: number; row: number } {
  const [, letters, digits] = /^([A-Z]{1,3})(\d{1,7})$/.exec(address) ?? [];
  if (!letters) throw new Error(`it is damaged: "${oneLine(address, 20)}" is no cell.`);
  const column = Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
  return { column: column - 1, row: Number(digits) };
}

function tableOf({ name, cells, rows = [], merges = [] }: Sheet, manner: Manner): Table {
  const lines = new Map<number, Cell[]>();
  for (const [address, cell] of Object.entries(cells)) {
    const { column, row } = placeOf(address);
    const text = column < MOST_COLUMNS ? shown(cell, manner) : '';
    if (text === '') continue;
    const line = lines.get(row) ?? [];
    line[column] = text;
    lines.set(row, line);
  }
  for (const range of merges) {
    const [from, to] = range.split(':').map(placeOf);
    if (from && to) merge(lines, from, to);
  }
  const hidden = new Set<number>();
  for (const { start, end } of rows.filter(({ size }) => size === 0))
    for (let row = start; row <= Math.min(end, LAST_ROW); row++) if (lines.has(row)) hidden.add(row);

  const sorted = [...lines].filter(([, line]) => line.some(Boolean)).sort(([a], [b]) => a - b);
  // Every row has every column that the header could have. What stands further right is a note.
  const width = Math.max(0, ...sorted.slice(0, HEADER_WITHIN).map(([, line]) => line.length));
  const whole = ([number, line]: [number, Cell[]]): Line => ({
    number,
    cells: Array.from({ length: width }, (_, column) => (hidden.has(number) ? HIDDEN : (line[column] ?? ''))),
  });
  try {
    limitRows(sorted.length);
    return { sheet: name, lines: sorted.map(whole) };
  } catch (error) {
    // Another sheet may be the one that is meant.
    return { sheet: name, lines: sorted.slice(0, HEADER_WITHIN).map(whole), fault: messageOf(error) };
  }
}

/** Only the first cell of a merged range shows. Its value may be meant for each row beside it, or once for all. */
function merge(lines: Map<number, Cell[]>, from: ReturnType<typeof placeOf>, to: typeof from): void {
  const value = lines.get(from.row)?.[from.column];
  for (let row = from.row; row <= to.row; row++) {
    const line = lines.get(row);
    line?.fill('', from.column + (row === from.row ? 1 : 0), to.column + 1);
    if (value && row > from.row && line?.some(Boolean)) line[from.column] = MERGED;
  }
}

function shown(
  { v: value, s: style = 0, t: type, f: formula }: Stored,
  { book, locale, shortDate }: Manner,
): Cell {
  if (type === 'e') return { fault: `it shows the error ${value}.` };
  if (value === undefined || value === null)
    return formula === undefined
      ? ''
      : { fault: 'its formula has no stored result. Open the workbook and save it again.' };
  // Spaces around a text do not show, and do not count in CSV either.
  if (typeof value !== 'number') return typeof value === 'string' ? value.trim() : format('General', value);
  if (Number.isNaN(value)) return { fault: 'its number is damaged.' };
  const pattern = book.styles?.[style]?.numberFormat ?? 'General';
  if (Math.abs(value) >= 1e15)
    return {
      fault: 'a spreadsheet keeps only 15 digits of a number. Format the column as text, and enter it again.',
    };
  // How much of such a number shows depends on the column's width, so all that it holds is typed.
  if (/^(?:General|@)$/i.test(pattern))
    return value.toLocaleString(locale, {
      numberingSystem: 'latn',
      useGrouping: false,
      maximumSignificantDigits: 15,
    });
  const shifted =
    book.calculationProperties?.epoch === 1904 &&
    isDateFormat(pattern) &&
    /[dy]/i.test(pattern.replace(/\[.*?\]/g, ''));
  const serial = shifted ? value + DAYS_TO_1904 : value;
  const text = format(pattern.replace(LOCAL_DATE, shortDate), serial, {
    locale,
    throws: false,
    nbsp: false,
  }).trim();
  return /^#+$/.test(text) ? { fault: `its format ${oneLine(pattern)} cannot show it.` } : text;
}
