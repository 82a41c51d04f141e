import { z } from 'zod';
import { parseChord } from '../actions/keys.ts';
import { LIMITS } from '../actions/members.ts';
import { messageOf } from '../errors.ts';
import { namesIn, PARAMETER_NAME } from './template.ts';

export const RECIPE_FORMAT = 1;

const line = z.string().min(1);
const lines = z.array(line).max(100);
const pair = z.tuple([z.int(), z.int()]);
const picture = line.regex(
  /^(?!\/)(?!(?:.*\/)?\.\.\/).+\.(?:png|jpg)$/,
  'expected a .png or .jpg file in or below the folder of the recipe',
);
const keys = line.superRefine((text, context) => {
  try {
    parseChord(text);
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
});

const place = z.strictObject({
  application: line.optional(),
  window: line.optional().describe("The window's title. * stands for anything."),
  page: line.optional().describe("The page's address. * stands for anything."),
});

const anchor = z.strictObject({
  role: line.optional().describe('The accessibility role, such as "push button" or "entry".'),
  name: z
    .string()
    .optional()
    .describe('The accessible name. Letter case, spacing and a last : or * do not count.'),
  field: z.enum(['credential', 'path', 'address', 'command', 'line', 'document']).optional(),
  nth: pair.optional().describe('[2, 3] is the second of exactly three such controls.'),
  patch: picture.optional().describe('A picture of the target, where it has no name.'),
  offset: pair.optional().describe('Where to point, from the top left corner of the control or the patch.'),
  point: pair.optional().describe('Where on the screen to try, for a control that cannot be searched for.'),
});

const unconfirmed = line.optional().describe('Why a person must look at this. Delete it to confirm.');
const common = {
  in: place.optional().describe('What must be in front before the step.'),
  picture: picture.optional().describe('What the screen showed when this was recorded.'),
  unconfirmed,
};
const pointed = { ...common, target: anchor, hold: keys.optional() };
const focused = { ...common, target: anchor.optional().describe('What must have the focus.') };
const checked = z
  .union([z.boolean(), line.regex(/^\{\{[^{}]+\}\}$/, 'expected true, false or one {{parameter}}')])
  .optional()
  .describe(
    'The state to leave a check box, radio button or toggle in. The step acts only if it is not so yet.',
  );
export const CLICKS = ['left_click', 'right_click', 'middle_click', 'double_click', 'triple_click'] as const;

const step = z.discriminatedUnion('do', [
  z.strictObject({ do: z.enum(CLICKS), ...pointed, checked }),
  z.strictObject({
    do: z.enum(['mouse_move', 'left_mouse_down', 'left_mouse_up']),
    ...common,
    target: anchor,
  }),
  z.strictObject({ do: z.literal('left_click_drag'), ...pointed, from: anchor }),
  z.strictObject({
    do: z.literal('scroll'),
    ...pointed,
    direction: z.enum(['up', 'down', 'left', 'right']),
    amount: z.int().min(0).max(LIMITS.scroll),
  }),
  z.strictObject({
    do: z.literal('type'),
    ...focused,
    text: z.string().max(LIMITS.typedCharacters),
    replace: z.boolean().optional().describe('The text takes the place of whatever the field holds.'),
    readBack: z.boolean().optional().describe('False goes on without checking that the field took the text.'),
  }),
  z.strictObject({
    do: z.literal('key'),
    ...focused,
    keys,
    repeat: z.int().min(1).max(LIMITS.repeat).optional(),
    checked,
  }),
  z.strictObject({
    do: z.literal('hold_key'),
    ...focused,
    keys,
    seconds: z.number().min(0).max(LIMITS.seconds),
  }),
  z.strictObject({ do: z.literal('open'), ...common, open: line }),
  z.strictObject({
    do: z.literal('bash'),
    ...common,
    command: line.describe('The parameter "name" is the shell variable row_name.'),
  }),
  z.strictObject({
    do: z.literal('edit'),
    ...common,
    input: z.record(z.string(), z.union([z.string(), z.int()])).describe("The text editor tool's input."),
  }),
]);

const parameter = z.strictObject({
  example: z
    .string({ error: 'expected text. Put a number in quotes.' })
    .describe('Typed when no data is given.'),
  required: z.boolean().optional().describe('Refuses an empty cell.'),
  number: z.boolean().optional().describe('Refuses all but numbers, and types them into Calc as numbers.'),
});

const end = z
  .strictObject({
    sent: lines.optional().describe('"METHOD address" of each request that the server must have accepted.'),
    in: place.optional(),
    shows: lines
      .optional()
      .describe('Whole headings or sentences that the page must hold. * stands for anything.'),
    files: lines.optional().describe('Files that the row must have changed, with nothing left unsaved.'),
    despite: lines
      .optional()
      .describe('Sentences that sound like an error, and are none. * stands for anything.'),
    unconfirmed,
  })
  .refine(
    (given) =>
      [given.sent, given.in, given.shows, given.files].some((part) => Object.keys(part ?? {}).length > 0),
    'say what must be true at the end: sent, in, shows or files.',
  );

const shape = z.strictObject({
  $schema: z.string().optional(),
  format: z.literal(RECIPE_FORMAT, { error: `this deskhand reads recipes of format ${RECIPE_FORMAT}.` }),
  id: line.describe('Names the job. All versions of a recipe share it, and so share their ledgers.'),
  version: z.int().min(1).default(1),
  task: z.string().optional(),
  open: lines.default([]).describe('The starting screen: files, addresses or applications.'),
  needs: z
    .strictObject({
      hosts: lines.optional(),
      secrets: lines.optional(),
      tools: z.array(z.enum(['bash', 'editor'])).optional(),
    })
    .default({})
    .describe('Checked before the first row. It grants nothing.'),
  params: z.record(z.string().regex(PARAMETER_NAME), parameter).default({}),
  login: z.array(step).min(1).optional().describe('Steps that run only when the first one finds its target.'),
  steps: z.array(step).min(1),
  end: end.describe('A row is done only when all of this holds.'),
});

export const recipeSchema = shape.superRefine((recipe, context) => {
  const complain = (path: PropertyKey[], message: string): void =>
    context.addIssue({ code: 'custom', path, message });
  const visit = (value: unknown, path: PropertyKey[]): void => {
    if (typeof value === 'string') {
      const unknown = namesIn(value).find((name) => !Object.hasOwn(recipe.params, name));
      if (unknown) complain(path, `{{${unknown}}} is not among the params.`);
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value))
        if (key !== 'unconfirmed' && key !== 'command')
          visit(item, [...path, Array.isArray(value) ? Number(key) : key]);
    }
  };
  for (const part of ['open', 'login', 'steps', 'end'] as const) visit(recipe[part], [part]);
  for (const part of ['login', 'steps'] as const) {
    for (const [index, each] of (recipe[part] ?? []).entries()) {
      if (!isPointed(each) || each.do === 'scroll') continue;
      const vague = [each.target, ...('from' in each ? [each.from] : [])].some(
        ({ role, patch }) => !role && !patch,
      );
      if (vague)
        complain([part, index, 'target'], 'give a role or a patch. A point alone would be clicked blind.');
    }
  }
});

