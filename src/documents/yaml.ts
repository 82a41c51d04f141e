import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { type Document, LineCounter, parseDocument } from 'yaml';
import type { z } from 'zod';
import { codeOf, messageOf, UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import { type Mistake, schemaMistakes } from './mistakes.ts';
import { MOST_ALIASES, structureMistakes, TOO_DEEP } from './structure.ts';

const MOST_BYTES = 1024 * 1024;
const MOST_MISTAKES = 10;

/** In place of those of the library's messages that are written for programmers. */
const PLAINER: Readonly<Record<string, string>> = {
  MULTIPLE_DOCS: 'A second document starts here, and the file must hold only one.',
  MULTILINE_IMPLICIT_KEY:
    'This line is not "key: value". Look for a missing colon, a no-break space after it, or a Markdown fence.',
  RESOURCE_EXHAUSTION: TOO_DEEP,
};

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file.',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'it is not UTF-8 text. Save it as UTF-8.',
};

/** Reads a YAML or JSON file that a person wrote. Throws UsageError with each mistake as `FILE:LINE: what`. */
export function readDocument<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  // YAML counts a lone CR as a line end, and the library does not.
  const text = readText(path).replace(/\r\n?/g, '\n');
  const lines = new LineCounter();
  const failure = (mistakes: Mistake[]) => {
    const shown = mistakes
      .sort((a, b) => a.offset - b.offset)
      .slice(0, MOST_MISTAKES)
      .map(({ offset, message }) => `${path}:${lines.linePos(offset).line}: ${oneLine(message, 400)}`);
    if (mistakes.length > shown.length) shown.push(`and ${mistakes.length - shown.length} more.`);
    return new UsageError(shown.join('\n'));
  };

  const document = parse(path, text, lines);
  const syntax = [...document.errors.slice(0, 1), ...document.warnings].map(({ pos, message, code }) => ({
    offset: pos[0],
    message: PLAINER[code] ?? message,
  }));
  if (syntax.length > 0) throw failure(syntax);
  if (document.contents === null) throw new UsageError(`${path} is empty.`);
  const structure = structureMistakes(document);
  if (structure.length > 0) throw failure(structure);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MOST_ALIASES });
  } catch (error) {
    throw new UsageError(`${path}: ${messageOf(error)}`);
  }
  const result = schema.safeParse(value, { reportInput: true });
  if (result.success) return result.data;
  throw failure(result.error.issues.flatMap((issue) => schemaMistakes(document, issue)));
}

function parse(path: string, text: string, lineCounter: LineCounter): Document {
  try {
    // The library's own search for repeated keys takes quadratic time.
    return parseDocument(text, {
      lineCounter,
      prettyErrors: false,
      uniqueKeys: false,
      stringKeys: true,
      merge: true,
    });
  } catch (error) {
    // It reports mistakes without throwing, unless it runs out of stack.
    throw error instanceof RangeError ? new UsageError(`${path}: ${TOO_DEEP}`) : error;
  }
}

function readText(path: string): string {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO waits for ever.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('it is not a regular file.');
    if (stats.size > MOST_BYTES) throw new Error('it is larger than the limit of 1 MiB.');
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(descriptor));
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
