import { EXIT } from './failure.ts';

/** Fires on Ctrl-C or SIGTERM, so that the command can end cleanly. A second one ends it at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    let first: number | undefined;
    process.on(name, () => {
      // Under npm one Ctrl-C arrives twice: from the terminal, and passed on by npm.
      first ??= performance.now();
      if (performance.now() - first > 500) process.exit(EXIT.interrupted);
      controller.abort();
    });
  }
  return controller.signal;
}
