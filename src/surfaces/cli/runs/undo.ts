import type { Undone } from '../../../journal/undo.ts';
import { undoAlone } from '../../../runtime/undo.ts';
import { oneLine } from '../../../text.ts';
import { EXIT } from '../failure.ts';
import { fileLine, printJson, WHOLE } from './print.ts';

interface Flags {
  dryRun?: true;
  skipChanged?: true;
  force?: true;
  json?: true;
}

export async function undo(run: string, { dryRun, skipChanged, force, json }: Flags): Promise<void> {
  const result = await undoAlone(run, {
    dryRun,
    conflicts: force ? 'overwrite' : skipChanged ? 'skip' : 'refuse',
  });
  // --force promises the files as they were, so what it had to leave is a failure.
  if (result.status === 'refused' || (force && result.conflicts.length > 0)) process.exitCode = EXIT.failed;
  if (json) printJson(result);
  else (result.status === 'refused' ? console.error : console.log)(linesOf(result).join('\n'));
}

function linesOf({ status, undoes, runId, workspace, files, conflicts }: Undone): string[] {
  const reasons = conflicts.map(({ path, reason }) => `  ${oneLine(path, WHOLE)}: ${reason}`);
  const left = conflicts.length > 0 ? ['Left as they are:', ...reasons] : [];
  const where = oneLine(workspace, WHOLE);
  switch (status) {
    case 'refused':
      return [
        `deskhand: Nothing was undone, because of these files in ${where}:`,
        ...reasons,
        'Use --skip-changed to undo the rest, or --force to overwrite them. Either can be undone in turn.',
      ];
    case 'unchanged':
      return [`There is nothing to undo for ${undoes}.`, ...left];
    case 'planned':
      return [`Undoing ${undoes} would do this in ${where}:`, ...files.map(fileLine), ...left];
    case 'undone':
      return [
        `Undid ${undoes} in ${where}:`,
        ...files.map(fileLine),
        ...left,
        `To take this back: deskhand runs undo ${runId}`,
      ];
  }
}
