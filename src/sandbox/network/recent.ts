/** Remembers what `make` gave for the last `size` keys, each for `lifetimeMs`. A failure is not kept. */
export function recent<T>(
  make: (key: string) => Promise<T>,
  { size, lifetimeMs }: { size: number; lifetimeMs: number },
): (key: string) => Promise<T> {
  const kept = new Map<string, { value: Promise<T>; until: number }>();
  return (key) => {
    const known = kept.get(key);
    if (known && known.until > Date.now()) return known.value;
    const value = make(key);
    value.catch(() => kept.delete(key));
    kept.delete(key);
    kept.set(key, { value, until: Date.now() + lifetimeMs });
    if (kept.size > size) kept.delete(kept.keys().next().value!);
    return value;
  };
}
