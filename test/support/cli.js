import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/surfaces/cli/main.cjs', import.meta.url));

/** Starts the built command. `options` are those of `spawn`, and `env` is added to ours. */
export function startDeskhand(args, { env, main = MAIN, ...options } = {}) {
  return spawn(process.execPath, [main, ...args], { env: { ...process.env, ...env }, ...options });
}

/** Runs the command to its end. */
export async function deskhand(args, { input = '', ...options } = {}) {
  const child = startDeskhand(args, options);
  child.stdin.on('error', () => {}).end(input);
  const [[status], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    text(child.stdout),
    text(child.stderr),
  ]);
  return { status, stdout, stderr };
}

/** A running `deskhand exec`. `batch` sends one line and resolves with the answer. */
export function startExec(args = [], options = {}) {
  const child = startDeskhand(['exec', ...args], options);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[status], stderr]) => ({
    status,
    stderr,
  }));
  child.stdin.on('error', () => {});
  return {
    child,
    ended,
    async batch(...blocks) {
      child.stdin.write(`${JSON.stringify(blocks)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`exec ended: ${(await ended).stderr}`);
      return JSON.parse(value);
    },
    end() {
      child.stdin.end();
      return ended;
    },
  };
}
