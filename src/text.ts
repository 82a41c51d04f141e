/** Text that a terminal shows and never obeys: control and direction characters are spelled out. */
export function plain(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** At most `limit` characters on one line. */
export function oneLine(text: string, limit = 120): string {
  const line = plain(text.slice(0, limit + 1))
    .replaceAll('\n', '\\n')
    .replaceAll('\t', '\\t');
  return line.length > limit ? `${line.slice(0, limit - 1).replace(/\p{Cs}$/u, '')}…` : line;
}
