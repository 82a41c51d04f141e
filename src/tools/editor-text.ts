import { ActionError } from '../errors.ts';

const BOM = '\ufeff';
const MOST_MATCHES = 20;

/** A changed text, and the first and last line of what is new in it. */
export interface Edit {
  text: string;
  lines: [number, number];
}

/** The model sees and writes `\n`. In a file with CRLF that stands for the file's own line end. */
export function replaceOnce(text: string, old: string, replacement: string): Edit {
  if (old === '') throw new ActionError('"old_str" is empty. Use "insert" or "create" to add text.');
  const literal = old.includes('\r');
  const seen = literal ? text : text.replaceAll('\r\n', '\n');
  const matches = [];
  for (
    let at = seen.indexOf(old);
    at >= 0 && matches.length <= MOST_MATCHES;
    at = seen.indexOf(old, at + 1)
  ) {
    matches.push(at);
  }
  const [match] = matches;
  if (match === undefined) {
    throw new ActionError('"old_str" is not in it. The text must match exactly, with its spaces and tabs.');
  }
  if (matches.length > 1) {
    const lines = new Set(matches.slice(0, MOST_MATCHES).map((at) => lineAt(seen, at)));
    const count = matches.length > MOST_MATCHES ? `more than ${MOST_MATCHES}` : matches.length;
    throw new ActionError(
      `"old_str" is in it ${count} times, at line${lines.size > 1 ? 's' : ''} ${[...lines].join(', ')}. ` +
        'Add text around it to pick one.',
    );
  }
  if (literal) return splice(text, match, match + old.length, replacement);
  const start = offsetIn(text, match);
  return splice(
    text,
    start,
    offsetIn(text, match + old.length),
    withEnds(replacement, lineEndAt(text, start)),
  );
}

/** Puts whole lines after `line`. */
export function insertLines(text: string, line: number, inserted: string): Edit {
  let offset = text.startsWith(BOM) ? BOM.length : 0;
  for (let passed = 0; passed < line; passed++) {
    if (offset === text.length) {
      throw new ActionError(
        `it has ${passed} line${passed === 1 ? '' : 's'}. Give an "insert_line" from 0 to ${passed}.`,
      );
    }
    offset = text.indexOf('\n', offset) + 1 || text.length;
  }
  const end = lineEndAt(text, offset);
  const lines = withEnds(inserted, end);
  if (line > 0 && text[offset - 1] !== '\n') return splice(text, offset, offset, end + (lines || end));
  return splice(text, offset, offset, lines.endsWith('\n') ? lines : lines + end);
}

function splice(text: string, start: number, end: number, added: string): Edit {
  const first = lineAt(text, start);
  return {
    text: text.slice(0, start) + added + text.slice(end),
    lines: [first, first + lineAt(added, added.length - 1) - 1],
  };
}

function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf('\n'); at >= 0 && at < offset; at = text.indexOf('\n', at + 1)) line++;
  return line;
}

/** Where an offset that counts each CRLF as one character is in the text itself. */
function offsetIn(text: string, seenOffset: number): number {
  let offset = seenOffset;
  for (let at = text.indexOf('\r\n'); at >= 0 && at < offset; at = text.indexOf('\r\n', at + 2)) offset++;
  return offset;
}

/** How the line at this offset ends, or else the one before it. */
function lineEndAt(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next >= 0 ? next : text.lastIndexOf('\n')) - 1] === '\r' ? '\r\n' : '\n';
}

function withEnds(text: string, end: string): string {
  return end === '\n' ? text : text.replace(/\r?\n/g, end);
}
