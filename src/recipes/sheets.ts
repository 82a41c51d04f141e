import { convertBinary } from '@borgar/xlsx-convert';
import { format, isDateFormat } from 'numfmt';
import { messageOf } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { Cell, Line, Table } from './tables.ts';

type Workbook = Awaited<ReturnType<typeof convertBinary>>;
type Stored = Workbook['sheets'][number]['cells'][string];

interface Manner {
  book: Workbook;
  locale: string;
  shortDate: string;
}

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

/** The visible sheets of a workbook, with each cell as its number format shows it. */
export async function sheetsIn(bytes: Buffer, locale: string): Promise<Table[]> {
  const book = await convertBinary(bytes, 'data.xlsx').catch((error: unknown) => {
    throw new Error(`it is not an XLSX workbook, or it has a password (${messageOf(error)}).`);
  });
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
        const unseen = text !== '' && hidden.some(({ start, end }) => start <= number && number <= end);
        const column = Array.from(letters).reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0);
        line.cells[column - 1] = unseen
          ? { fault: 'the row is hidden or filtered out. Show it, or delete it.' }
          : text;
        lines.set(number, line);
      }
      const width = [...lines.values()].reduce((most, line) => Math.max(most, line.cells.length), 0);
      const filled = [...lines.values()].map(({ number, cells: some }) => ({
        number,
        cells: Array.from({ length: width }, (_, column) => some[column] ?? ''),
      }));
      return { sheet: name, lines: filled.sort((a, b) => a.number - b.number) };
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
