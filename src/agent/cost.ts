import type { Usage } from '../actions/wire.ts';
import type { Prices } from './models.ts';

type Counts = { [Kind in keyof Usage]?: number | null };

/** A reply's tokens. Those of a compaction are listed only among its iterations. */
export function usageOf(reported: Counts & { iterations?: (Counts & { type: string })[] | null }): Usage {
  const parts = [reported, ...(reported.iterations ?? []).filter(({ type }) => type === 'compaction')];
  const sum = (kind: keyof Usage): number => parts.reduce((total, part) => total + (part[kind] ?? 0), 0);
  return {
    input_tokens: sum('input_tokens'),
    cache_creation_input_tokens: sum('cache_creation_input_tokens'),
    cache_read_input_tokens: sum('cache_read_input_tokens'),
    output_tokens: sum('output_tokens'),
  };
}

export function inputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
}

/** The price of writing to the five-minute cache, against that of plain input. */
const CACHE_WRITE = 1.25;

export function costOf(usage: Usage, prices: Prices | undefined): number | null {
  if (!prices) return null;
  const perMillion =
    (usage.input_tokens + usage.cache_creation_input_tokens * CACHE_WRITE) * prices.input +
    usage.cache_read_input_tokens * prices.cacheRead +
    usage.output_tokens * prices.output;
  return (perMillion * (inputTokens(usage) > 100_000 ? (prices.longContext ?? 1) : 1)) / 1e6;
}
