import { UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';

// `m` is left out on purpose: someone who means months must not lose all but six minutes of runs.
const MILLISECONDS = { s: 1e3, min: 6e4, h: 36e5, d: 864e5, w: 6048e5, y: 31536e6 };
const BYTES = {
  b: 1,
  kb: 1e3,
  mb: 1e6,
  gb: 1e9,
  tb: 1e12,
  kib: 2 ** 10,
  mib: 2 ** 20,
  gib: 2 ** 30,
  tib: 2 ** 40,
};

function amount(text: string, units: Record<string, number>, name: string, examples: string): number {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const factor = new Map(Object.entries(units)).get(unit);
  if (!factor)
    throw new UsageError(`${name} takes a number and a unit, such as ${examples}, not "${oneLine(text)}".`);
  return Number(number) * factor;
}

/** In milliseconds. `name` is the flag or variable that held the text. */
export function parseAge(text: string, name: string): number {
  return amount(text, MILLISECONDS, name, '45min, 12h, 30d, 8w or 1y');
}

export function parseBytes(text: string, name: string): number {
  return amount(text, BYTES, name, '500MB or 20GB');
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function formatCost(usd: number | null): string {
  return usd === null ? 'unknown' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
