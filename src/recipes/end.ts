import type { Entry } from '../journal/entries.ts';
import { oneLine } from '../text.ts';
import { misplaced } from './anchors.ts';
import { isHandedIn, stakesOf, standingOf, unchangedFiles } from './evidence.ts';
import { onlyFills, type End, type Step } from './schema.ts';
import { Refusal, unless, type Stage } from './stage.ts';
import { fill, matches, type Values } from './template.ts';
import { tellsFailure, tellsSuccess } from './tidings.ts';

/** What a row has put on record so far, and read. Each part grows as it goes on. */
export interface Trail {
  runs: string[];
  entries: Entry[];
  /** The runs of text that its pages had before it was handed in. */
  words: Set<string>;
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

const endsInPage = ({ sent, shows: words }: End): boolean => Boolean(sent?.length || words?.length);

/** Notes what the page says before the first of `steps`, so that the answer to the row can be told from it. */
export async function noteWords(
  stage: Stage,
  [step, next]: readonly Step[],
  end: End,
  trail: Trail,
): Promise<void> {
  const { lookout, signal } = stage.parts;
  if (!endsInPage(end) || (step && next && onlyFills(step))) return;
  await lookout.rested(signal);
  if (!isHandedIn(end, trail.entries)) for (const run of await lookout.pageText(signal)) trail.words.add(run);
}

/** A site may answer an error with status 200, on a page that meets the end in every other way. */
function complaintIn(news: readonly string[], end: End, values: Values): string | undefined {
  const among = (patterns: string[] | undefined, run: string): boolean | undefined =>
    patterns?.some((pattern) => matches(pattern, values, run));
  const hailing = end.shows?.filter((pattern) => tellsSuccess(pattern, {}));
  if (news.some((run) => among(hailing, run) && tellsSuccess(run, values))) return undefined;
  return news.find((run) => tellsFailure(run, values) && !among(end.despite, run));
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
    if (endsInPage(end)) {
      const page = (await lookout.pageText(signal)).filter((run) => run.trim());
      const absent = end.shows?.find((words) => !shows(page, words, values));
      if (absent) return `The page does not show "${oneLine(fill(absent, values))}".`;
      const complaint = complaintIn(
        page.filter((run) => !trail.words.has(run)),
        end,
        values,
      );
      // It may fade, so it is not waited out.
      if (complaint)
        throw new Refusal({
          source: 'environment',
          reason: `The page says "${oneLine(gate.redact(complaint), 200)}". If that is no error, list it under "despite" in the recipe's "end".`,
        });
    }
    if (!end.files?.length) return undefined;
    const [unsaved] = await lookout.unsaved(signal);
    if (unsaved) return `"${oneLine(unsaved)}" is not saved.`;
    const [same] = await unchangedFiles(trail.runs, stakesOf(end, values));
    return same && `The file ${oneLine(same)} has not changed.`;
  }

  await stage.until(async () => unless(await lack()));
}
