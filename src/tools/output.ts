/** The most characters of a command's or a file's text that one result holds. */
export const MOST_CHARACTERS = 16_000;
const HALF = MOST_CHARACTERS / 2;

/** Keeps the start and the end of any amount of text. */
export class BoundedOutput {
  #head = '';
  #tail = '';
  #length = 0;

  get length(): number {
    return this.#length;
  }

  add(text: string): void {
    this.#length += text.length;
    const room = HALF - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-HALF);
  }

  toString(): string {
    if (this.#length <= MOST_CHARACTERS) return this.#head + this.#tail;
    const head = wholeStart(this.#head);
    const tail = wholeEnd(this.#tail);
    const cut = this.#length - head.length - tail.length;
    const note = `[${cut} characters were cut here. Send the output to a file to read it in parts.]`;
    return `${head}${head.endsWith('\n') ? '' : '\n'}${note}\n${tail}`;
  }
}

// Secrets are redacted by their whole value, so half of one would show. Text is therefore cut between lines,
// failing that between words, and only failing both in the middle of a word.

/** Drops the unfinished end of a text that was cut. */
export function wholeStart(text: string): string {
  const end = text.lastIndexOf('\n') + 1 || lastBreak(text) + 1;
  return end > 0 ? text.slice(0, end) : text.replace(/\p{Cs}$/u, '');
}

function wholeEnd(text: string): string {
  const inner = text.slice(0, -1);
  const start = inner.indexOf('\n') + 1 || inner.search(/[ \t,]/) + 1;
  return text.slice(start).replace(/^\p{Cs}/u, '');
}

function lastBreak(text: string): number {
  return Math.max(text.lastIndexOf(' '), text.lastIndexOf('\t'), text.lastIndexOf(','));
}
