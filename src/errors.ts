// Each error has one reader. Any other exception is a fault in deskhand.

/** For the model: becomes an error result, and the run goes on. Say what was wrong and what is valid. */
export class ActionError extends Error {
  override name = 'ActionError';
}

/** For the operator: a wrong flag, option or file. The command exits with status 2. */
export class UsageError extends Error {
  override name = 'UsageError';
}

/** For the operator: the machine or the desktop failed. Say the cause and the fix. Status 1. */
export class EnvironmentError extends Error {
  override name = 'EnvironmentError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system call's error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** The library loads an optional package with `import`, and the built command with `require`. Their codes differ. */
export function isMissingModule(error: unknown): boolean {
  return String(codeOf(error)).endsWith('MODULE_NOT_FOUND');
}
