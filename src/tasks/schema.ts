import { z } from 'zod';
import { EFFORTS, HISTORY_METHODS, PLATFORMS, TOOL_VERSIONS } from '../agent/options.ts';
import { UsageError } from '../errors.ts';
import type { DesktopOptions } from '../runtime/options.ts';

const words = z.string().regex(/\S/, 'must not be empty');
const list = (description: string) => z.array(words).optional().describe(description);

export const loopSchema = z.object({
  model: words.optional().describe("The model's id."),
  platform: z.enum(PLATFORMS).optional().describe('Where the model runs.'),
  toolVersion: z
    .enum(TOOL_VERSIONS)
    .optional()
    .describe("Overrides the tool version that the model's id picks."),
  thinking: z.boolean().optional().describe('Whether the model thinks before it acts.'),
  effort: z.enum(EFFORTS).optional().describe('How hard the model works at each turn.'),
  history: z.enum(HISTORY_METHODS).optional().describe('How a long conversation is kept small.'),
  maxTurns: z.int().min(1).optional().describe('The most requests that the model may answer.'),
  maxCost: z.number().positive().optional().describe('In US dollars. No request starts once this is spent.'),
  system: z.string().optional().describe('Added to the system prompt.'),
  check: words.optional().describe('A command that must succeed afterwards, run in the workspace.'),
});

export const briefSchema = z.object({
  task: words.max(100_000).describe('What the model is to do.'),
  examples: z
    .array(
      z.strictObject({
        image: words.describe('A picture, relative to this file.'),
        note: words.optional().describe('What it shows.'),
      }),
    )
    .max(8)
    .optional()
    .describe('Example screenshots that the model is shown with the task.'),
});

const desktopShape = {
  workspace: words.optional().describe('The folder to work in, relative to this file.'),
  open: list('Files in the workspace, addresses or applications to open first.'),
  size: z
    .string()
    .regex(/^\d+[xX]\d+$/, 'must be WIDTHxHEIGHT, such as 1280x800')
    .optional()
    .describe("The screen's size."),
  policy: words.optional().describe('A preset, or a policy file relative to this file.'),
  allow: list('Hosts to read from, as HOST[:PORT].'),
  allowSend: list('Hosts to read from and send to without asking.'),
  tools: z
    .array(z.enum(['bash', 'editor']))
    .optional()
    .describe('Tools beside the desktop.'),
  secrets: list('Environment variables that the model may type, as NAME[@HOST[:PORT]].'),
  profile: words.optional().describe("Keeps the browser's logins between runs under this name."),
};

export const taskFileSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1).optional().describe("The version of this file's format."),
    ...briefSchema.shape,
    ...desktopShape,
    ...loopSchema.shape,
  })
  .meta({ title: 'deskhand task' });

/** What a program gives. A name that is misspelt would be ignored, and stored in the journal with its value. */
export const desktopSchema = z.strictObject({
  ...desktopShape,
  size: z.strictObject({ width: z.number(), height: z.number() }).optional(),
  display: words.optional(),
  ceiling: words.optional(),
  settle: z.boolean().optional(),
} satisfies Record<keyof DesktopOptions, unknown>);

/** Throws UsageError with each mistake. */
export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  throw new UsageError(
    error.issues.map(({ path, message }) => `${path.join('.') || 'options'}: ${message}`).join('\n'),
  );
}

/** What `schemas/task.schema.json` holds. */
export function taskJsonSchema(): object {
  return z.toJSONSchema(taskFileSchema, { target: 'draft-7', io: 'input' });
}
