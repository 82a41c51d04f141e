import { spawn } from 'node:child_process';

/**
 * Starts a shell that waits, and runs `script` with `words` as its arguments once deskhand lets go or dies,
 * even of SIGKILL. Returns the way to let go, which resolves when the script has ended.
 */
export function startJanitor(script: string, words: string[]): () => Promise<void> {
  // Its input ends when we close it or die. Detached, a signal to our process group spares it.
  const janitor = spawn('/bin/sh', ['-c', `read _; ${script}`, 'janitor', ...words], {
    env: {},
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const ended = new Promise((resolve) => janitor.once('close', resolve).once('error', resolve));
  return async () => {
    // One that could not start has no input.
    if (janitor.pid) janitor.stdin.destroy();
    await ended;
  };
}
