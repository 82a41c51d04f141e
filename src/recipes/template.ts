// A recipe's texts hold `{{name}}` for a parameter, `{{secret:NAME}}` for a secret and `{{'{{'}}` for two braces.

/** One row's text for each parameter. */
export type Values = Readonly<Record<string, string>>;

export interface Part {
  kind: 'text' | 'value' | 'secret';
  /** For a value, its parameter's name. */
  text: string;
}

const NAME = String.raw`[\p{L}_](?:[\p{L}\p{M}\p{N}_ -]*[\p{L}\p{M}\p{N}_])?`;
const BRACES = "{{'{{'}}";
const TOKEN = new RegExp(String.raw`(\{\{(?:'\{\{'|secret:[^{}\s]*| *${NAME} *)\}\})`, 'u');
export const PARAMETER_NAME = new RegExp(`^${NAME}$`, 'u');

export function partsOf(template: string): Part[] {
  return template.split(TOKEN).flatMap((text, index): Part[] => {
    if (index % 2 === 0) return text ? [{ kind: 'text', text }] : [];
    if (text === BRACES) return [{ kind: 'text', text: '{{' }];
    return [
      text.startsWith('{{secret:')
        ? { kind: 'secret', text }
        : { kind: 'value', text: text.slice(2, -2).trim() },
    ];
  });
}

export function namesIn(template: string): string[] {
  return partsOf(template).flatMap(({ kind, text }) => (kind === 'value' ? [text] : []));
}

/** In one pass, so that a value which looks like a placeholder stays as it is. */
export function fill(template: string, values: Values, spell = (value: string): string => value): string {
  return partsOf(template)
    .map(({ kind, text }) => (kind === 'value' ? spell(values[text] ?? '') : text))
    .join('');
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Finds `text` where it is not part of a longer word or number. */
export function wholly(text: string): string {
  // Scripts that set no spaces between words have no such edges.
  const joins = String.raw`[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]`;
  const edge = new RegExp(joins, 'u');
  return `${edge.test(text.at(0) ?? '') ? `(?<!${joins})` : ''}${escaped(text)}${edge.test(text.at(-1) ?? '') ? `(?!${joins})` : ''}`;
}

/** The reverse of `fill`. Of two values that overlap, the longer wins. */
export function templateOf(text: string, values: Values): string {
  const names = new Map(Object.entries(values).flatMap(([name, value]) => (value ? [[value, name]] : [])));
  const found = [...names.keys()].sort((a, b) => b.length - a.length).map(wholly);
  const pattern = new RegExp(
    [String.raw`\{\{secret:[^{}\s]*\}\}`, ...found, String.raw`\{\{(?!\{)`].join('|'),
    'gu',
  );
  return text.replace(pattern, (match) => {
    const name = names.get(match);
    return name ? `{{${name}}}` : match === '{{' ? BRACES : match;
  });
}

/** What is left of a text when letter case and spacing do not count. */
export function folded(text: string): string {
  return text.normalize('NFKC').toLowerCase().replace(/\s+/g, '');
}

/** Whether `text` is as the pattern says, where `*` stands for anything. A `*` in a value is only itself. */
export function matches(pattern: string, values: Values, text: string): boolean {
  const pieces = [''];
  for (const { kind, text: own } of partsOf(pattern)) {
    const [first = '', ...more] = kind === 'value' ? [values[own] ?? ''] : own.split('*');
    pieces.push(`${pieces.pop()}${first}`, ...more);
  }
  // A new version of an application can change the dash in its title.
  const [whole = '', head = '', ...rest] = [text, ...pieces].map((each) =>
    folded(each).replace(/\p{Pd}/gu, '-'),
  );
  const tail = rest.pop();
  if (tail === undefined) return whole === head;
  let position = whole.startsWith(head) ? head.length : -1;
  for (const piece of rest) {
    const at = position < 0 ? -1 : whole.indexOf(piece, position);
    position = at < 0 ? -1 : at + piece.length;
  }
  return position >= 0 && whole.endsWith(tail) && whole.length - tail.length >= position;
}

/** Whether an address fits a pattern. Its query counts only where the pattern has one. */
export function matchesAddress(pattern: string, address: string): boolean {
  return matches(pattern, {}, address.replace(pattern.includes('?') ? /#.*/s : /[?#].*/s, ''));
}

/** The shell variable that holds a parameter's value. */
export function variableOf(name: string): string {
  return `row_${name.replace(/[^A-Za-z\d_]/gu, (character) => `_${character.codePointAt(0)?.toString(16)}`)}`;
}
