import { UsageError } from '../errors.ts';
import { PASSWORD_LABEL, statedPasswords } from '../policy/passwords.ts';

const BLOCK = /(<robot_credentials\b[^>]{0,200}>)(.*?)(?=<\/robot_credentials\s*>|$)/gis;
/** Among credentials, these are not to be seen either. */
const KEYS = String.raw`(?<![\p{L}{])(?:secret[oe]?|segreto|token|jeton|(?:api[ _-]?)?key|chiave|cl[eé]f?|clave|schl(?:ü|ue)ssel|ключ|токен|секрет)(?!\p{L})`;
const LABEL = `(?:${PASSWORD_LABEL}|${KEYS})`;
const OTHER_LABELS =
  "user(?: ?name)?|login|e-?mail|url|site|host|(?:nome )?utente|логин|пользователь|почта|benutzer(?:name)?|identifiant|(?:nom d['’])?utilisateur|usuario|correo";
const NEXT_LABEL = String.raw`(?:[,;]|\p{Zs}[/|])?[\p{Zs}\t]{1,20}(?:${OTHER_LABELS})\p{Zs}?[:=]`;

/** `<password>…</password>`, also as `<db_password kind="…">`. */
const ELEMENT = String.raw`(?<tag><(?<name>(?:[\p{L}\d_-]{0,40}[_-])?${LABEL})(?:\s[^<>]{0,200})?>)(?<tagged>[^]*?)(?=</\k<name>\s*>)`;
/** What the password is for: `Password (new)`, `Пароль от почты`. */
const PURPOSE = String.raw`(?:\p{Zs}?\([^()\r\n]{1,40}\)|\p{Zs}(?:for|of|to|per|del|della|di|от|для|к|für|zum|zur|pour|du|de|para)\p{Zs}[^\r\n:=,;]{1,40}?|\p{Zs}?\d)?`;
/** `password: `, also with its name in quotes or in Markdown's bold, or with a dash or a tab for the colon. */
const NAMED = String.raw`(?<label>(?:\*\*${LABEL}${PURPOSE}\p{Zs}?(?::\*\*|\*\*\p{Zs}?:)|${LABEL}${PURPOSE}(?:["']?[\p{Zs}\t]*[:=：]|\p{Zs}\p{Pd}\p{Zs}|(?<=^${LABEL})\t))\s*)`;
/** In quotes, or else up to the end of its line. */
const VALUE = String.raw`(?<open>["'\x60“‘„]|«\p{Zs}?)(?<quoted>[^\r\n]*?)(?<close>\k<open>|[”’“]|\p{Zs}?»)(?=[\s,;}]|\.?$)|(?<bare>[^\r\n]*?)(?=${NEXT_LABEL}|$)`;
const PASSWORD = new RegExp(`${ELEMENT}|${NAMED}(?:${VALUE})`, 'gimu');
const MOST_CHARACTERS = 4000;
const MOST_PASSWORDS = 100;
const PLACEHOLDER = /\{\{secret:\w+\}\}/;

/**
 * Puts a placeholder in place of each password inside `<robot_credentials>`, and adds its value to `found`.
 * A block whose password cannot be made out is refused, since it would reach the model and the journal as it is.
 */
export function liftPasswords(text: string, found: Map<string, string>): string {
  const lift = (value: string): string => {
    if (!value || PLACEHOLDER.test(value)) return value;
    if (found.size >= MOST_PASSWORDS)
      throw new UsageError(`<robot_credentials> holds over ${MOST_PASSWORDS} passwords.`);
    const known = [...found].find(([, each]) => each === value)?.[0];
    const name = known ?? (found.size ? `ROBOT_PASSWORD_${found.size + 1}` : 'ROBOT_PASSWORD');
    found.set(name, value);
    return `{{secret:${name}}}`;
  };
  return text.replace(BLOCK, (_, opening: string, body: string) => {
    if (body.length > MOST_CHARACTERS)
      throw new UsageError(
        `<robot_credentials> holds over ${MOST_CHARACTERS} characters. Is its end tag missing?`,
      );
    const lifted = body.replace(PASSWORD, (...match: unknown[]) => {
      const {
        tag,
        tagged,
        label = '',
        open = '',
        quoted,
        close = '',
        bare = '',
      } = match.at(-1) as Record<string, string | undefined>;
      const value = quoted ?? (tagged ?? bare).trim();
      // In JSON or XML these stand for other characters, and a wrong password can lock an account.
      if (tag ? /&#?\w+;|^<!\[CDATA/.test(value) : label.includes('"') && value.includes('\\'))
        throw new UsageError(
          'A password in <robot_credentials> holds an escape, so it can be read in two ways. Write it as it ' +
            'is typed, on a line of its own after "password: ", or use --secret.',
        );
      return (tag ?? label) + open + (quoted ?? tagged ?? bare).replace(value, lift) + close;
    });
    if (PLACEHOLDER.test(lifted) && statedPasswords(lifted).length === 0) return opening + lifted;
    throw new UsageError(
      'A password cannot be made out in <robot_credentials>, so it cannot be kept from the model and the ' +
        'journal. Write it on a line of its own, as "password: …", or use --secret.',
    );
  });
}
