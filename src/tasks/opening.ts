import { textBlock } from '../actions/wire.ts';
import type { Block } from '../agent/events.ts';
import type { Description } from '../runtime/ports.ts';
import type { Task } from './prepare.ts';

const NEW_DESKTOP =
  'The run was ended and has now been resumed on a new desktop. The windows, unsaved changes and the shell ' +
  'are gone, and the user may have changed the saved files or undone your work. Look at what is already done before you go on.';

/** The first message of a record. The loop puts the screen after it. */
export function openingOf(
  { past, message, examples, history }: Task,
  desk: Description,
  sameDesktop: boolean,
): Block[] {
  const facts = [
    past && !sameDesktop && NEW_DESKTOP,
    ...(past?.unknown ?? []).map(
      (step) =>
        `The outcome of this step is unknown: ${step}. Find out whether it took effect before you repeat it.`,
    ),
    `Today is ${new Date().toLocaleDateString('en-GB', { dateStyle: 'full' })}.`,
    !sameDesktop && desk.opened.length > 0 && `Already open: ${desk.opened.join(', ')}.`,
  ];
  // A run that ended before its first request has not told the model its task.
  const untold = history.messages.length ? [] : (past?.said ?? []);
  return [
    ...(past?.results ?? []),
    ...[...untold, message ?? 'Go on with the task.'].map(textBlock),
    ...examples,
    textBlock(`<context>\n${facts.filter(Boolean).join('\n')}\n</context>`),
  ];
}
