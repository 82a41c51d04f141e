import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { EnvironmentError } from '../errors.ts';
import type { Sandbox } from './ports.ts';

const START_LIMIT_MS = 60_000;
const KEPT_ERROR_CHARACTERS = 1000;

const NAMESPACE_ADVICE =
  'This machine does not let deskhand create user namespaces, so it cannot isolate a desktop and will not run ' +
  'without. Set the sysctls kernel.unprivileged_userns_clone=1 and user.max_user_namespaces above 0. On Ubuntu, ' +
  'allow /usr/bin/bwrap in AppArmor. In a container, use the security options of compose.yaml.';

/**
 * Follows a long-lived sandbox. Its first line of output says that it is up, and the later ones go to `onLine`.
 * If it ends before that, the error holds what it printed.
 */
export function whenUp(sandbox: Sandbox, what: string, onLine: (line: string) => void): Promise<void> {
  let printed = '';
  sandbox.process.stderr?.on('data', (data: Buffer) => {
    printed = (printed + data.toString()).slice(-KEPT_ERROR_CHARACTERS);
  });
  return new Promise((resolve, reject) => {
    const fail = (cause: string): void => {
      clearTimeout(timer);
      const advice = /namespace|uid map|RTM_NEWADDR|mount proc/.test(cause)
        ? NAMESPACE_ADVICE
        : 'Run "deskhand doctor --fix".';
      reject(new EnvironmentError(`The ${what} did not start: ${cause.trim()}\n${advice}`));
    };
    const timer = setTimeout(
      () => fail(`it was not up after ${START_LIMIT_MS / 1000} s. ${printed}`),
      START_LIMIT_MS,
    );
    sandbox.process.once('error', (error) => fail(error.message));
    sandbox.process.once('close', (status) => fail(printed || `it ended with status ${status}.`));
    const lines = createInterface(sandbox.process.stdout as Readable);
    lines.once('line', () => {
      clearTimeout(timer);
      lines.on('line', onLine);
      resolve();
    });
  });
}
