import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UsageError } from '../../src/errors.ts';
import { matchesHost, parseHostPattern } from '../../src/policy/hosts.ts';
import { categoryOf } from '../../src/policy/labels.ts';
import { matchesPattern, parsePattern } from '../../src/policy/pattern.ts';
import { findCardNumbers, findPersonalData, findTokens } from '../../src/policy/sensitive-text.ts';

describe('labels', () => {
  const category = (name, role = 'push button', added = {}) => categoryOf({ role, name }, added);

  test.each([
    [
      'send',
      'Send|SEND MESSAGE|Submit|✉ Send (Ctrl+Enter)|Se\u200bnd|Invia|Отправить|Nachricht senden|Envoyer|Enviar',
    ],
    ['publish', 'Publish|Post|Post comment|Pubblica|Опубликовать|Veröffentlichen|Publier|Publicar'],
    [
      'pay',
      'Pay €12|Buy now|Place order|Confirm and pay|Submit payment|Send $50|Paga ora|Оплатить|Подтвердить платёж|Zahlungspflichtig bestellen|Jetzt kaufen|KAUF ABSCHLIESSEN|Kauf abschließen|Payer|Comprar ahora|Jetzt kaufen für 9,99 €|Jetzt bestellen – CHF 20|Book now for $120|Order now · $5|Purchase $9.99',
    ],
    ['terms', 'I agree|Accept all|Accetto|Принять|Alle akzeptieren|J’accepte|Acepto'],
    ['change', 'Delete|Yes, delete it|Save changes|Elimina|Удалить|Konto löschen|Supprimer|Eliminar'],
    [
      undefined,
      'Search|Sender|Sent|Posts|Post office|Payment history|Order by date|Orders|Payroll|Cancel|Sign in|Log in|Next|Deleted items|Saved searches|Save as PDF|Remove filter|Publisher|Agreement|Add to cart|Cerca|Ordina per data|Posta inviata|Pagamenti|Поиск|Отправленные|Absender|Gesendet|Zahlen und Fakten|Bestellungen|Rechercher|Commandes|Buscar|Enviados|',
    ],
  ])('mean %s', (expected, names) => {
    for (const name of names.split('|')) expect(category(name), name).toBe(expected);
  });

  test('on a choice count only for terms, and not at all in a headline or a tab', () => {
    expect(category('I have read and accept the terms of service', 'check box')).toBe('terms');
    expect(category('Send me a copy', 'check box')).toBeUndefined();
    expect(category('Pay by card', 'radio button')).toBeUndefined();
    expect(category('Buy now, pay later firms face new rules', 'link')).toBeUndefined();
    expect(category('Send', 'page tab')).toBeUndefined();
    expect(category('Delete', 'link')).toBe('change');
  });

  test("include a policy's own, as whole words", () => {
    const added = { pay: ['Settle invoice'], send: ['送信'] };
    expect(category('Now settle invoice 7', 'link', added)).toBe('pay');
    expect(category('Settle invoices', 'link', added)).toBeUndefined();
    expect(category('メールを送信する', 'push button', added)).toBe('send');
  });
});

describe('hosts', () => {
  test.each([
    ['Example.COM', 'https://example.com.:8443/', true],
    ['example.com', 'https://example.com.other.test/', false],
    ['example.com', 'https://www.example.com/', false],
    ['example.com', 'ftp://example.com/', false],
    ['example.com:443', 'wss://example.com/', true],
    ['example.com:80', 'https://example.com/', false],
    ['*.example.com', 'https://a.b.example.com/', true],
    ['*.example.com', 'https://example.com/', false],
    ['*.example.com', 'https://badexample.com/', false],
    ['пример.test', 'https://xn--e1afmkfd.test/', true],
    ['[::1]:8080', 'http://[0::1]:8080/', true],
    ['*', 'https://any.test/', true],
    ['*', 'file:///workspace/a', false],
  ])('%s against %s is %s', (pattern, url, expected) => {
    expect(matchesHost(parseHostPattern(pattern), url)).toBe(expected);
  });

  test.each([
    '',
    '*.',
    'https://example.com',
    'example.com/a',
    'a*.com',
    '*.*.com',
    'a.com:0',
    'a.com:70000',
    'a.com,b.com',
    'me@a.com',
  ])('%j is refused', (text) => expect(() => parseHostPattern(text)).toThrow(UsageError));
});

test('a pattern matches what the same regular expression would', () => {
  const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
  fc.assert(
    fc.property(of('a', 'b', '*'), of('a', 'b'), (pattern, text) => {
      expect(matchesPattern(parsePattern(pattern), text)).toBe(
        new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text),
      );
    }),
    { numRuns: 2000 },
  );
});

describe('sensitive text', () => {
  const found = (find, text) => find(text).map(({ start, end }) => text.slice(start, end));

  test.each([
    '4111111111111111',
    '4111 1111 1111 1111',
    '5555-5555-5555-4444',
    '3782 822463 10005',
    '2200\u00a00000\u00a00000\u00a00004',
  ])('includes the card %s, among other digits too', (card) => {
    for (const text of [card, `Card:${card}.`, `1999 ${card} 12/29`, `7,${card},12`, `卡${card}号`]) {
      expect(found(findCardNumbers, text)).toEqual([card]);
    }
  });

  test.each([
    '4111 1111 1111 1112',
    '9111111111111110',
    '0.4111111111111111',
    '41111111111111110000000',
    '4006381333931',
    '2024 2025 2026 2027',
  ])('does not include %s', (text) => expect(findCardNumbers(text)).toEqual([]));

  test.each([
    'name@example.com',
    '+39 02 1234 5678',
    '(212) 555-0142',
    'DE89 3704 0044 0532 0130 00',
    '078-05-1120',
    'RSSMRA85T10A562S',
    '112-233-445 95',
  ])('includes the personal %s', (text) =>
    expect(found(findPersonalData, `see ${text} here`)).toEqual([text]),
  );

  test('does not include ordinary office figures', () => {
    const text =
      'INV-2026-0042 of 2026-08-01 12:30 +0200, +1 250 000.00, logo@2x.png, DE00 3704 0044 0532 0130 00, task-management-for-small-and-large-teams';
    expect([...findPersonalData(text), ...findTokens(text)]).toEqual([]);
  });

  test('includes keys and tokens', () => {
    const fence = (word) => `-----${word} RSA PRIVATE KEY-----`;
    for (const token of [
      `sk-ant-${'a1'.repeat(20)}`,
      `ghp_${'a'.repeat(36)}`,
      `AKIA${'A'.repeat(16)}`,
      `${fence('BEGIN')}\nabc\n${fence('END')}`,
    ]) {
      expect(found(findTokens, `key="${token}" next`)).toEqual([token]);
    }
  });

  test.each(['1', '1111 ', 'a', 'a.', 'a@', 'eyJ', '+1 ', 'AB12 ', '-----BEGIN PRIVATE KEY-----'])(
    'is sought through a megabyte of %j',
    (unit) => {
      const text = unit.repeat(1_000_000 / unit.length);
      expect(findCardNumbers(text)).toEqual([]);
      expect([...findPersonalData(text), ...findTokens(text)].every(({ start, end }) => start < end)).toBe(
        true,
      );
    },
  );
});
