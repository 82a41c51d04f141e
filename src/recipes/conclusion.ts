import { UsageError } from '../errors.ts';
import type { Entry, FileChange } from '../journal/entries.ts';
import { responsesIn } from './evidence.ts';
import { requestOf, type Moment } from './moments.ts';
import { addressPattern, wordsPattern } from './patterns.ts';
import type { End } from './schema.ts';
import { namesIn, templateOf, wholly, type Values } from './template.ts';
import { tellsFailure, tellsSuccess } from './tidings.ts';

// Chooses a recipe's end condition from how its run ended.

const MOST_FILES = 20;
const UNTOLD =
  'Neither the address nor the words of the last page clearly tell success, so an error page could pass for it. ' +
  'See that "shows" has words that only success brings up.';

/** `expect` takes the place of the words that would be picked. Throws UsageError. */
export function endOf(
  moments: readonly Moment[],
  entries: readonly Entry[],
  values: Values,
  expect: readonly string[] = [],
): End {
  const sending = moments.findLast((moment) => requestOf(moment, values));
  const request = sending && requestOf(sending, values);
  const route = request && `${request.method} ${request.url.replace(/[?#].*/s, '')}`;
  const answer = responsesIn(entries).findLast((each) => each.route === route);
  if (answer && answer.status >= 400)
    throw new UsageError(
      `The server answered the run's ${route} with ${answer.status}. Record a run that it accepted.`,
    );

  const note = entries.findLast((entry) => entry.type === 'note' && entry.topic === 'page');
  const [page, ...lines] = note?.type === 'note' ? note.text.split('\n') : [];
  const worded = (fits: (line: string) => boolean): string[] =>
    lines
      .filter(fits)
      .map((line) => wordsPattern(line, values))
      .filter((line) => /\p{L}{2}/u.test(line.replace(/\{\{.*?\}\}/g, '')));
  const words = worded(() => true);
  const [success] = worded((line) => tellsSuccess(line, values));
  const despite = worded((line) => tellsFailure(line, values));
  const telling = success ?? words.find((line) => namesIn(line).length > 0) ?? words[0];
  // An error shows on the form's own page, or at the address that it is sent to.
  const moved =
    page &&
    [(sending ?? moments.at(-1))?.seen.url, request?.url].every(
      (address = '') => addressPattern(address, values) !== addressPattern(page, values),
    );

  const files = entries.findLast((entry) => entry.type === 'end')?.files ?? [];
  const end: End = {
    sent: request && [`${request.method} ${addressPattern(request.url, values)}${request.sends ? '' : '?*'}`],
    in: page ? { application: 'browser', page: addressPattern(page, values) } : undefined,
    shows:
      expect.length > 0
        ? expect.map((text) => `*${templateOf(text, values)}*`)
        : telling
          ? [telling]
          : undefined,
    files: files.length > 0 ? filePatterns(files, values, page !== undefined) : undefined,
    despite: despite.length > 0 ? despite : undefined,
    unconfirmed: success || moved || expect.length + files.length > 0 ? undefined : UNTOLD,
  };
  if (end.sent ?? end.shows ?? end.files) return end;
  throw new UsageError(
    'The run sent nothing, changed no file and brought up no words, so nothing would tell that a row is done. ' +
      'Record a run that saves its work, or give --expect with words that the page shows at the end.',
  );
}

function filePatterns(files: readonly FileChange[], values: Values, inBrowser: boolean): string[] {
  const own = Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, value.replace(/^(?:\.|\/workspace)\//, '')]),
  );
  const named = (path: string): boolean =>
    Object.values(own).some((value) => new RegExp(wholly(value), 'u').test(path));
  // A file that the job makes anew, such as a download, may get another name each time.
  const patterns = files
    .slice(0, MOST_FILES)
    .map(({ path, change }) =>
      change === 'added' && inBrowser && !named(path)
        ? path.replace(/[^/]*?(\.\w+)?$/, '*$1')
        : templateOf(path, own),
    );
  return [...new Set(patterns)];
}
