import { createHash } from 'node:crypto';
import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test, vi } from 'vitest';
import { verifyFolder, verifyRun } from '../../src/journal/verify.ts';
import { folder } from '../support/files.js';
import { begin, DONE, newHome, record, runElsewhere, takeSteps } from './support.js';

// Entry 0 is the start, 1 to 8 are four steps, and 9 is the end.
let run;
let other;
beforeAll(async () => {
  run = await record({ task: 'Привет' }, (journal) => takeSteps(journal, 4));
  other = await record({}, (journal) => takeSteps(journal, 4));
});

const journalIn = (at) => join(at, 'journal.jsonl');
const linesIn = (at) => readFileSync(journalIn(at), 'utf8').split('\n').slice(0, -1);
const picturesIn = (at) => readdirSync(join(at, 'pictures')).map((name) => join(at, 'pictures', name));
const editLines = (edit) => (at) =>
  writeFileSync(
    journalIn(at),
    edit(linesIn(at))
      .map((line) => `${line}\n`)
      .join(''),
  );
const pictureOf = (at, seq) => join(at, JSON.parse(linesIn(at)[seq]).screenshot);

async function verifyChanged(change, source = run.folder) {
  const copy = folder();
  cpSync(source, copy, { recursive: true });
  change(copy);
  return verifyFolder(copy);
}

test('accepts an untouched copy', async () => {
  expect(await verifyChanged(() => {})).toMatchObject({
    ok: true,
    state: 'sealed',
    entries: 10,
    pictures: 4,
  });
});

const rechain = (lines) =>
  lines.reduce((done, line) => {
    const prev = done.length > 0 ? createHash('sha256').update(done.at(-1)).digest('hex') : null;
    return [...done, JSON.stringify({ ...JSON.parse(line), prev })];
  }, []);
const forge = (lines) => lines.with(3, lines[3].replace('left_click', 'screenshot'));

test.each([
  ['an edited line', 'edited', 3, editLines(forge)],
  ['an edited line under a recomputed chain', 'edited', 3, editLines((lines) => rechain(forge(lines)))],
  ['an edited ending', 'edited', 9, editLines((lines) => lines.with(9, lines[9].replace('done', 'failed')))],
  ['a removed line', 'removed', 4, editLines((lines) => lines.toSpliced(4, 1))],
  ['a removed first line', 'removed', 0, editLines((lines) => lines.slice(1))],
  [
    'two lines that changed places',
    'reordered',
    2,
    editLines((lines) => lines.with(2, lines[5]).with(5, lines[2])),
  ],
  ['a repeated line', 'added', 3, editLines((lines) => lines.toSpliced(3, 0, lines[2]))],
  ['an invented line', 'added', 5, editLines((lines) => lines.toSpliced(5, 0, '{"seq":5,"type":"note"}'))],
  ["another run's line", 'added', 4, editLines((lines) => lines.with(4, linesIn(other.folder)[4]))],
  ['text after the seal', 'added', 10, (at) => appendFileSync(journalIn(at), '{')],
  ['a cut-off end', 'cut', 7, editLines((lines) => lines.slice(0, 7))],
  ['a swapped picture', 'picture', 4, (at) => cpSync(pictureOf(at, 2), pictureOf(at, 4))],
  ['a removed picture', 'picture', 6, (at) => rmSync(pictureOf(at, 6))],
  ['an added picture', 'file', null, (at) => writeFileSync(join(at, 'pictures', 'extra.png'), '')],
])('names %s', async (_, kind, seq, change) => {
  expect(await verifyChanged(change)).toMatchObject({ ok: false, state: 'damaged', problem: { kind, seq } });
});

