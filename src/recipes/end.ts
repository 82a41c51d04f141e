import type { Entry } from '../journal/entries.ts';
import { oneLine } from '../text.ts';
import { misplaced } from './anchors.ts';
import { stakesOf, standingOf, unchangedFiles } from './evidence.ts';
import type { End } from './schema.ts';
import { Refusal, unless, type Stage } from './stage.ts';
import { fill, matches, type Values } from './template.ts';

/** What a row has put on record so far. Both lists grow as it goes on. */
export interface Trail {
  runs: string[];
  entries: Entry[];
}

/** A sentence with a link or a bold word in it is several runs of text. */
const MOST_RUNS = 5;

/** The words must be whole runs of text, or "Saved" would be found in "Not saved". */
function shows(runs: readonly string[], words: string, values: Values): boolean {
  return runs.some((_, start) =>
    runs
      .slice(start, start + MOST_RUNS)
      .some((_, more, near) => matches(words, values, near.slice(0, more + 1).join(''))),
  );
}

/** Waits until the recipe's end holds. Throws Mismatch, or Refusal as soon as it no longer can. */
export async function awaitEnd(stage: Stage, end: End, values: Values, trail: Trail): Promise<void> {
  const { gate, lookout, signal } = stage.parts;

  async function lack(): Promise<string | undefined> {
    for (const pattern of end.sent ?? []) {
      const standing = standingOf(pattern, trail.entries);
      if (standing.state === 'accepted') continue;
      if (standing.state === 'refused') throw new Refusal({ source: 'environment', reason: standing.why });
      // A send that comes late may be held for a person, whose time does not count.
      const [refused] = await gate.refusedSends(signal);
      if (refused) throw new Refusal(refused);
      return `${oneLine(pattern)} was ${standing.state === 'unsent' ? 'not sent' : 'sent, and no answer came'}.`;
    }
    const elsewhere = end.in && misplaced(await lookout.observe('focus', signal), { place: end.in, values });
    if (elsewhere) return elsewhere;
    if (end.shows?.length) {
      const page = (await lookout.pageText(signal)).filter((run) => run.trim());
      const absent = end.shows.find((words) => !shows(page, words, values));
      if (absent) return `The page does not show "${oneLine(fill(absent, values))}".`;
    }
    if (!end.files?.length) return undefined;
    const [unsaved] = await lookout.unsaved(signal);
    if (unsaved) return `"${oneLine(unsaved)}" is not saved.`;
    const [same] = await unchangedFiles(trail.runs, stakesOf(end, values));
    return same && `The file ${oneLine(same)} has not changed.`;
  }

  await stage.until(async () => unless(await lack()));
}
