import { unescape } from 'node:querystring';
import type { FormValue } from '../actions/observation.ts';
import { namesPassword } from '../policy/passwords.ts';
import type { ProxyRequest } from '../sandbox/network/ports.ts';
import { oneLine } from '../text.ts';
import { header } from './request.ts';
import { isPlaceholder } from './secrets.ts';

// What a request carries, field by field.

export interface Carried extends FormValue {
  /** An upload. `value` is its name. */
  bytes?: number;
}

/** Past these a body is taken as one value: a field costs a hundred times the bytes that spell it. */
const MOST = { fields: 1000, bytes: 2 ** 20, levels: 16 } as const;
const SHOWN = { values: 100, characters: 10_000 } as const;

const FIELD_NAME = /^[\p{L}\p{N}_.:$@[\]-]{0,100}$/u;
const ODD_NAME = 'field name';
const JSON_TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|\{\s*\}|\[\s*\]|[{}[\]]|[\w.+-]+/g;
/** Fields are also named without a break between their words, as `passwordconfirm` is. */
const CREDENTIAL = /pass(?:word|wd|code|phrase)|(?:^|[^a-z])cv[vc](?:$|[^a-z])/i;

/** The query's values and the body's. */
export function valuesOf(request: ProxyRequest, body: Buffer): Carried[] {
  const fields = [...pairs(request.url.search), ...fieldsOf(header(request, 'content-type'), body)];
  // A name can carry data as well as a value can. One that no form would use is shown and weighed as data.
  return fields.flatMap((field) =>
    field.label === ODD_NAME || FIELD_NAME.test(field.label)
      ? [field]
      : [oddName(field.label), { ...field, label: 'its value' }],
  );
}

/** Whatever is left out is said to be, so that a reviewer never takes a part for the whole. */
export function displayed(values: readonly Carried[]): FormValue[] {
  const shown = values.slice(0, SHOWN.values).map(({ label, value, bytes }) => {
    const rest = value.length - SHOWN.characters;
    let text = rest > 0 ? `${value.slice(0, SHOWN.characters)}… (${rest} more characters)` : value;
    if (bytes !== undefined) text += ` (${bytes} bytes)`;
    else if (value && (CREDENTIAL.test(label) || namesPassword(label)) && !isPlaceholder(value))
      text = `(${value.length} characters, hidden)`;
    return { label: oneLine(label), value: text };
  });
  const more = values.length - shown.length;
  return more > 0 ? [...shown, { label: '…', value: `${more} more fields` }] : shown;
}

function oddName(name: string): Carried {
  return { label: ODD_NAME, value: name };
}

function fieldsOf(type: string, body: Buffer): Carried[] {
  if (body.length === 0) return [];
  const boundary = /^multipart\/form-data.*boundary="?([^";]+)/i.exec(type)?.[1];
  const fields = boundary ? parts(body, boundary) : fieldsIn(body);
  if (fields && fields.length <= MOST.fields) return fields;
  return [
    body.includes(0)
      ? { label: 'body', value: 'binary data', bytes: body.length }
      : { label: 'body', value: body.toString() },
  ];
}

/** The stated type is no guide: scripts send JSON as plain text, and curl calls any file a form. */
function fieldsIn(body: Buffer): Carried[] | undefined {
  if (body.length > MOST.bytes) return undefined;
  const text = body.toString();
  if (/^\s*[[{]/.test(text)) return leaves(text);
  return /^[\w.[\]%+*-]+=\S*$/.test(text) ? pairs(text) : undefined;
}

function pairs(query: string): Carried[] {
  return Array.from(new URLSearchParams(query), ([label, value]) => ({ label, value }));
}

/** Reads the text itself: parsed, it would lose all but the last of a repeated key, and a long number's digits. */
function leaves(json: string): Carried[] | undefined {
  try {
    JSON.parse(json);
  } catch {
    return undefined;
  }
  const fields: Carried[] = [];
  /** For each open level, the current key or position. */
  const path: (string | number)[] = [];
  for (const [token, quoted, isKey] of json.matchAll(JSON_TOKEN)) {
    if (path.length > MOST.levels || fields.length > MOST.fields) return undefined;
    const text = quoted ? (JSON.parse(quoted) as string) : token;
    const step = path.at(-1);
    if (isKey) {
      // Given once, and not again in the label of everything below it.
      const odd = !FIELD_NAME.test(text);
      if (odd) fields.push(oddName(text));
      path[path.length - 1] = odd ? '_' : text;
    } else if (token === '}' || token === ']') {
      path.pop();
    } else {
      if (typeof step === 'number') path[path.length - 1] = step + 1;
      if (token === '{' || token === '[') path.push(token === '[' ? -1 : '');
      else fields.push({ label: path.join('.'), value: /^(?:null$|[[{])/.test(token) ? '' : text });
    }
  }
  return fields;
}

function parts(body: Buffer, boundary: string): Carried[] | undefined {
  // In latin1 a character is a byte, so a file's size comes out right.
  const decoded = (text: string): string => Buffer.from(text, 'latin1').toString();
  const pieces = body.toString('latin1').split(`--${boundary}`, MOST.fields + 1);
  if (pieces.length > MOST.fields) return undefined;
  return pieces
    .filter((part) => !/^(?:--)?\s*$/.test(part))
    .map((part) => {
      const gap = part.indexOf('\r\n\r\n');
      const head = decoded(part.slice(0, Math.max(0, gap)));
      const label = /\bname="([^"]*)"/.exec(head)?.[1];
      if (label === undefined) return { label: 'part', value: decoded(part) };
      const content = part.slice(gap + 4).replace(/\r\n$/, '');
      const file = /\bfilename="([^"]*)"/.exec(head)?.[1];
      return file === undefined
        ? { label, value: decoded(content) }
        : { label, value: unescape(file), bytes: content.length };
    });
}
