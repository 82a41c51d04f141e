import { z } from 'zod';
import { parseChord } from '../actions/keys.ts';
import { messageOf } from '../errors.ts';
import { parseHostPattern } from './hosts.ts';
import { CATEGORIES, EFFECTS, GUARDS, TOOLS } from './policy.ts';
import { PRESET_NAMES } from './presets.ts';
import { parseRoute } from './requests.ts';
import { CLASSES } from './rules.ts';

const MOST_RULES = 5000;

const words = z.string().min(1).max(1000);

/** Text that `parse` accepts. What it throws is the message. */
const parsable = (parse: (text: string) => unknown) =>
  words.superRefine((text, context) => {
    try {
      parse(text);
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
    }
  });

const oneOrMore = <Item extends z.ZodType>(item: Item, description: string) =>
  z
    .union([item, z.array(item).min(1)])
    .optional()
    .describe(description);

/** A key with only comments beneath it is null to YAML. */
const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).max(MOST_RULES).nullish().describe(description);

const host = parsable(parseHostPattern);
const chord = parsable(parseChord);

const example = z.strictObject({
  action: z.enum(CLASSES),
  application: words.optional(),
  window: words.optional(),
  url: z.url().optional().describe('The page, the address that is opened, or the request.'),
  control: words.optional().describe('The label of the button or field.'),
  field: z.enum(['credential', 'path', 'address', 'command', 'line', 'document']).optional(),
  terminal: z.boolean().optional(),
  path: words.optional(),
  text: words.optional(),
  key: chord.optional(),
  tool: words.optional(),
  expect: z
    .enum(EFFECTS)
    .optional()
    .describe('What the whole policy must decide, guards and other rules included.'),
});

const rule = z.strictObject({
  name: z.string().min(1).max(100).describe('Shown in the journal and to the model.'),
  effect: z.enum(EFFECTS),
  reason: words.optional().describe('What the model is told.'),
  action: oneOrMore(z.enum(CLASSES), 'Classes of action. "read" and "send" are network requests.'),
  application: oneOrMore(words, 'browser, editor, files, writer, calc, pdf, or a window class.'),
  window: oneOrMore(words, "The window's whole title. * stands for any text."),
  host: oneOrMore(host, 'The host of the page, the address or the request.'),
  control: oneOrMore(words, 'The whole label of a button, link or field. * stands for any text.'),
  path: oneOrMore(words, 'A file, absolute or relative to the workspace. * stands for any text.'),
  text: oneOrMore(words, 'The whole of what is typed, run or written. * stands for any text.'),
  key: oneOrMore(chord, 'A key or combination, such as ctrl+p.'),
  tool: oneOrMore(words, "A custom tool's name."),
  overrides: oneOrMore(z.enum(GUARDS), 'Built-in guards that give way to this rule.'),
  examples: z
    .strictObject({
      match: list(example, 'Actions that this rule must match.'),
      noMatch: list(example, 'Actions that it must not match.'),
    })
    .optional()
    .describe('Run by "deskhand policy check", and whenever the policy is loaded.'),
});

export const policySchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(1, 'expected 1, without quotes'),
    extends: z.enum(PRESET_NAMES).default('default').describe('The preset that gives the defaults.'),
    allow: list(host, 'Hosts to read from, as HOST[:PORT] or *.DOMAIN[:PORT].'),
    allowSend: list(host, 'Hosts to read from and send to without asking. Paying and terms still ask.'),
    readRoutes: list(parsable(parseRoute), 'Requests that only read, as "POST HOST/PATH".'),
    sending: z.enum(['ask', 'deny']).optional().describe('What becomes of any other request that sends.'),
    tools: list(z.enum(TOOLS), 'Tools to turn on.'),
    screen: z
      .enum(['mask', 'stop'])
      .optional()
      .describe('mask: hide secrets and card numbers. stop: these, or personal data, end the run.'),
    secrets: z.boolean().optional().describe('Whether {{secret:NAME}} may be typed.'),
    labels: z
      .partialRecord(
        z.enum(CATEGORIES),
        z.array(words.regex(/[\p{L}\p{N}]/u, 'a label needs a letter or a digit')).max(200),
      )
      .nullish()
      .describe('Further words that make a control sensitive, anywhere in its label.'),
    rules: list(rule, 'Of the rules that match, the strictest wins.'),
  })
  .meta({ title: 'deskhand policy' });

export type PolicyFile = z.output<typeof policySchema>;
export type RuleFile = z.output<typeof rule>;
export type Example = z.output<typeof example>;