test('finds any single change to a sealed run', async () => {
  const pick = (list, n) => list[n % list.length];
  const anyFile = (at, n) => (n % 4 ? journalIn(at) : pick(picturesIn(at), n >> 2));
  const editBytes = (edit) => (at, n, m, byte) => {
    const bytes = [...readFileSync(anyFile(at, n))];
    writeFileSync(anyFile(at, n), Buffer.from(edit(bytes, m % bytes.length, byte)));
  };
  const changes = {
    flipByte: editBytes((bytes, i, byte) => bytes.with(i, bytes[i] ^ byte)),
    dropByte: editBytes((bytes, i) => bytes.toSpliced(i, 1)),
    addByte: editBytes((bytes, i, byte) => bytes.toSpliced(i, 0, byte)),
    truncate: editBytes((bytes, i) => bytes.slice(0, i)),
    dropLine: (at, n) => editLines((lines) => lines.toSpliced(n % 10, 1))(at),
    keepLines: (at, n) => editLines((lines) => lines.slice(0, n % 10))(at),
    repeatLine: (at, n, m) => editLines((lines) => lines.toSpliced(n % 11, 0, pick(lines, m)))(at),
    swapLines: (at, n, m) => {
      const [a, b] = [n % 10, (n + 1 + (m % 9)) % 10];
      editLines((lines) => lines.with(a, lines[b]).with(b, lines[a]))(at);
    },
    removeFile: (at, n) => rmSync(anyFile(at, n)),
    renameFile: (at, n) => renameSync(anyFile(at, n), `${anyFile(at, n)}.old`),
    addFile: (at, n) => writeFileSync(join(at, pick(['head', 'owner', 'notes', 'pictures/x.png'], n)), 'x'),
  };
  const place = fc.noBias(fc.nat(1_000_000));
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...Object.keys(changes)),
      place,
      place,
      fc.integer({ min: 1, max: 255 }),
      async (name, ...where) => {
        expect((await verifyChanged((at) => changes[name](at, ...where))).ok).toBe(false);
      },
    ),
    { numRuns: 800 },
  );
});

test("finds a cut in a crashed run, and a crashed run's head on a cut one", async () => {
  const crashed = await runElsewhere();
  await crashed.kill();
  const cut = editLines((lines) => lines.slice(0, 3));
  expect((await verifyChanged(cut, crashed.folder)).problem).toMatchObject({ kind: 'cut', seq: 3 });
  const disguised = await verifyChanged((at) => {
    editLines((lines) => lines.slice(0, 7))(at);
    cpSync(join(crashed.folder, 'head'), join(at, 'head'));
  });
  expect(disguised.problem.message).toContain('does not belong');
});

test('accepts a run that is going on, and one that crashed while it was being sealed', async () => {
  const journal = await begin();
  await takeSteps(journal, 1);
  expect(await verifyRun(journal.runId)).toMatchObject({ ok: true, state: 'running' });
  const head = readFileSync(join(journal.folder, 'head'));
  await journal.end(DONE);
  const result = await verifyChanged((at) => writeFileSync(join(at, 'head'), head), journal.folder);
  expect(result).toMatchObject({ ok: true, state: 'sealed' });
});

test('tells the last pictures of a crashed run, which a power cut can lose, from earlier ones', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const journal = await begin();
  await takeSteps(journal, 1);
  vi.setSystemTime(Date.now() + 60_000);
  await takeSteps(journal, 2);
  vi.useRealTimers();
  const afterCrash = (seq) =>
    verifyChanged((at) => {
      rmSync(join(at, 'owner'));
      truncateSync(pictureOf(at, seq));
    }, journal.folder);

  expect(await afterCrash(6)).toMatchObject({ ok: false, problem: { kind: 'lost', seq: 6 } });
  expect(await afterCrash(2)).toMatchObject({ ok: false, problem: { kind: 'picture', seq: 2 } });
  await journal.end(DONE);
});

test("finds a whole run put in another's place", async () => {
  const victim = await record({});
  truncateSync(journalIn(victim.folder));
  cpSync(other.folder, victim.folder, { recursive: true });
  expect((await verifyRun(victim.runId)).problem.message).toContain(`another run, ${other.runId}`);
});

test('verifies on another machine with the public key alone, and with no other key', async () => {
  const key = join(folder(), 'theirs.pub');
  cpSync(join(process.env.DESKHAND_HOME, 'keys/journal.pub'), key);
  newHome();
  expect((await verifyFolder(run.folder, { key })).ok).toBe(true);
  await expect(verifyFolder(run.folder)).rejects.toThrow('--key');
  await record({});
  expect((await verifyFolder(run.folder)).problem.kind).toBe('key');
});
