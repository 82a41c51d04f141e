import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { constants, deflateRawSync } from 'node:zlib';
import { ZipArchive } from '@borgar/zip';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { readRecipe } from '../../src/recipes/file.ts';
import { readRows } from '../../src/recipes/rows.ts';
import { recipeSchema } from '../../src/recipes/schema.ts';
import { fill, templateOf } from '../../src/recipes/template.ts';
import { strokesOf } from '../../src/recipes/typing.ts';
import { folder } from '../support/files.js';

const FILE = fileURLToPath(new URL('../../examples/recipes/web-form/recipe.yaml', import.meta.url));
const { recipe } = readRecipe(FILE);

async function read(content, name = 'rows.csv', options = {}) {
  const rows = await readRows(join(folder({ [name]: content }), name), recipe, options);
  return rows.map(({ values }) => [values.customer, values.part, values.note]);
}

test.for([
  ['commas', 'customer,part,note\n"Rossi, Anna",007,\nMüller,12345678901234567890,x\n'],
  ['semicolons and CRLF', 'customer;part;note\r\nRossi, Anna;007;\r\nMüller;12345678901234567890;x'],
  ['tabs and a BOM', '\ufeffcustomer\tpart\tnote\nRossi, Anna\t007\t\nMüller\t12345678901234567890\tx\n'],
  [
    'a title, empty rows and other columns',
    'Orders, March\n\nNo;NOTE; Part ;Customer\n;;;\n1;;007;Rossi, Anna\n\n2;x;12345678901234567890;Müller\n',
  ],
  [
    'padding and protected zeros',
    'customer, part, note\n "Rossi, Anna" , ="007",\nMüller , 12345678901234567890 , x\n',
  ],
  [
    'JSON Lines',
    '{"Customer":"Rossi, Anna","part":"007","note":null}\r\n\n{"note":"x","part":12345678901234567890,"customer":"Müller"}',
    'rows.jsonl',
  ],
])('a file with %s gives the same rows', async ([, content, name]) => {
  expect(await read(content, name)).toEqual([
    ['Rossi, Anna', '007', ''],
    ['Müller', '12345678901234567890', 'x'],
  ]);
});

test.for([
  ['a missing column', 'customer,note\nA,b', 'no column "part"'],
  ['a column twice', 'customer,part,note,Part\nA,1,,2', '"part" twice'],
  [
    'a line break in a one-line field',
    'customer,part,note\nA,1,"x\ny"\n"B\nC",2,',
    ':4: customer: it holds a line break',
  ],
  ['a tab in a text area', 'customer,part,note\nA,1,"x\ty"', ':2: note: it holds a tab'],
  ['a control character', 'customer,part,note\nA\x1b,1,', 'control character'],
  ['an empty cell that is required', 'customer,part,note\nA,,', ':2: part: it is empty'],
  ['a comma without quotes', 'customer,part,note\nRossi, Anna,1,x', 'more cells than the header'],
  ['a total at the foot', 'customer,part,note\nA,1,\nTotal: 1', ':3: part'],
  ['a quote that is never closed', 'customer,part,note\nA,1,"x\nB,2,y', 'line 2'],
  ['a number that has lost its digits', 'customer,part,note\nA,1.23457E+19,', 'digits'],
  ['another encoding', Buffer.from('customer,part,note\nMüller,1,', 'latin1'), 'not UTF-8'],
  ['a JSON array', '[{"customer":"A"}]', 'line 1 is not one JSON object', 'rows.jsonl'],
  ['text in place of a workbook', 'customer,part,note', 'not an XLSX workbook', 'rows.xlsx'],
])('%s is refused with its cause', async ([, content, cause, name]) => {
  await expect(read(content, name)).rejects.toMatchObject({
    name: 'UsageError',
    message: expect.stringContaining(cause),
  });
});

test('--flatten types a space only for what the field cannot take', async () => {
  expect(await read('customer,part,note\n"A\r\nB",1,"x\ty\nz"', 'rows.csv', { flatten: true })).toEqual([
    ['A B', '1', 'x y\nz'],
  ]);
});

