import { UsageError } from '../errors.ts';
import { counted } from '../journal/amounts.ts';
import type { Job } from '../recipes/listings.ts';
import type { Doubt } from '../recipes/recognise.ts';
import { linesOf } from '../recipes/results.ts';
import { oneLine } from '../text.ts';

const MOST_JOBS = 3;

/** Tells a person why the ledger cannot say which rows are done, and how to say it. */
export function doubtError({ known, jobs, missing, unknown }: Doubt, own: Job): UsageError {
  const where = [...new Set(jobs.map((job) => described(job, own)))].slice(0, MOST_JOBS).join('; ');
  const said = [
    `It is not clear which rows of ${oneLine(own.data, 300)} are new, so no row was run.`,
    known.length > 0 && `The ledger already has rows like those on lines ${linesOf(known)}: ${where}.`,
    missing > 0 &&
      `Since the last replay, the file has lost ${counted(missing, 'row')} that had been sent, by an edit or a deletion.`,
    'If it is the same work, copied, moved or edited, add "--job same". What was sent is not sent again, and a row that looks edited waits for your word.',
    unknown.length > 0 &&
      `  Lines ${linesOf(unknown)} then count as new. Give --mark-done any that is only an edit.`,
    'If it is new work that happens to look alike, add "--job new", and those rows are sent too.',
    missing > 0 && 'With --key COLUMN, an edited row is told from a new one without asking.',
  ];
  return new UsageError(said.filter(Boolean).join('\n'));
}

function described({ recipe, data, sheet, place }: Job, own: Job): string {
  const parts = [
    data === own.data ? 'in this file earlier' : `in ${data}`,
    sheet !== own.sheet && `sheet ${sheet ?? '(not named)'}`,
    recipe !== own.recipe && `with the recipe whose id is ${recipe}`,
    String(place) !== String(own.place) && `for ${place.join(' and ') || 'a new workspace'}`,
  ];
  return oneLine(parts.filter(Boolean).join(', '), 500);
}
