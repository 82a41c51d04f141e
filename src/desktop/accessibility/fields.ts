import type { Field } from '../../actions/observation.ts';
import { withRole, type Accessible } from './accessible.ts';
import type { CodeFields } from './code-fields.ts';
import { nameOf } from './controls.ts';
import { DOCUMENTS, ENTRIES } from './vocabulary.ts';

/** A field for a code that does not say so with `autocomplete` is known by its words. */
const ONE_TIME_CODE = new RegExp(
  [
    String.raw`\b(t?otp|2fa|mfa|passcode)\b|\btwo (factor|step)\b|\bone time (code|pass|pin)`,
    String.raw`\b(verification|authentication|authenticator|auth|login|sign in|sms|recovery|backup|\d digit) code\b`,
    'codice (di verifica|di autenticazione|monouso)',
    'код (подтверждения|из sms|из смс)|одноразовый (код|пароль)',
    '(bestätigungs|verifizierungs|einmal)(code|passwort)',
    "code (de vérification|d'authentification|à usage unique)",
    'código de (verificación|autenticación|un solo uso)',
  ].join('|'),
);
/** A password that the page has been told to show is a plain text field. */
const PASSWORD =
  /^((current|new|confirm|user|login|your) )?(password|passwd|pwd|passphrase|пароль|passwort|mot de passe|contraseña)$/;
const COMMAND = /\bcommand\b/i;
/** Editors whose text is code that they run. */
const CODE_WINDOW = /LibreOffice Basic$/;

/** The kind of field that `lineage[0]` is, apart from the paths that `FileViews` knows. */
export async function fieldKind(
  lineage: readonly Accessible[],
  where: { title: string; url?: string; codes: CodeFields },
): Promise<Field['kind'] | undefined> {
  const [node] = lineage;
  if (!node) return undefined;
  const [role, has] = await Promise.all([node.role(), node.live.states()]);
  if (role === 'password text') return 'credential';
  const document = (await withRole(lineage, DOCUMENTS)).length > 0;
  if (!document && !has('editable') && !ENTRIES.has(role)) return undefined;
  if (CODE_WINDOW.test(where.title) || where.url?.startsWith('devtools:')) return 'command';
  if (document || has('multiLine')) return 'document';

  const [attributes, name] = await Promise.all([node.live.attributes(), nameOf(node)]);
  if (where.url === undefined) {
    if (attributes.get('class') === 'OmniboxViewViews') return 'address';
    const description = await node.property<string>('Accessible', 'Description');
    // Thunar's field has no label but that of the expander around it.
    const expander = await (await withRole(lineage, ['toggle button']))[0]?.name();
    if (COMMAND.test(`${name} ${description} ${expander}`)) return 'command';
  }
  const hints = [
    name,
    ...['html-input-name', 'id', 'placeholder'].map((key) => attributes.get(key) ?? ''),
  ].map(words);
  if (hints.some((hint) => ONE_TIME_CODE.test(hint) || PASSWORD.test(hint))) return 'credential';
  return where.url !== undefined && (await where.codes.has(node)) ? 'credential' : 'line';
}

/** `otpCode`, `otp_code` and `OTP code:` all give `otp code`. */
function words(text: string): string {
  return text
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .replace(/[\s_:*[\].-]+/g, ' ')
    .trim()
    .toLowerCase();
}

export async function contentOf(node: Accessible): Promise<Required<Pick<Field, 'value' | 'selection'>>> {
  const [value, caret = -1, [from, to] = [0, 0]] = await Promise.all([
    node.text(),
    node.property<number>('Text', 'CaretOffset'),
    node.call<[number, number]>('Text.GetSelection', 'i', 0),
  ]);
  // Offsets count characters, of which some take two places in a string.
  const index = (offset: number) => (offset < 0 ? value : Array.from(value).slice(0, offset).join('')).length;
  if (from === to) return { value, selection: [index(caret), index(caret)] };
  // The caret is at one end. If not, Chromium has converted the selection's offsets twice.
  const place = from === caret || to === caret ? index : (offset: number) => index(index(offset));
  return { value, selection: [place(Math.min(from, to)), place(Math.max(from, to))] };
}
