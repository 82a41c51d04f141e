// Small documents in which every card number is magenta and all other text is green.

export const SECRET = '#ff00ff';
export const PLAIN = '#00c800';

const NUMBER = /\d{4}(?: \d{4}){3}/;
const SPACES = ['office', 'text', 'table', 'style']
  .map((name) => `xmlns:${name}="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`)
  .join(' ');

function openDocument(type, family, body) {
  const styles = Object.entries({ secret: SECRET, plain: PLAIN }).map(
    ([name, colour]) =>
      `<style:style style:name="${name}" style:family="${family}"><style:text-properties fo:color="${colour}" fo:font-weight="bold"/></style:style>`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>
<office:document ${SPACES} xmlns:fo="urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0"
 office:version="1.2" office:mimetype="application/vnd.oasis.opendocument.${type}">
<office:automatic-styles>${styles.join('')}</office:automatic-styles>
<office:body><office:${type}>${body}</office:${type}></office:body></office:document>`;
}

export function text(paragraphs) {
  const body = paragraphs.map(
    (line) =>
      `<text:p>${line.replace(NUMBER, '<text:span text:style-name="secret">$&</text:span>')}</text:p>`,
  );
  return openDocument('text', 'text', body.join(''));
}

/** A row that starts with `Hidden` is hidden. A number's cell is merged with others if `span` says so. */
export function sheet(rows, span = [1, 1]) {
  const merged = `table:number-columns-spanned="${span[0]}" table:number-rows-spanned="${span[1]}"`;
  const cell = (value) =>
    `<table:table-cell table:style-name="${NUMBER.test(value) ? 'secret' : 'plain'}" ${NUMBER.test(value) && span.some((count) => count > 1) ? merged : ''} office:value-type="string"><text:p>${value}</text:p></table:table-cell>`;
  const body = rows.map(
    (row) =>
      `<table:table-row table:visibility="${row[0] === 'Hidden' ? 'collapse' : 'visible'}">${row.map(cell).join('')}</table:table-row>`,
  );
  return openDocument(
    'spreadsheet',
    'table-cell',
    `<table:table table:name="One">${body.join('')}</table:table>`,
  );
}

/** One line on each page. Readers rebuild the missing table of offsets. */
export function pdf(lines) {
  const pages = lines.flatMap((line, page) => {
    const content = `BT /F 14 Tf ${NUMBER.test(line) ? '1 0 1' : '0 0 0'} rg 40 100 Td (${line}) Tj ET`;
    return [
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 500 200] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * page} 0 R >>`,
      `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
    ];
  });
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${lines.length} /Kids [${lines.map((_, page) => `${4 + 2 * page} 0 R`).join(' ')}] >>`,
    '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages,
  ];
  return `%PDF-1.4\n${objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}
