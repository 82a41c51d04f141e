import { partsOf, templateOf, type Values } from './template.ts';

// Words by which a page tells how a form fared. They only ever add to an end condition, and never take its place.

const SUCCESS =
  /thank|success|saved|received|submitted|\bsent\b|added|created|recorded|updated|confirmed|\bdone\b|completed|grazie|salvat|danke|gespeichert|merci|gracias|спасибо|сохранен|сохранён/i;
const FAILURE = new RegExp(
  [
    String.raw`\berrors?\b|\bfail(?:ed|ure)\b|\binvalid\b|\bunsuccessful|\bunable to\b|went wrong|try again`,
    String.raw`\b(?:denied|rejected|declined|expired|duplicate)\b|already (?:exists|taken|been)|\bis required\b|\bmust be\b`,
    String.raw`\bcan(?:not|['’]t)\b|\bcould(?: not|n['’]t)\b`,
    String.raw`(?:\bnot|n['’]t) (?:yet )?(?:been )?(?:saved|sent|submitted|added|created|updated|recorded|received|accepted|found|valid|allowed)\b`,
    'errore|non (?:valid|riuscit|salvat)|fehler|fehlgeschlagen|ungültig|nicht gespeichert|erreur|échec|invalide|inválid',
    'ошибк|не удалось|не сохран|错误|失败|エラー|失敗',
  ].join('|'),
  'i',
);

/** What a row itself typed is no news. */
function ownWords(text: string, values: Values): string {
  return partsOf(templateOf(text, values))
    .map(({ kind, text: part }) => (kind === 'text' ? part : ' '))
    .join('');
}

export const tellsFailure = (text: string, values: Values): boolean => FAILURE.test(ownWords(text, values));

export const tellsSuccess = (text: string, values: Values): boolean =>
  SUCCESS.test(ownWords(text, values)) && !tellsFailure(text, values);
