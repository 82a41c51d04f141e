// The spellings in which a page, a server or a shell gives a value back.

const ENTITIES: Readonly<Record<string, string>> = {
  '&': 'amp',
  '<': 'lt',
  '>': 'gt',
  '"': 'quot',
  "'": 'apos',
};
/** A shorter run of base64 turns up by chance in any long token. */
const SHORTEST_BASE64 = 6;

const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0');

/** One character: as it is, or escaped for an address (once or twice), JSON, HTML or a shell. */
function spellings(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const bytes = [...Buffer.from(character)].map((byte) => hex(byte, 2));
  const units = character.split('').map((unit) => `\\\\u${hex(unit.charCodeAt(0), 4)}`);
  const forms = [
    bytes.map((byte) => `(?:%(?:25)?|\\\\x)${byte}`).join(''),
    units.join(''),
    `&#(?:0*${code}|x0*${hex(code, 1)});`,
  ];
  if (ENTITIES[character]) forms.push(`&${ENTITIES[character]};`);
  if (character === ' ') forms.push('\\+', '%2b', '\u00a0');
  if (/[^\p{L}\p{N}]/u.test(character)) forms.push(`\\\\${literal(character)}`);
  return `(?:${[...forms, literal(character)].join('|')})`;
}

/** Base64 depends on where in a group of three bytes the value starts. The edges depend on its neighbours. */
function base64Forms(bytes: Buffer): string[] {
  return [0, 1, 2]
    .map((offset) =>
      Buffer.concat([Buffer.alloc(offset), bytes])
        .toString('base64')
        .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
    )
    .filter((core) => core.length >= SHORTEST_BASE64)
    .map((core) =>
      core
        .split('')
        .map((digit) => (digit === '+' ? '(?:[+-]|%2b)' : digit === '/' ? '(?:[_/]|\\\\/|%2f)' : digit))
        .join('\\r?\\n?'),
    );
}

/** Patterns that together find `value` in any letter case, escaped, in hex or in base64. */
export function patternsOf(value: string): RegExp[] {
  const bytes = Buffer.from(value);
  return [
    Array.from(value, spellings).join(''),
    [...bytes].map((byte) => hex(byte, 2)).join('[\\s:]{0,3}'),
    ...base64Forms(bytes),
  ].map((source) => new RegExp(source, 'gi'));
}
