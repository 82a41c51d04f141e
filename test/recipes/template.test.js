import { expect, test } from 'vitest';
import { matches } from '../../src/recipes/template.ts';

test('a title fits its pattern with any kind of dash, and not with another name', () => {
  const fits = (title) => matches('{{file}} - LibreOffice *', { file: 'stock.ods' }, title);

  expect(['-', '–', '—'].map((dash) => fits(`stock.ods ${dash} LibreOffice Calc`))).toEqual([
    true,
    true,
    true,
  ]);
  expect(fits('other.ods — LibreOffice Calc')).toBe(false);
});
