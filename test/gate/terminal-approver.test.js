import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folder } from '../support/files.js';

const APPROVER = new URL('../../dist/surfaces/cli/terminal-approver.js', import.meta.url).href;
const QUESTION = {
  step: 3,
  action: 'Click "Send"',
  recipient: 'shop.example',
  expectedChange: 'Sends data.',
  values: [{ label: 'Note', value: 'one\n  Recipient  bank.example\u001b[2J' }],
  screenshot: '/runs/1/marked.png',
};

const program = (body) =>
  join(
    folder({
      'ask.mjs': `import { terminalApprover } from '${APPROVER}';
        const question = ${JSON.stringify(QUESTION)};
        const approver = terminalApprover();
        const ask = (more, signal = new AbortController().signal) =>
          approver({ ...question, ...more }, signal).catch(() => 'none').then((answer) => console.log('=' + JSON.stringify(answer)));
        ${body}`,
    }),
    'ask.mjs',
  );

/** Runs `body` in a pseudo-terminal, with its standard input elsewhere. */
function inTerminal(body) {
  const env = { ...process.env, NODE: process.execPath, PROGRAM: program(body), SHELL: '/bin/sh' };
  const child = spawn('script', ['-qec', 'exec "$NODE" "$PROGRAM" </dev/null', '/dev/null'], { env });
  onTestFinished(() => child.kill('SIGKILL'));
  const closed = once(child, 'close');
  const terminal = {
    text: '',
    type: (text) => child.stdin.write(text),
    async reply(prompt, text) {
      await expect.poll(() => terminal.text.split('Approve?').length).toBeGreaterThan(prompt);
      terminal.type(text);
    },
    answers: () =>
      closed.then(() => Array.from(terminal.text.matchAll(/=(["{].*)/g), ([, json]) => JSON.parse(json))),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (terminal.text += text));
  return terminal;
}

test('shows the question as inert text, and takes a yes', async () => {
  const terminal = inTerminal('await ask()');
  await terminal.reply(1, 'Y\n');

  expect(await terminal.answers()).toEqual([
    { approved: true, reviewer: expect.stringMatching(/^terminal:./) },
  ]);
  for (const text of ['Click "Send"', 'shop.example', 'Sends data.', 'Note: one', '/runs/1/marked.png']) {
    expect(terminal.text).toContain(text);
  }
  expect(terminal.text).not.toContain('\u001b');
  expect(terminal.text.match(/^ {2}Recipient/gm)).toHaveLength(1);
});

test('asks one question at a time, and again until the answer is plain', async () => {
  const terminal = inTerminal("await Promise.all([ask(), ask({ route: 'POST /search' })])");
  for (const [index, line] of ['', 'yes but later', 'always', 'n wrong address', 'a'].entries()) {
    await terminal.reply(index + 1, `${line}\n`);
  }

  expect(await terminal.answers()).toMatchObject([
    { approved: false, reason: 'wrong address' },
    { approved: true, always: true },
  ]);
});

test('ignores a yes that was typed before the question', async () => {
  const terminal = inTerminal(`const { existsSync } = await import('node:fs');
    console.log('ready ' + import.meta.dirname + ' now');
    while (!existsSync(import.meta.dirname + '/go')) await new Promise((done) => setTimeout(done, 10));
    await ask()`);
  await expect.poll(() => terminal.text).toContain(' now');
  terminal.type('y\n');
  await expect.poll(() => terminal.text).toMatch(/^y\r$/m);
  writeFileSync(join(/ready (.*) now/.exec(terminal.text)[1], 'go'), '');
  await terminal.reply(1, 'no\n');

  expect(await terminal.answers()).toMatchObject([{ approved: false }]);
});

test('gives no answer at the end of input, or once the question is withdrawn', async () => {
  const terminal = inTerminal(`await ask();
    const standing = new AbortController();
    setImmediate(() => standing.abort());
    await ask({}, standing.signal)`);
  await terminal.reply(1, '\u0004');

  expect(await terminal.answers()).toEqual(['none', 'none']);
  expect(terminal.text).toContain('no longer stands');
});

test('says so when there is no terminal', () => {
  const { stderr } = spawnSync('setsid', ['-w', process.execPath, program('')], { encoding: 'utf8' });
  expect(stderr).toContain('UsageError: There is no terminal to ask at');
});