/** A workbook whose `part` column holds each [number, format], where a format is a code or a built-in one's id. */
async function workbook(parts, properties = '', edit = (sheet) => sheet) {
  const words = (at, text) => `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>`;
  const rows = parts.map(
    ([value, , attributes = ''], index) =>
      `<row r="${index + 4}" ${attributes}>${words(`A${index + 4}`, 'A')}<c r="B${index + 4}" s="${index + 1}"><v>${value}</v></c></row>`,
  );
  const idOf = ([, code], index) => (typeof code === 'number' ? code : 164 + index);
  const codes = parts.map((part, index) =>
    idOf(part, index) < 164 ? '' : `<numFmt numFmtId="${idOf(part, index)}" formatCode="${part[1]}"/>`,
  );
  const relations = (...targets) =>
    `<Relationships>${targets.map(([type, target]) => `<Relationship Id="${type}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const zip = new ZipArchive();
  for (const [path, text] of Object.entries({
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/_rels/workbook.xml.rels': relations(['worksheet', 'sheet.xml'], ['styles', 'styles.xml']),
    'xl/workbook.xml': `<workbook xmlns:r="r"><workbookPr ${properties}/><sheets><sheet name="Orders" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    'xl/styles.xml': `<styleSheet><numFmts>${codes.join('')}</numFmts><cellXfs><xf numFmtId="0"/>${parts.map((part, index) => `<xf numFmtId="${idOf(part, index)}" applyNumberFormat="1"/>`).join('')}</cellXfs></styleSheet>`,
    'xl/sheet.xml': `<worksheet><sheetData><row r="1">${words('A1', 'March')}</row><row r="3">${words('A3', 'Customer') + words('B3', 'PART') + words('C3', 'note')}</row>${rows.join('')}</sheetData></worksheet>`,
  }))
    await zip.write(path, path === 'xl/sheet.xml' ? edit(text) : text, 'store');
  return Buffer.from(zip.toArrayBuffer());
}
const partsIn = async (book, options) =>
  (await read(await book, 'rows.xlsx', options)).map(([, part]) => part);

test("a workbook's numbers and dates are read as the sheet shows them", async () => {
  const book = workbook([
    [417, '00000'],
    [123456789012345, 0],
    [0.1 + 0.2, 0],
    [1234.5, '#,##0.00'],
    [0.25, 9],
    [45688, 'dd.mm.yyyy'],
    [45691, 14],
    [0.75, 'hh:mm'],
  ]);
  expect(await partsIn(book)).toEqual([
    '00417',
    '123456789012345',
    '0.3',
    '1,234.50',
    '25%',
    '31.01.2025',
    '2/3/2025',
    '18:00',
  ]);
  expect((await partsIn(book, { locale: 'it-IT' })).slice(2, 7)).toEqual([
    '0,3',
    '1.234,50',
    '25%',
    '31.01.2025',
    '03/02/2025',
  ]);
  expect(await partsIn(workbook([[45688 - 1462, 'yyyy-mm-dd']], 'date1904="1"'))).toEqual(['2025-01-31']);
});

test('a hidden row, or a number too long for a workbook, is refused', async () => {
  await expect(partsIn(workbook([[1, 0, 'hidden="1"']]))).rejects.toThrow(':4: customer: the row is hidden');
  await expect(partsIn(workbook([[1234567890123456000, 0]]))).rejects.toThrow('only 15 digits');
});

test('a workbook that unpacks to a huge size is refused unread', async () => {
  const zip = new ZipArchive();
  await zip.write('xl/sheet.xml', Buffer.alloc(129 * 2 ** 20));
  await expect(partsIn(Buffer.from(zip.toArrayBuffer()))).rejects.toThrow('unpacks to more');
});

const ROWS = [
  [417, 0],
  [418, 0],
];
const edited = (from, to) => workbook(ROWS, '', (sheet) => sheet.replace(from, to));
const merged = (range) =>
  edited('</sheetData>', `</sheetData><mergeCells><mergeCell ref="${range}"/></mergeCells>`);

test.for([
  ['XML that is cut off', () => edited(/<v>418.*/, ''), 'damaged'],
  ['a cell at no address', () => edited('"B5"', '"ZZZZZZZZZ99999999999"'), 'is no cell'],
  ['a number that is none', () => edited('418', 'abc'), ':5: part: its number is damaged'],
  [
    'a digit that changed on the disk',
    async () => Buffer.from((await workbook(ROWS)).toString('latin1').replace('418', '419'), 'latin1'),
    'CRC',
  ],
  ['a value that is merged over two rows', () => merged('B4:B5'), ':5: part: the cell is merged'],
])('a workbook with %s is refused', async ([, book, cause]) => {
  await expect(partsIn(book())).rejects.toThrow(cause);
});

test.for([
  [
    'a note in the last cell of the sheet',
    () =>
      edited(
        '</row></sheetData>',
        '<c r="XFD1048576"><v>1</v></c></row><row r="1e300" hidden="1"/></sheetData>',
      ),
  ],
  [
    'spaces around a text',
    () =>
      edited(/<c r="B5".*?<\/c>/, '<c r="B5" t="inlineStr"><is><t xml:space="preserve"> 418 </t></is></c>'),
  ],
  ['a title that is merged across', () => merged('A1:XFD2')],
])('a workbook with %s has its rows and no more', async ([, book]) => {
  expect(await partsIn(book())).toEqual(['417', '418']);
});

test('a workbook that unpacks to far more than it declares ends only its reader', async () => {
  const zip = new ZipArchive();
  const mebibyte = deflateRawSync(Buffer.alloc(2 ** 20), { finishFlush: constants.Z_FULL_FLUSH });
  await zip.write(
    'xl/sheet.xml',
    Buffer.concat([...Array(3000).fill(mebibyte), deflateRawSync('')]),
    'store',
  );
  const bytes = Buffer.from(zip.toArrayBuffer());
  // The directory now says that the stored bytes are deflated.
  bytes.writeUInt16LE(8, bytes.lastIndexOf('PK\x01\x02') + 10);
  await expect(partsIn(bytes)).rejects.toThrow(/more than 2048 MiB|allocation failed/);
});

test.for([
  ['rows.csv', `customer,part,note\n${'a,1,\n'.repeat(101_000)}`, '100,000 rows'],
  ['rows.jsonl', Array.from({ length: 600 }, (_, at) => `{"k${at}":1}`).join('\n'), '500 keys'],
])('%s past a limit is refused', async ([name, content, limit]) => {
  await expect(read(content, name)).rejects.toThrow(`more than the limit of ${limit}`);
});

test('empty rows at the foot of a file do not count, and an endless line is refused', async () => {
  expect(await read(`customer,part,note\na,1,\n${',,\n'.repeat(200_000)}`)).toEqual([['a', '1', '']]);
  await expect(read(`customer,part,note${','.repeat(2e6)}`)).rejects.toThrow('a million characters');
});

const text = fc
  .array(fc.constantFrom('{', '}', '{{', '}}', 'secret:', 'KEY', 'a', ' ', '{{a}}', "'"))
  .map((parts) => parts.join(''));

test('whatever was typed comes back from its template', () => {
  fc.assert(fc.property(text, (typed) => fill(templateOf(typed, { a: 'KEY' }), { a: 'KEY' }) === typed));
});

test('no values, alone or side by side, reach the gate as a secret', () => {
  fc.assert(
    fc.property(text, text, (a, b) => {
      const typed = strokesOf({ do: 'type', text: '{{a}}{{b}}' }, {}, { a, b }).map((stroke) => stroke.text);
      expect([typed.join(''), typed.filter((block) => block.includes('{{secret:'))]).toEqual([a + b, []]);
    }),
  );
});

test.for([
  ['{{part}}', '{{prat}}', /:\d+: steps\[3\].text: \{\{prat\}\} is not among the params/],
  ['format: 1', 'format: 2', /format 1/],
  ['{ role: entry, name: Note }', '{ point: [5, 5] }', /clicked blind/],
  ['{ role: entry, name: Note }', '{ patch: ../../a.png }', /below the folder/],
  ['{ role: entry, name: Note }', '{ patch: a.png }', /needs the picture/],
  [/end:[^]*/, 'end: {}', /what must be true/],
])('a recipe with %s changed to %s is refused', ([old, edited, cause]) => {
  const file = join(folder({ 'a.yaml': readFileSync(FILE, 'utf8').replace(old, edited) }), 'a.yaml');
  expect(() => readRecipe(file)).toThrow(cause);
});

test('the published JSON Schema is current (vitest --update writes it)', async () => {
  const schema = z.toJSONSchema(recipeSchema, { target: 'draft-7', io: 'input', reused: 'ref' });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(
    '../../schemas/recipe.schema.json',
  );
});
