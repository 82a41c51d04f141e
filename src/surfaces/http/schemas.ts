import { z } from 'zod';
import type { FileDiff } from '../../journal/diffs.ts';
import type { RunSummary } from '../../journal/entries.ts';
import type { RunRow } from '../../journal/list.ts';
import type { Undone } from '../../journal/undo.ts';
import type { Verification } from '../../journal/verify.ts';
import { briefSchema, loopSchema, taskFileSchema } from '../../tasks/schema.ts';

// Requests are checked against these. Responses are typed by them, and /openapi.json is made from both.

export type { RunEvent } from '../../tasks/options.ts';
export type { FileDiff, RunRow, RunSummary, Undone, Verification };

const words = z.string().regex(/\S/, 'must not be empty');
const text = z.string().nullable();
const size = z.object({ width: z.int(), height: z.int() });
const ENDINGS = ['done', 'failed', 'stopped', 'interrupted', 'running'] as const;
const surface = z.enum(['run', 'exec', 'mcp', 'http', 'sdk', 'replay', 'undo']);
const fileChange = z.object({ path: z.string(), change: z.enum(['added', 'changed', 'deleted']) });
const stop = z
  .object({
    source: z.enum(['policy', 'invalid_input', 'environment', 'limit', 'human']),
    reason: z.string(),
  })
  .nullable();

// Requests

export const desktopRequest = z.strictObject({
  ...taskFileSchema.pick({ open: true, allow: true, allowSend: true, tools: true, profile: true }).shape,
  workspace: words.optional().describe('A folder on the server. Default: a new one.'),
  size: z.union([size, taskFileSchema.shape.size.unwrap()]).optional(),
  policy: words.optional().describe("A preset, or a policy file's path on the server."),
  secrets: z.array(words).optional().describe('Names among those that the server was started with.'),
});
export const runRequest = z.strictObject({
  task: briefSchema.shape.task,
  ...desktopRequest.shape,
  ...loopSchema.shape,
});
export const messageRequest = z.strictObject({ message: briefSchema.shape.task });
export const decisionRequest = z.strictObject({
  decision: z.enum(['approve', 'reject']),
  reason: z.string().max(2000).optional().describe('The model is told this.'),
  always: z.boolean().optional().describe("Allows the approval's route for the rest of the run."),
});
export const undoRequest = z.strictObject({
  conflicts: z.enum(['refuse', 'skip', 'overwrite']).optional().describe('For files changed since the run.'),
  dryRun: z.boolean().optional(),
});
export const viewerRequest = z.object({
  viewer: z
    .string()
    .regex(/^[\w-]{16,64}$/, 'must be 16 to 64 letters, digits, - or _')
    .describe('A random name that the viewer chose for its VNC connection.'),
});
export const batchRequest = z
  .array(z.unknown(), 'A batch is a JSON array of content blocks.')
  .describe("An assistant message's content blocks.");
export const runsQuery = z.strictObject({
  status: z.enum([...ENDINGS, 'damaged']).optional(),
  surface: surface.optional(),
  workspace: z.string().optional(),
  since: z.union([z.iso.datetime({ offset: true }), z.iso.date()]).optional(),
  search: z.string().optional().describe('Text in the task.'),
  before: z.string().optional().describe("The next page: the last row's runId."),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
});
export const exportQuery = z.strictObject({ format: z.enum(['html', 'json', 'csv']).default('html') });

// Responses

export const failure = z.object({ error: z.string() });
export const accepted = z.object({ ok: z.literal(true) });
export const started = z.object({
  runId: z.string(),
  queued: z.boolean().describe('True while it waits for a free desktop.'),
});

export const runSummary = z.object({
  runId: z.string(),
  status: z.enum(ENDINGS),
  stop,
  text: z.string(),
  turns: z.int(),
  usage: z.object({
    input_tokens: z.int(),
    cache_creation_input_tokens: z.int(),
    cache_read_input_tokens: z.int(),
    output_tokens: z.int(),
  }),
  costUsd: z.number().nullable(),
  workspace: z.string(),
  files: z.array(fileChange),
}) satisfies z.ZodType<RunSummary>;

export const fileDiff = fileChange.extend({
  before: text,
  after: text,
  patch: text,
  notes: z.array(z.string()),
}) satisfies z.ZodType<FileDiff>;

