import { createHash } from 'node:crypto';

/** Fields that may differ between two requests with the same prompt. */
const INCIDENTAL = new Set(['cache_control', 'caller']);

/** A hash of what `values` mean: the order of keys, null fields and cache marks make no difference. */
export function sign(...values: unknown[]): string {
  const hash = createHash('sha1');
  const visit = (value: unknown): void => {
    if (typeof value === 'string') hash.update(`"${value.length}:`).update(value);
    else if (typeof value !== 'object' || value === null) hash.update(`${JSON.stringify(value)},`);
    else {
      hash.update('{');
      for (const [key, inner] of Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) {
        if (INCIDENTAL.has(key) || inner === null || inner === undefined) continue;
        visit(key);
        visit(inner);
      }
      hash.update('}');
    }
  };
  visit(values);
  return hash.digest('base64url');
}

/** Binds a thinking block to its own text and to the prompt before it. */
export function thinkingSignature(text: string, prefix: string): string {
  return `${sign(text)}.${prefix}`;
}
