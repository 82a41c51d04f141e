import { resolve } from 'node:path';
import { EDITOR_TOOL } from '../actions/parse.ts';
import type { Block } from '../agent/events.ts';
import { NO_HISTORY, type History } from '../agent/history.ts';
import { chooseModel, type Model } from '../agent/models.ts';
import type { LoopOptions } from '../agent/options.ts';
import { connect, type Client } from '../agent/platforms.ts';
import { REPORT_TOOL } from '../agent/report.ts';
import { UsageError } from '../errors.ts';
import { loadSecrets } from '../gate/secrets.ts';
import { loadPolicy } from '../policy/load.ts';
import { isPreset } from '../policy/presets.ts';
import type { DesktopOptions, Driver } from '../runtime/options.ts';
import { liftPasswords } from './credentials.ts';
import { exampleBlocks } from './examples.ts';
import type { Settings, Setup, TaskOptions } from './options.ts';
import { briefSchema, checked, loopSchema } from './schema.ts';

/** What a task takes over from the run that it goes on from. */
export interface Past {
  runId: string;
  history: History;
  /** The history is not quite what the model saw, because its record leaves something out. */
  altered: boolean;
  /** All that the user has said so far. The first is the task. */
  said: string[];
  /** A hash of the model, the system prompt and the tools that the history was written under. */
  preamble: string;
  /** Results for the calls that were left without any. */
  results: Block[];
  /** The steps whose outcome is unknown, in words. */
  unknown: string[];
}

/** A task that has been checked, and lacks only a desktop. What the model is told holds no secret's value. */
export interface Task {
  /** What to start the desktop with. */
  desktop: DesktopOptions;
  driver: Driver;
  settings: LoopOptions & Pick<Settings, 'check'>;
  /** The check as it is run. In `settings`, which are stored, a secret in it is a placeholder. */
  check: string | undefined;
  model: Model;
  client: Client;
  /** The task, or the message that a resumed run goes on with. */
  message: string | undefined;
  examples: Block[];
  past: Past | undefined;
  history: History;
}

/** Finds all that can be wrong with a task before a desktop starts. Throws UsageError. */
export async function prepareTask(options: TaskOptions, setup: Setup = {}): Promise<Task> {
  const { task, examples, ...settings } = options;
  checked(briefSchema, { task, examples });
  const prepared = await prepare(settings, task, setup);
  return { ...prepared, examples: await exampleBlocks(examples ?? [], prepared.model.imageLimits) };
}

export async function prepare(
  given: Settings,
  words: string | undefined,
  setup: Setup,
  past?: Past,
): Promise<Task> {
  const settings = checked(loopSchema, given);
  const desktop: DesktopOptions = Object.fromEntries(
    Object.entries(given).filter(([name]) => !(name in loopSchema.shape)),
  );
  // The run may be resumed from another folder.
  if (desktop.policy && !isPreset(desktop.policy)) desktop.policy = resolve(desktop.policy);
  const { clientOptions, customTools = [], ...driver } = setup;
  checkNames(customTools.map(({ name }) => name));
  const model = chooseModel(settings);

  const passwords = new Map<string, string>();
  const [message, system] = [words, settings.system].map((text) => text && liftPasswords(text, passwords));
  const secretValues = { ...setup.secretValues, ...Object.fromEntries(passwords) };
  if (passwords.size) desktop.secrets = await withSecrets(desktop, [...passwords.keys()]);
  const secrets = loadSecrets(desktop.secrets ?? [], { ...process.env, ...secretValues });

  return {
    desktop,
    driver: {
      ...driver,
      secretValues,
      customTools: [REPORT_TOOL, ...customTools],
      imageLimits: model.imageLimits,
    },
    settings: { ...settings, ...secrets.redactAll({ system, check: settings.check }) },
    check: past && settings.check ? secrets.fill(settings.check) : settings.check,
    model,
    client: await connect(model, clientOptions, setup.signal),
    message: message && secrets.redact(message),
    examples: [],
    past,
    history: past?.history ?? NO_HISTORY,
  };
}

/** Where just one host can be reached, the passwords are for that one. Otherwise their first use asks. */
async function withSecrets(desktop: DesktopOptions, names: string[]): Promise<string[]> {
  const { hosts } = await loadPolicy({ ...desktop, isolated: !desktop.display });
  const [only] = hosts.length === 1 ? hosts.filter((host) => !host.includes('*')) : [];
  const { secrets = [] } = desktop;
  const added = names.filter((name) => !secrets.some((spec) => spec.split('@')[0] === name));
  return [...secrets, ...added.map((name) => (only ? `${name}@${only}` : name))];
}

function checkNames(names: string[]): void {
  const taken = ['computer', 'open', 'bash', EDITOR_TOOL, REPORT_TOOL.name];
  for (const name of names) {
    if (taken.includes(name)) throw new UsageError(`There already is a tool named "${name}".`);
    if (!/^[\w-]{1,64}$/.test(name))
      throw new UsageError(`"${name}" is no tool name: use letters, digits, _ and -.`);
    taken.push(name);
  }
}
