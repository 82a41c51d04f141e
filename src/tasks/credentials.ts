import { UsageError } from '../errors.ts';

const BLOCK = /(<robot_credentials\b[^>]{0,200}>)(.*?)(?=<\/robot_credentials\s*>|$)/gis;
const LABEL = String.raw`(?:pass(?:word|phrase|code|wd)?|pwd?|pin|t?otp|secret|token|(?:api[ _-]?)?key)`;
const NEXT_LABEL = String.raw`[,;]?[ \t]+(?:user(?:name)?|login|e-?mail|url|site|host)[ \t]*[:=]`;

/** `<password>…</password>`, or `password: …` with the value in quotes or up to the end of its line. */
const PASSWORD = new RegExp(
  String.raw`(<${LABEL}>\s*)([^\n]*?)(?=\s*</${LABEL}>)|` +
    String.raw`((?<![a-z{])${LABEL}["']?[ \t]*[:=]\s*)(?:(["'])([^\r\n]*?)\4(?=[\s,;}]|$)|([^\r\n]*?)(?=${NEXT_LABEL}|[ \t]*(?:[\r\n]|$)))`,
  'gi',
);
const MOST_CHARACTERS = 4000;
const PLACEHOLDER = /\{\{secret:\w+\}\}/;

/**
 * Puts a placeholder in place of each password inside `<robot_credentials>`, and adds its value to `found`.
 * A block in which none can be made out is refused, since it would reach the model and the journal as it is.
 */
export function liftPasswords(text: string, found: Map<string, string>): string {
  const lift = (value: string): string => {
    if (!value || PLACEHOLDER.test(value)) return value;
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
    const lifted = body.replace(
      PASSWORD,
      (_match, tag?: string, tagged?: string, label?: string, quote = '', quoted?: string, bare?: string) =>
        `${tag ?? label}${quote}${lift(tagged ?? quoted ?? bare ?? '')}${quote}`,
    );
    if (PLACEHOLDER.test(lifted)) return opening + lifted;
    throw new UsageError(
      'No password can be made out in <robot_credentials>, so it cannot be kept from the model and the ' +
        'journal. Write it on a line of its own, as "password: …", or use --secret.',
    );
  });
}
