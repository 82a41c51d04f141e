import { CommanderError } from 'commander';
import { EnvironmentError, UsageError } from '../../errors.ts';
import { plain } from '../../text.ts';

export const EXIT = { done: 0, failed: 1, usage: 2, stopped: 3, interrupted: 130 } as const;

/** Tells the operator what went wrong. Only a fault in deskhand itself shows a stack. */
export function reportFailure(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.done : EXIT.usage;
  } else if (error instanceof UsageError || error instanceof EnvironmentError) {
    console.error(`deskhand: ${plain(error.message)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  } else if (error instanceof Error && error.name === 'AbortError') {
    process.exitCode = EXIT.interrupted;
  } else {
    console.error(error);
    process.exitCode = EXIT.failed;
  }
}
