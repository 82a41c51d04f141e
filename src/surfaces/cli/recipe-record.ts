import { counted } from '../../journal/amounts.ts';
import { record } from '../../recipes/record.ts';
import { allSteps, doubtsIn } from '../../recipes/schema.ts';
import { plain } from '../../text.ts';

export async function recordRun(
  run: string,
  { out, param, expect }: { out: string; param?: Record<string, string>; expect?: string[] },
): Promise<void> {
  const recipe = await record(run, { out, params: param, expect });
  const { sent = [], in: place, shows = [], files = [] } = recipe.end;
  const steps = allSteps(recipe);
  const doubts = doubtsIn(recipe).map((doubt) => `  ${doubt}`);
  const numbers = Object.entries(recipe.params).flatMap(([name, { number }]) => (number ? [name] : []));
  const said = [
    `Wrote ${out}: ${counted(steps.length, 'step')}, ${counted(Object.keys(recipe.params).length, 'parameter')}.`,
    'A row is done when:',
    ...sent.map((request) => `  the server has accepted ${request}`),
    ...(place?.page ? [`  the page is ${place.page}`] : []),
    ...shows.map((words) => `  the page shows "${words}"`),
    ...files.map((file) => `  ${file} is changed and saved`),
    ...(numbers.length > 0 ? [`Typed into Calc as numbers, not as text: ${numbers.join(', ')}.`] : []),
    ...(doubts.length > 0
      ? ['Replay waits until you confirm these, by deleting their "unconfirmed" lines:', ...doubts]
      : []),
  ];
  console.log(plain(said.join('\n')));
}
