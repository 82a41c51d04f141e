import { LIMITS } from '../actions/members.ts';
import { oneLine } from '../text.ts';
import { anchorsOf } from './file.ts';
import { allSteps, type Recipe } from './schema.ts';
import { namesIn } from './template.ts';
import { stateIn } from './ticking.ts';
import { lineBreakFor, takesTab } from './typing.ts';

export const NUMBER = /^-?\d+(?:[.,]\d+)*$/;

/** A value as it will be typed, or why it cannot be. */
export type Checked = string | { fault: string };

/** Makes the check of one parameter's values. `flatten` types a space for a tab or line break that cannot be typed. */
export function checkFor(recipe: Recipe, name: string, flatten: boolean): (text: string) => Checked {
  const { required, number } = recipe.params[name] ?? {};
  const uses = (template = ''): boolean => namesIn(template).includes(name);
  const steps = allSteps(recipe);
  const typed = steps.flatMap((step) => (step.do === 'type' && uses(step.text) ? [step] : []));
  const opened = [...recipe.open, ...steps.flatMap((step) => (step.do === 'open' ? [step.open] : []))];
  const names =
    opened.some((target) => uses(target)) || anchorsOf(recipe).some((anchor) => uses(anchor.name));
  const ticks = steps.some(
    (step) => 'checked' in step && typeof step.checked === 'string' && uses(step.checked),
  );
  const barred = [
    { character: '\n', what: 'a line break', fits: !names && typed.every((step) => lineBreakFor(step)) },
    { character: '\t', what: 'a tab', fits: !names && typed.every(takesTab) },
  ].filter(({ fits }) => !fits);

  return (given) => {
    let text = given.replace(/\r\n?/g, '\n');
    for (const { character, what } of barred) {
      if (flatten) text = text.replaceAll(character, ' ');
      else if (text.includes(character))
        return {
          fault: `it holds ${what}, which would leave the field. Take it out, or give --flatten to type a space.`,
        };
    }
    const control = /(?![\n\t])[\p{Cc}\p{Cs}]/u.exec(text)?.[0];
    if (control)
      return { fault: `it holds the control character ${oneLine(control)}, which cannot be typed.` };
    if (text.length > LIMITS.typedCharacters / 2)
      return { fault: `it has more than ${LIMITS.typedCharacters / 2} characters.` };
    if (ticks && stateIn(text) === undefined)
      return { fault: `"${oneLine(text, 40)}" is neither yes nor no.` };
    if (text.trim() === '') return required || names ? { fault: 'it is empty.' } : text;
    return number && !NUMBER.test(text) ? { fault: `"${oneLine(text, 40)}" is not a number.` } : text;
  };
}
