// What a password is called in English, Italian, Russian, German, French and Spanish, and how a text gives one.

/** For an expression with the flags `iu`. A purpose can stand in front, as in `dbPassword` and `Benutzerkennwort`. */
const WORDS = [
  '[a-z]{0,20}pass(?:word|phrase|wd)|passcode|pwd',
  "parola (?:d['’]ordine|chiave|segreta)|codice (?:di accesso|d['’]accesso|segreto)",
  'парол[ьяюе]м?|код доступа|кодовое слово',
  String.raw`\p{L}{0,20}(?:pass|kenn)wort|zugangscode|geheimzahl`,
  "mots? de passe|mdp|code (?:secret|confidentiel|d['’]acc[eè]s)",
  'contrase(?:[nñ]|n\u0303)a|(?:clave|c[oó]digo) de acceso',
].join('|');

/** These have everyday meanings too, so they count only as the label of a value. */
const PINS = 'pin(?: code)?|(?:codice|code|c[oó]digo) pin|пин(?: код)?';
const SHORT_WORDS = `pass|pw|t?otp|пасс|${PINS}`;

/** A space in `source` may also be a hyphen, an underscore or nothing. */
const word = (source: string): string =>
  String.raw`(?<![\p{L}{])(?:${source.replaceAll(' ', String.raw`[\p{Zs}_-]?`)})(?!\p{L})`;

export const PASSWORD_LABEL = word(`${WORDS}|${SHORT_WORDS}`);

const MENTION = new RegExp(word(WORDS), 'iu');
const LABEL = new RegExp(PASSWORD_LABEL, 'iu');
const IS = String.raw`(?:[*"']{0,2}\p{Zs}?[:=：][*]{0,2}|\p{Zs}(?:is|è|ist|lautet|est|es|это|\p{Pd})(?=\s):?)\s{0,9}`;
const QUOTED = String.raw`["'\x60“‘„«]\p{Zs}?([^\r\n]{4,100}?)\p{Zs}?["'\x60”“’»](?![\p{L}\p{N}])`;
const WITH_DIGIT = String.raw`["'\x60“‘„«*]{0,2}((?=\S{0,99}\d)\S{4,100}?)["'\x60”“’»*)]{0,2}[.,;]?(?!\S)`;
/** Without quotes or a digit, only the end of its line sets a password apart from the words of a sentence. */
const LAST_WORD = String.raw`(\S{4,100}?)\.?(?=\p{Zs}{0,9}$)`;
/** They take milliseconds to compile, which only a text that speaks of a password pays. */
const STATEMENTS = [
  `${word(`${WORDS}|${PINS}`)}${IS}(?:${QUOTED}|${WITH_DIGIT})`,
  String.raw`${word(WORDS)}\p{Zs}?[:=：]\p{Zs}{0,9}${LAST_WORD}`,
  String.raw`${word(WORDS)}(?:[^\r\n.,;:=]{1,40}?${IS}|\p{Zs})(?=\S{0,99}\p{L})${WITH_DIGIT}`,
  String.raw`${word(WORDS)}\p{Zs}${QUOTED}`,
];

/** A placeholder, an address, a file's name, or the start of a longer quotation. */
const NO_PASSWORD = /\{\{|:\/\/|\.[a-z]{2,4}$|^["'`“‘„«]/;

export function mentionsPassword(text: string): boolean {
  return MENTION.test(text);
}

/** Whether a field of this name holds a password or a PIN. */
export function namesPassword(name: string): boolean {
  return LABEL.test(name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'));
}

/** The values that `text` gives as passwords, as in "log in with the password hunter22". It is a guess. */
export function statedPasswords(text: string): string[] {
  if (!LABEL.test(text)) return [];
  return STATEMENTS.flatMap((statement) => [...text.matchAll(new RegExp(statement, 'gimu'))])
    .map(([, first, second]) => first ?? second ?? '')
    .filter((value) => !NO_PASSWORD.test(value) && (/\d/.test(value) || !LABEL.test(value)));
}
