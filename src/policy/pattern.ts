/** The literal parts of a pattern, between its stars. */
export type Pattern = readonly string[];

export function parsePattern(text: string): Pattern {
  return text.split('*');
}

/** Takes each part at its first place and never goes back, so no pattern can stall on any text. */
export function matchesPattern(parts: Pattern, text: string): boolean {
  const first = parts[0] ?? '';
  if (parts.length === 1) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (let index = 1; index < parts.length - 1; index++) {
    const part = parts[index] ?? '';
    const found = text.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  const last = parts.at(-1) ?? '';
  return text.length - last.length >= position && text.endsWith(last);
}

/** One spelling for texts that read alike: case, width, invisible characters and spacing do not count. */
export function fold(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
