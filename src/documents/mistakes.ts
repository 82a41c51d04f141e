import { type Document, isMap, isNode, isScalar, isSeq } from 'yaml';
import type { z } from 'zod';

export interface Mistake {
  /** Where it is in the file's text. */
  offset: number;
  message: string;
}

type Path = readonly PropertyKey[];

/** Past this many, finding the line of each unknown key would only take time. */
const MOST_KEYS = 20;

/** Puts what a schema found into words, at its place in the file. */
export function schemaMistakes(document: Document, issue: z.core.$ZodIssue, base: Path = []): Mistake[] {
  const path = [...base, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.slice(0, MOST_KEYS).map((key) => ({
      offset: locate(document, [...path, key]),
      message: `${path.length > 0 ? `${nameOf(path)}: ` : ''}"${key}" is not a known key.`,
    }));
  }
  if (issue.code === 'invalid_union') {
    // Of "one value or a list of them", the choice that has the value's type says what is really wrong.
    const fitting = issue.errors.filter(
      (issues) => !issues.some((inner) => inner.code === 'invalid_type' && inner.path.length === 0),
    );
    const deepest = fitting.find((issues) => issues.some((inner) => inner.path.length > 0));
    const chosen = deepest ?? fitting[0] ?? issue.errors[0];
    if (chosen) return chosen.flatMap((inner) => schemaMistakes(document, inner, path));
  }
  const missing = issue.code !== 'custom' && path.length > 0 && 'input' in issue && issue.input === undefined;
  const what = issue.message.replace(/^Invalid (?:input|option): /, '');
  const name = path.length > 0 ? nameOf(path) : 'The file';
  return [
    {
      offset: locate(document, path),
      message: missing
        ? `${name} is missing: ${what.replace(', received undefined', '')}`
        : `${name}: ${what}`,
    },
  ];
}

export function offsetOf(node: unknown): number | undefined {
  return isNode(node) ? node.range?.[0] : undefined;
}

/** The place of the path's last step that the file has. */
function locate(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = offsetOf(node) ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    offset = offsetOf(pair?.key ?? node) ?? offset;
  }
  return offset;
}

function nameOf(path: Path): string {
  return path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`))
    .join('')
    .replace(/^\./, '');
}