export type Recipe = z.output<typeof shape>;
export type Step = z.output<typeof step>;
export type Anchor = z.output<typeof anchor>;
export type Place = z.output<typeof place>;
export type End = z.output<typeof end>;
export type StepOf<Kind> = Extract<Step, { do: Kind }>;
export type KeyStep = StepOf<'type' | 'key' | 'hold_key'>;
export type PointedStep = Exclude<Step, KeyStep | StepOf<'open' | 'bash' | 'edit'>>;

export function isKeyed(each: Step): each is KeyStep {
  return each.do === 'type' || each.do === 'key' || each.do === 'hold_key';
}

export function isPointed(each: Step): each is PointedStep {
  return !isKeyed(each) && 'target' in each;
}

/** Why a person must look at the recipe before it is replayed. */
export function doubtsIn(recipe: Recipe): string[] {
  return [...allSteps(recipe), recipe.end].flatMap((part) => part.unconfirmed ?? []);
}

export function allSteps(recipe: Pick<Recipe, 'login' | 'steps'>): Step[] {
  return [...(recipe.login ?? []), ...recipe.steps];
}

/** Filling in a field hands nothing in. */
export function onlyFills(each: Step): boolean {
  if (each.do === 'type') return !each.text.includes('\n');
  return each.do === 'key'
    ? each.keys.endsWith('Tab')
    : each.do === 'left_click' && each.target.role === 'entry';
}
