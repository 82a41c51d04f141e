import { totalTokens, type Part } from './prompt.ts';
import type { Body } from './request.ts';
import { sign } from './signatures.ts';

export interface InputUsage {
  input_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
}

/** How many blocks before a mark the API looks for an earlier entry. */
const LOOKBACK = 20;

/** Reads the longest cached prefix, and writes one entry at each mark. Entries never expire. */
export function useCache(cache: Set<string>, parts: Part[], body: Body): InputUsage {
  let prefix = body.model;
  const prefixes = parts.map(({ role, hash }) => {
    // A change to these settings voids the cached messages, but not the tools or the system prompt.
    const settings = role === 'tools' || role === 'system' ? [] : [body.tool_choice, body.thinking?.type];
    return (prefix = sign(prefix, hash, settings));
  });
  const ends = parts.flatMap(({ marked }, index) =>
    marked || (body.cache_control && index === parts.length - 1) ? [index + 1] : [],
  );
  const hit = prefixes.findLastIndex(
    (key, index) => cache.has(key) && ends.some((end) => index < end && index >= end - LOOKBACK),
  );
  for (const end of ends) cache.add(prefixes[end - 1] ?? '');
  const written = ends.at(-1) ?? 0;
  return {
    cache_read_input_tokens: totalTokens(parts.slice(0, hit + 1)),
    cache_creation_input_tokens: totalTokens(parts.slice(hit + 1, written)),
    input_tokens: totalTokens(parts.slice(written)),
  };
}
