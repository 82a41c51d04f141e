import type { Span } from '../actions/observation.ts';

// Every expression here has bounded repeats or cannot start inside a word, so time grows with the text alone.

/** Issuer prefixes, each with the lengths that it is issued in. */
const ISSUERS: readonly [RegExp, readonly number[]][] = [
  [/^4/, [16, 19]], // Visa. Its retired 13-digit numbers would match barcodes.
  [/^(?:5[1-5]|222[1-9]|22[3-9]|2[3-6]|27[01]|2720)/, [16]], // Mastercard
  [/^3[47]/, [15]], // American Express
  [/^(?:30[0-5]|3[689])/, [14, 16]], // Diners Club
  [/^35(?:2[89]|[3-8])/, [16, 19]], // JCB
  [/^(?:6011|64[4-9]|65|62)/, [16, 19]], // Discover, UnionPay
  [/^220[0-4]/, [16, 19]], // Mir
  [/^(?:5018|5020|5038|5893|6304|6759|676[1-3])/, [16, 18, 19]], // Maestro
];
/**
 * The ways in which a number is grouped. Each only looks ahead, so that every start is tried: a number may
 * follow other digits, and be followed by its expiry date.
 */
const CARD_SHAPES = [
  String.raw`\d{4}(?:_\d{4}){3}_\d{2,3}`,
  String.raw`\d{4}(?:_\d{4}){3}`,
  String.raw`\d{4}_\d{6}_\d{4,5}`,
  // Not the decimals of a computed figure.
  String.raw`(?<!\d\.)\d{14,19}`,
].map((shape) => {
  const number = shape.replaceAll('_', String.raw`[\p{Zs}\p{Pd}.]{1,3}`);
  return new RegExp(String.raw`(?<![A-Za-z\d])(?=(${number})(?![A-Za-z\d]))`, 'gu');
});

const TOKENS: readonly [string, RegExp][] = [
  [
    'private key',
    /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!----)){0,16384}(?:-----END [A-Z ]{0,40}-----)?/g,
  ],
  [
    'API key',
    /(?<![\w-])(?:sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z\d]{32,}|[sr]k_(?:live|test)_[A-Za-z\d]{16,})/g,
  ],
  ['API key', /(?<![\w-])(?:(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{35}|SG\.[\w-]{22}\.[\w-]{43})(?![\w-])/g],
  [
    'access token',
    /(?<![\w-])(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{40,}|glpat-[\w-]{20,}|npm_[A-Za-z\d]{36,}|hf_[A-Za-z\d]{30,}|xox[abeprs]-[\w-]{20,})/g,
  ],
  ['access token', /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}/g],
];

const PERSONAL: readonly [string, RegExp, ((text: string) => boolean)?][] = [
  [
    'email address',
    /(?<![\p{L}\p{N}._%+-])[\p{L}\p{N}._%+-]{1,64}@(?:[\p{L}\p{N}-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)\p{L}{2,24}/gu,
  ],
  [
    'phone number',
    /(?<![\p{L}\p{N}+])\+[1-9](?:[ ()-]{0,2}\d){9,14}(?![.,]?\d)|(?<!\d)(?:8 ?)?\(\d{3}\) ?\d{3}-\d{2}-?\d{2}(?!\d)/gu,
  ],
  ['bank account', /\b[A-Z]{2}\d{2}(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g, isIban],
  ['social security number', /(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d{2}-(?!0000)\d{4}(?![\w-])/g],
  ['tax code', /\b[A-Z]{6}\d{2}[ABCDEHLMPRST]\d{2}[A-Z]\d{3}[A-Z]\b/g],
  ['insurance number', /(?<![\w-])\d{3}-\d{3}-\d{3}[ -]\d{2}(?![\w-])/g, isSnils],
];

/** Numbers with an issuer's prefix and length and a right check digit. */
export function findCardNumbers(text: string): Span[] {
  if (!/\d{4}/.test(text)) return [];
  return CARD_SHAPES.flatMap((shape) => [...text.matchAll(shape)])
    .filter(({ 1: found = '' }) => isCard(found.replace(/\D/g, '')))
    .map(({ 1: found = '', index }) => ({ start: index, end: index + found.length, label: 'card number' }));
}

/** Keys and tokens whose issuers give them a shape of their own. */
export function findTokens(text: string): Span[] {
  return TOKENS.flatMap(([label, shape]) => find(text, label, shape));
}

/** Personal data that has a shape. Names and street addresses have none. */
export function findPersonalData(text: string): Span[] {
  return PERSONAL.flatMap(([label, shape, valid]) => find(text, label, shape, valid));
}

function find(text: string, label: string, shape: RegExp, valid?: (text: string) => boolean): Span[] {
  return [...text.matchAll(shape)]
    .filter(([found]) => valid?.(found) ?? true)
    .map(({ 0: found, index }) => ({ start: index, end: index + found.length, label }));
}

function isCard(digits: string): boolean {
  if (!ISSUERS.some(([prefix, lengths]) => lengths.includes(digits.length) && prefix.test(digits)))
    return false;
  const sum = digits
    .split('')
    .reverse()
    .map((digit, place) => Number(digit) * (1 + (place % 2)))
    .reduce((total, value) => total + (value > 9 ? value - 9 : value), 0);
  return sum % 10 === 0;
}

/** The match may have run on into a word that follows, such as `EUR`, so shorter ones are tried too. */
function isIban(text: string): boolean {
  const groups = text.split(' ');
  return groups.some((_group, index) => {
    const iban = groups.slice(0, index + 1).join('');
    const digits = (iban.slice(4) + iban.slice(0, 4)).replace(/[A-Z]/g, (letter) =>
      String(parseInt(letter, 36)),
    );
    return iban.length >= 15 && BigInt(digits) % 97n === 1n;
  });
}

/** The Russian insurance number: nine digits weighted 9 to 1, then their check. */
function isSnils(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  const sum = digits
    .slice(0, 9)
    .split('')
    .reduce((total, digit, place) => total + Number(digit) * (9 - place), 0);
  return (sum % 101) % 100 === Number(digits.slice(9));
}
