import type { GateParts } from '../gate/gate.ts';
import { sensitiveIn } from '../gate/screen-guard.ts';
import type { Journal } from '../journal/ports.ts';
import { decide } from '../policy/decide.ts';

const MOST = { lines: 12, characters: 200, ms: 2000 } as const;

/**
 * Returns the way to note where the browser ended, and the words that have appeared in its page since the
 * run first typed in one. A recipe tells success by them. A run that typed in no page costs nothing.
 */
export function followPage(parts: Omit<GateParts, 'journal'>, journal: Journal): () => Promise<void> {
  const { observer, policy } = parts;
  let before: Promise<string[]> | undefined;
  journal.watch((entry) => {
    if (entry.type === 'intent' && entry.tool === 'type' && entry.target?.url)
      before ??= observer.pageText(AbortSignal.timeout(MOST.ms)).catch(() => []);
  });

  return async () => {
    if (!before) return;
    const signal = AbortSignal.timeout(MOST.ms);
    // A page that cannot be read any more does not keep the run from ending.
    const [seen, now] =
      (await Promise.all([observer.observe('focus', signal), observer.pageText(signal)]).catch(() => {})) ??
      [];
    if (
      !seen?.url ||
      !now ||
      decide(policy, { kind: 'screenshot' }, { ...seen, paths: [] }).effect !== 'allow'
    )
      return;
    const old = new Set(await before);
    const find = sensitiveIn(parts);
    // What may not be seen can be split over several runs of text.
    const harmless = (index: number): boolean => {
      const near = now.slice(Math.max(0, index - 3), index + 4);
      const start = now.slice(Math.max(0, index - 3), index).join('').length;
      const end = start + (now[index] ?? '').length;
      return (
        find(now[index] ?? '').length === 0 &&
        !find(near.join('')).some((span) => span.start < end && span.end > start)
      );
    };
    const lines = now
      .filter(
        (line, index) =>
          !old.has(line) && /\p{L}/u.test(line) && line.length <= MOST.characters && harmless(index),
      )
      .slice(0, MOST.lines)
      .map((line) => line.replace(/\s+/g, ' ').trim());
    const page = parts.secrets.redact(seen.url.replace(/[?#].*/s, '')).slice(0, 2000);
    journal.append({ type: 'note', topic: 'page', text: [page, ...lines].join('\n') });
  };
}
