import { type FileHandle, readdir } from 'node:fs/promises';
import { ActionError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { openFolder, within } from './editor-files.ts';
import { MOST_CHARACTERS, wholeStart } from './output.ts';

const LEVELS = 2;

export function refuseBinary(text: string): void {
  if (text.includes('\0')) {
    throw new ActionError('it is a binary file, or text in UTF-16. Use "open" for documents and pictures.');
  }
}

/** Numbers the lines of a range, as far as the limit. It reads no further than it shows. */
export async function viewLines(
  chunks: AsyncIterable<string> | Iterable<string>,
  [first, last]: [number, number] = [1, -1],
): Promise<string> {
  if (first < 1 || (last !== -1 && last < first)) {
    throw new ActionError('"view_range" is [first, last], counted from 1. A last line of -1 means the end.');
  }
  const shown: string[] = [];
  let room = MOST_CHARACTERS;
  let count = 0;
  for await (const lines of linesOf(chunks)) {
    for (const line of lines) {
      if (++count < first) continue;
      const numbered = `${String(count).padStart(6)}\t${line.replace(/\r$/, '')}`;
      if (numbered.length > room) return [...shown, cutNote(numbered, count, shown.length === 0)].join('\n');
      shown.push(numbered);
      room -= numbered.length + 1;
      if (count === last) return shown.join('\n');
    }
  }
  if (count === 0) return '[The file is empty.]';
  if (first > count) throw new ActionError(`it ends at line ${count}.`);
  return shown.join('\n');
}

function cutNote(line: string, number: number, alone: boolean): string {
  if (!alone) return `[The file goes on. Use "view_range" from line ${number} for more.]`;
  const margin = line.indexOf('\t') + 1;
  const start = line.slice(0, margin) + wholeStart(line.slice(margin, MOST_CHARACTERS));
  return `${start}\n[The rest of line ${number} was cut. Any further lines start at ${number + 1}.]`;
}

/** Of a line that spans many chunks, only as much is kept as could be shown. */
async function* linesOf(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string[]> {
  let rest: string | undefined;
  for await (const chunk of chunks) {
    refuseBinary(chunk);
    const lines = (rest === undefined ? chunk.replace(/^\ufeff/, '') : rest + chunk).split('\n');
    rest = lines.pop()?.slice(0, MOST_CHARACTERS);
    yield lines;
  }
  if (rest) yield [rest];
}

/** Two levels, without hidden names. A folder's name ends in `/`, and a link's in `@`. */
export async function viewFolder(folder: FileHandle, path: string): Promise<string> {
  const shown = [];
  let room = MOST_CHARACTERS;
  for await (const entry of entriesOf(folder, path, LEVELS)) {
    room -= entry.length + 1;
    if (room < 0) return [...shown, '[There are more. View a folder further down.]'].join('\n');
    shown.push(entry);
  }
  return shown.join('\n') || `[${path} is empty, or holds only hidden files.]`;
}

async function* entriesOf(folder: FileHandle, path: string, levels: number): AsyncGenerator<string> {
  const entries = (await readdir(within(folder, '.'), { withFileTypes: true }))
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  for (const entry of entries) {
    const inner = `${path}/${oneLine(entry.name, 255)}`;
    yield `${inner}${entry.isDirectory() ? '/' : entry.isSymbolicLink() ? '@' : ''}`;
    // A folder that cannot be read, or has just gone, is listed without its contents.
    const below =
      levels > 1 && entry.isDirectory() && (await openFolder(folder, entry.name).catch(() => undefined));
    if (!below) continue;
    try {
      yield* entriesOf(below, inner, levels - 1);
    } finally {
      await below.close();
    }
  }
}
