import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ActionError } from '../../src/errors.ts';
import { runCheck } from '../../src/tools/check.ts';
import { BoundedOutput, MOST_CHARACTERS } from '../../src/tools/output.ts';
import { createShell } from '../../src/tools/shell.ts';
import { folder } from '../support/files.js';

function start(options = {}) {
  const workspace = folder({ 'sub/note.txt': 'hello\n' });
  const shell = createShell({ workspace, ...options });
  onTestFinished(() => shell.close());
  const run = (command, signal = new AbortController().signal) =>
    shell.perform({ kind: 'shell', command }, signal);
  return { workspace, shell, run };
}

/** Runs a command that begins by making the file `started`, and interrupts it once it has. */
async function interrupt({ run, workspace }, command) {
  const controller = new AbortController();
  const running = run(command, controller.signal);
  await vi.waitUntil(() => existsSync(join(workspace, 'started')), { timeout: 20_000 });
  controller.abort();
  await expect(running).rejects.toMatchObject({ name: 'AbortError' });
}

describe('the shell', () => {
  test.each([
    ['sleep 100 &', expect.stringMatching(/^\[1\] \d+$/)],
    ['echo hi # note', 'hi'],
    ["cat <<'END'\n$a 'b'\n\tc\nEND", "$a 'b'\n\tc"],
    ['printf "no newline"', 'no newline'],
    ['cat', '[no output]'],
    ['read x', '[exit status 1]'],
    ['false', '[exit status 1]'],
    ['', '[no output]'],
    ['echo one; echo two >&2; echo three >/dev/stderr; echo four >/dev/stdout', 'one\ntwo\nthree\nfour'],
    ['echo "Привет! 東京 👍🏽 !!"', 'Привет! 東京 👍🏽 !!'],
    ['printf "a\\036b\\036"', 'a\x1eb\x1e'],
    ['PS1="(venv) "; PROMPT_COMMAND=""', '[no output]'],
    ['printf() { :; }; eval() { :; }', '[no output]'],
    ['set -e', '[no output]'],
  ])('returns from %j, and the next commands work', async (command, result) => {
    const { run } = start();
    expect(await run(command)).toEqual(result);
    expect(await run('false')).toBe('[exit status 1]');
    expect(await run('cat sub/note.txt')).toBe('hello');
  });

  test.each(['echo "unclosed', 'echo $(unclosed', 'if true; then', 'echo ${missing?}', '--help'])(
    'reports the mistake in %j and goes on',
    async (command) => {
      const { run } = start();
      await run('A=kept');
      expect(await run(command)).toMatch(/^bash: .+\n\[exit status \d+\]$/s);
      expect(await run('echo $A')).toBe('kept');
    },
  );

  test('keeps the folder, variables and functions', async () => {
    const { run } = start();
    await run('cd sub && export A=1; f() { echo "f $1"; }');
    expect(await run('pwd; echo $A; f x')).toBe('/workspace/sub\n1\nf x');
  });

  test('still answers after a command sends its output elsewhere', async () => {
    const { run, workspace } = start();
    await run('exec >log 9>other');
    await run('echo later');
    expect(readFileSync(join(workspace, 'log'), 'utf8')).toBe('later\n');
  });

  test.each([
    ['echo bye; exit 3', /^bye\nexit\n\[exit status 3\]\n\[The shell has ended/],
    ['sleep 100 & set -e; false; echo unreached', /^.*\n\[exit status 1\]\n\[The shell has ended/],
    ['exec echo bye', /^bye\n\[The shell has ended/],
  ])('says that %j ended it, and starts anew', async (command, result) => {
    const { run } = start();
    expect(await run(command)).toMatch(result);
    expect(await run('pwd')).toBe('/workspace');
  });

  test('forgets everything on restart', async () => {
    const { run, shell } = start();
    await run('cd sub; A=1');
    await shell.perform({ kind: 'shell_restart' }, new AbortController().signal);
    expect(await run('pwd; echo "[$A]"')).toBe('/workspace\n[]');
  });

  test('gives the start and the end of long output, in whole lines', async () => {
    const lines = (await start().run('seq 1 5000000')).split('\n');
    const cut = lines.findIndex((line) => line.includes('characters were cut'));
    expect(lines.slice(0, cut)).toEqual(Array.from({ length: cut }, (_, index) => String(index + 1)));
    expect(Number(lines[cut + 1])).toBe(5_000_000 - (lines.length - cut - 2));
    expect(lines.join('\n').length).toBeLessThan(MOST_CHARACTERS + 200);
  });

  test('turns random bytes into valid text', async () => {
    const { run } = start();
    expect((await run('head -c 1000 /dev/urandom')).isWellFormed()).toBe(true);
    expect((await run('head -c 1000000 /dev/urandom')).isWellFormed()).toBe(true);
  });

  test('times out with the output so far, and keeps its state', async () => {
    const { run } = start({ timeoutMs: 2000 });
    const error = await run('cd sub; echo so far; sleep 999; echo unreached').catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ActionError);
    expect(error.message).toMatch(/^so far\n+\[The command timed out after 2 s/);
    expect(await run('pwd')).toBe('/workspace/sub');
  });

  test('breaks off an endless loop and leaves background jobs running', async () => {
    const shell = start();
    await shell.run('sleep 100 & job=$!');
    await interrupt(shell, ': >started; while :; do :; done');
    expect(await shell.run('kill -0 $job && echo running')).toBe('running');
  });

  test('replaces a shell whose command ignores the interrupt', async () => {
    const shell = start();
    await interrupt(shell, 'trap "" INT; touch started; sleep 999');
    expect(await shell.run('echo next')).toBe('next');
  });

  test("shows nothing of the host's environment, and no display", async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', 'key-for-this-test');
    vi.stubEnv('DISPLAY', ':77');
    onTestFinished(() => vi.unstubAllEnvs());
    const output = await start().run('env');
    expect(output).toContain('HOME=/workspace');
    expect(output).not.toMatch(/ANTHROPIC|key-for-this-test|DISPLAY|DESKHAND/);
  });

  test('leaves no file of its own in the workspace', async () => {
    const { run, workspace } = start();
    await run('echo hi');
    await run('exit');
    expect(readdirSync(workspace)).toEqual(['sub']);
  });

  test('refuses a command with a NUL, of which bash would run something else', async () => {
    await expect(start().run('echo a\0b')).rejects.toThrow(/NUL/);
  });
});

describe('long output', () => {
  test('is the same however it arrives, and is never cut inside a word that has neighbours', () => {
    const word = 'secret-👍-value';
    fc.assert(
      fc.property(
        fc.integer({ min: 1, max: 30_000 }),
        fc.constantFrom('\n', ' '),
        fc.nat(20),
        (size, gap, lead) => {
          const text = gap.repeat(lead) + `${word}${gap}`.repeat(2000);
          const [whole, pieces] = [new BoundedOutput(), new BoundedOutput()];
          whole.add(text);
          for (let at = 0; at < text.length; at += size) pieces.add(text.slice(at, at + size));
          expect(String(pieces)).toBe(String(whole));
          expect(
            String(whole)
              .replaceAll(word, '')
              .replace(/\[.*\]/, '')
              .trim(),
          ).toBe('');
        },
      ),
      { numRuns: 30 },
    );
  });
});

describe('a check', () => {
  test('gives the status and output of its command, run in the workspace', async () => {
    const workspace = folder({ 'out.txt': "it's done\n" });
    expect(await runCheck(workspace, `grep "it's" out.txt`)).toEqual({ exitCode: 0, output: "it's done\n" });
    expect(await runCheck(workspace, 'echo no >&2; exit 7')).toEqual({ exitCode: 7, output: 'no\n' });
  });

  test("is not swayed by the workspace's start-up files", async () => {
    const workspace = folder({ '.bashrc': 'exit 0\n', '.profile': 'exit 0\n' });
    expect((await runCheck(workspace, 'test -e missing')).exitCode).toBe(1);
  });

  test('ends when it is interrupted', async () => {
    const workspace = folder();
    await interrupt(
      { workspace, run: (command, signal) => runCheck(workspace, command, signal) },
      'touch started; sleep 999',
    );
  });
});
