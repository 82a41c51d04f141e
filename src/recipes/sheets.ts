import { convertBinary } from '@borgar/xlsx-convert';
import { ZipArchive } from '@borgar/zip';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '../errors.ts';
import { oneLine } from '../text.ts';
import { HEADER_WITHIN, type Cell, type Line, type Table } from './tables.ts';

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Stored = Workbook['sheets'][number]['cells'][string];

interface Manner {
  book: Workbook;
  locale: string;
  shortDate: string;
}

const MOST_UNPACKED_BYTES = 128 * 2 ** 20;
const MOST_COLUMNS = 500;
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
    if (unpacked <= MOST_UNPACKED_BYTES) return await convertBinary(bytes, 'data.xlsx');
  } catch (error) {
    throw new Error(`it is not an XLSX workbook, or it has a password (${messageOf(error)}).`);
  }
  throw new Error(`it unpacks to more than the limit of ${MOST_UNPACKED_BYTES / 2 ** 20} MiB.`);
}

/** The visible sheets of a workbook, with each cell as its number format shows it. */
export async function sheetsIn(bytes: Buffer, locale: string): Promise<Table[]> {
  const book = await workbookIn(bytes);
  const manner = { book, locale, shortDate: shortDateIn(locale) };
  return book.sheets
    .filter(({ hidden }) => !hidden)
    .map(({ name, cells, rows = [] }) => {
      const hidden = rows.filter(({ size }) => size === 0);
      const lines = new Map<number, Line>();
      for (const [address, cell] of Object.entries(cells)) {
        const [, letters = '', digits] = /^([A-Z]+)(\d+)$/.exec(address) ?? [];
        const number = Number(digits);
        const line = lines.get(number) ?? { number, cells: [] };
        const text = shown(cell, manner);
        if (text === '') continue;
        const unseen = hidden.some(({ start, end }) => start <= number && number <= end);
        const column = Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
        line.cells[column - 1] = unseen
          ? { fault: 'the row is hidden or filtered out. Show it, or delete it.' }
          : text;
        lines.set(number, line);
      }
      const sorted = [...lines.values()].sort((a, b) => a.number - b.number);
      // Every row has every column that the header could have. What stands further right is a note.
      const width = Math.min(
        MOST_COLUMNS,
        Math.max(0, ...sorted.slice(0, HEADER_WITHIN).map((line) => line.cells.length)),
      );
      for (const line of sorted)
        line.cells = Array.from({ length: width }, (_, column) => line.cells[column] ?? '');
      return { sheet: name, lines: sorted };
    });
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
  if (typeof value !== 'number') return typeof value === 'string' ? value : format('General', value);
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