export const runRecord = runSummary.extend({
  diffs: z.array(fileDiff),
  task: text,
  queued: z.literal(true).optional().describe('Present while the run waits for a free desktop.'),
  steps: z.array(
    z.object({
      toolUseId: z.string(),
      requestId: text,
      tool: z.string(),
      input: z.unknown(),
      policyVersion: z.string(),
      decision: z.enum(['allow', 'ask', 'deny', 'stop']).nullable(),
      reviewer: text,
      status: z.enum(['ok', 'error', 'denied', 'skipped', 'unknown']),
      stop,
      screenshot: text.describe("A path on the server. The pictures route takes the file's name."),
    }),
  ),
});

export const runRow = z.object({
  runId: z.string(),
  status: z.enum([...ENDINGS, 'damaged']),
  surface: surface.nullable(),
  task: text,
  workspace: text,
  parent: text,
  startedAt: text,
  endedAt: text,
  steps: z.int().nullable(),
  costUsd: z.number().nullable(),
  changedFiles: z.int().nullable(),
}) satisfies z.ZodType<RunRow>;

export const verification = z.object({
  runId: z.string(),
  ok: z.boolean(),
  state: z.enum(['sealed', 'running', 'interrupted', 'damaged']),
  entries: z.int(),
  pictures: z.int(),
  key: z.string(),
  lastHash: text,
  problem: z.object({ kind: z.string(), line: z.int().nullable(), message: z.string() }).nullable(),
});

export const undone = z.object({
  status: z.enum(['undone', 'planned', 'unchanged', 'refused']),
  undoes: z.string(),
  runId: text,
  workspace: z.string(),
  files: z.array(fileChange),
  conflicts: z.array(z.object({ path: z.string() })),
});

export const toolResults = z.array(
  z.object({
    type: z.literal('tool_result'),
    tool_use_id: z.string(),
    toolset_name: z.string().optional(),
    is_error: z.literal(true).optional(),
    content: z.array(z.object({ type: z.enum(['text', 'image']) })),
  }),
);

export const approval = z.object({
  id: z.string(),
  runId: z.string(),
  step: z.int().nullable(),
  action: z.string(),
  recipient: z.string(),
  expectedChange: z.string(),
  values: z.array(z.object({ label: z.string(), value: z.string() })),
  screenshot: text.describe('The path on this server of the picture with the target marked.'),
  route: z.string().optional().describe('For a held request: what `always` would allow.'),
  askedAt: z.string(),
});

export const desktop = z.object({
  id: z.string(),
  runId: z.string().describe('The run under way, or the last one.'),
  state: z.enum(['running', 'idle']).describe('An idle desktop is kept for a follow-up message.'),
  surface,
  workspace: z.string(),
  size: size.describe("The size of its screenshots, in whose pixels a batch's points are given."),
  viewable: z.boolean().describe('Whether it has a VNC socket.'),
  takenOver: z.boolean(),
});

export const demo = z.object({
  status: z.enum(['running', 'passed', 'failed', 'stopped']),
  scenes: z.array(z.object({ title: z.string(), runId: text })).describe('Those that have begun, of three.'),
  criteria: z.array(z.object({ title: z.string(), passed: z.boolean(), evidence: z.string() })),
  error: text,
});

export const state = z.object({
  desktops: z.array(desktop),
  approvals: z.array(approval),
  queued: z.array(z.object({ runId: z.string(), task: z.string() })),
  demo: demo.nullable(),
});

export const info = z.object({
  version: z.string(),
  canStart: z
    .boolean()
    .describe('False in the console of one command, which shows its runs and starts none.'),
  hasKey: z.boolean().describe('Whether the server has credentials for a model.'),
  models: z.array(z.object({ id: z.string(), input: z.number(), output: z.number() })),
  presets: z.array(z.string()),
  policyFixed: z.boolean().describe('True if the server was given a policy: a request may name no other.'),
  applications: z.array(z.object({ name: z.string(), title: z.string() })),
  secrets: z.array(z.string()).describe('What a request may name, as NAME[@HOST].'),
  defaults: z.object({
    model: z.string(),
    policy: z.string(),
    maxTurns: z.int(),
    maxCost: z.number().optional(),
    workspace: z.string().optional(),
    open: z.array(z.string()),
    allow: z.array(z.string()),
    allowSend: z.array(z.string()),
    tools: z.array(z.string()),
    check: z.string().optional(),
    profile: z.string().optional(),
    size,
  }),
});

export type RunRequest = z.input<typeof runRequest>;
export type DecisionRequest = z.input<typeof decisionRequest>;
export type UndoRequest = z.input<typeof undoRequest>;
export type Failure = z.infer<typeof failure>;
export type Started = z.infer<typeof started>;
export type Approval = z.infer<typeof approval>;
export type Desktop = z.infer<typeof desktop>;
export type Demo = z.infer<typeof demo>;
export type State = z.infer<typeof state>;
export type Info = z.infer<typeof info>;
