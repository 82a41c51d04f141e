import { join } from 'node:path';
import sharp from 'sharp';
import type { Stop } from '../actions/action.ts';
import { messageOf } from '../errors.ts';
import type { Bundle } from '../recipes/file.ts';
import type { Step } from '../recipes/schema.ts';
import { Refusal } from '../recipes/stage.ts';
import { endingOf } from '../runtime/ending.ts';
import type { Run } from '../runtime/ports.ts';

export interface Stopped {
  stop: Stop;
  /** The paths of the picture that the recipe holds for the broken step, and of the screen as it was. */
  expected?: string;
  actual?: string;
}

/** The step that is being played, and what a person would call it. */
export interface Position {
  name: string;
  step?: Step;
}

/** Whether the policy or a person said no, where otherwise something went wrong. */
export const isRefused = (stop: Stop | undefined): boolean =>
  stop?.source === 'policy' || stop?.source === 'human';

/** Ends a row's run, if it has one, with the reason and with the pictures that show it. */
export async function stopRun(
  run: Run | undefined,
  error: unknown,
  { at, pictures, signal }: { at: Position; pictures: Bundle['pictures']; signal: AbortSignal },
): Promise<Stopped> {
  const cause: Stop =
    error instanceof Refusal ? error.stop : { source: 'environment', reason: messageOf(error) };
  const { source, reason } = endingOf(cause, signal.aborted).stop ?? cause;
  const told = `${at.name}: ${reason}`;
  const stop = { source, reason: run?.gate.redact(told) ?? told };
  const { step } = at;
  const name = step?.picture ?? (step && 'target' in step ? step.target?.patch : undefined);
  // The desktop or the disk may be what failed, and the row's outcome must still be told.
  const shown =
    run && !signal.aborted && (await picture(run, pictures.get(name ?? ''), signal).catch(() => {}));
  const status = signal.aborted ? 'interrupted' : isRefused(stop) ? 'stopped' : 'failed';
  await run?.end({ status, stop, text: '' }).catch(() => {});
  return { stop, ...shown };
}

async function picture(
  { journal, gate }: Run,
  stored: Buffer | undefined,
  signal: AbortSignal,
): Promise<Omit<Stopped, 'stop'>> {
  let expected: string | undefined;
  if (stored) {
    const { data: bytes, info } = await sharp(stored).png().toBuffer({ resolveWithObject: true });
    expected = journal.store({ bytes, mediaType: 'image/png', width: info.width, height: info.height });
    journal.append({
      type: 'note',
      topic: 'expected',
      text: 'What the recipe expected.',
      screenshot: expected,
    });
  }
  const { look } = await gate.look(signal);
  return {
    expected: expected && join(journal.folder, expected),
    actual: look && join(journal.folder, journal.store(look.picture)),
  };
}
