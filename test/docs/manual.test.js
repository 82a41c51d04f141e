import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { beforeAll, expect, test, vi } from 'vitest';

const PAGES = ['README.md', ...readdirSync('docs').map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md') && existsSync(page),
);
const FENCE = /^ *```(\w*)\n([^]*?)^ *```/gm;
const proseOf = (page) => readFileSync(page, 'utf8').replace(FENCE, '');

let program;
beforeAll(async () => {
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockResolvedValue();
  await import('../../src/surfaces/cli/main.ts');
  [program] = parse.mock.contexts;
});

/** The words after `deskhand` or `npm start --` in each command that the text shows. */
function commandsIn(text) {
  const blocks = [...text.matchAll(FENCE)].filter(([, language]) => /^(sh|bash|console)$/.test(language));
  const spans = [...text.replace(FENCE, '').matchAll(/`((?:deskhand|npm start --) [^`]+)`/g)];
  return [...blocks.map(([, , code]) => code), ...spans.map(([, code]) => code)].flatMap((code) => {
    const bare = code
      .replaceAll('\\\n', ' ')
      .replace(/"[^"]*"|'[^']*'|(?<=^|\s)#.*/g, (found) => (found.startsWith('#') ? '' : 'TEXT'));
    const commands = bare.matchAll(
      /(?:^|[|;&(]|\s--\s|\$ |npx )\s*(?:\w+=\S+ +)*(?:deskhand|npm start --) +([^\n|;&>)]+)/gm,
    );
    return [...commands].map(([, words]) => words.trim().split(/\s+/));
  });
}

function mistakesIn(words) {
  let command = program;
  const mistakes = [];
  for (const [at, word] of words.entries()) {
    if (/^--?[a-z]/.test(word)) {
      const option = command
        .createHelp()
        .visibleOptions(command)
        .find(({ long, short }) => [long, short].includes(word.split('=')[0]));
      const value = words[at + 1] ?? '';
      if (!option) mistakes.push(`${command.name()} has no ${word}`);
      else if (
        option.argChoices &&
        /^[a-z]/.test(value) &&
        !value.split(',').every((each) => option.argChoices.includes(each))
      )
        mistakes.push(`${word} takes no ${value}`);
    } else if (command.commands.length > 0 && /^[a-z]/.test(word)) {
      const next = command.commands.find((each) => each.name() === word);
      if (!next) return [`${command.name()} has no command ${word}`];
      command = next;
    }
  }
  return mistakes;
}

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );

function isBroken(page, link) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), decodeURI(path)) : page;
  return !existsSync(target) || (!!anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor));
}

test('a wrong command, flag, choice, link or anchor is noticed', () => {
  const text =
    '`deskhand runs lisp`\n```sh\nA=1 deskhand run "a --b" \\\n --efort low --platform moon # --c\n```';

  expect(commandsIn(text).flatMap(mistakesIn)).toEqual([
    'run has no --efort',
    '--platform takes no moon',
    'runs has no command lisp',
  ]);
  expect(['none.md', 'tasks.md#none', '#undo'].map((link) => isBroken('docs/journal.md', link))).toEqual([
    true,
    true,
    false,
  ]);
});

test.for(PAGES)('%s shows only commands and flags that exist', (page) => {
  expect(commandsIn(readFileSync(page, 'utf8')).flatMap(mistakesIn)).toEqual([]);
});

test.for(PAGES)('each link in %s leads to a file and a heading', (page) => {
  const links = [...proseOf(page).matchAll(/\]\(([^)\s]+)|(?:src|href)="([^"]+)"/g)].map(
    ([, a, b]) => a ?? b,
  );

  expect(links.filter((link) => !/^[a-z]+:/.test(link) && isBroken(page, link))).toEqual([]);
});
