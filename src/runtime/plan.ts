import { accessSync, constants, mkdirSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { ActionError, UsageError } from '../errors.ts';
import { loadSecrets, type Secrets } from '../gate/secrets.ts';
import { homeFolder } from '../home.ts';
import { decideRequest } from '../policy/decide.ts';
import { loadPolicy, type Policy } from '../policy/load.ts';
import { limitSettings } from '../sandbox/limits.ts';
import { oneLine } from '../text.ts';
import { applicationFor, classify } from '../tools/open.ts';
import type { OpenTarget } from '../tools/ports.ts';
import { within } from './claim.ts';
import type { DesktopOptions, Driver } from './options.ts';

const SIDE = { least: 320, most: 7680 } as const;

/** The options, checked and loaded. Whatever can be known to be wrong is found here, before a desktop starts. */
export interface Plan {
  workspace: string;
  policy: Policy;
  secrets: Secrets;
  targets: OpenTarget[];
}

function existingWorkspace(given: string): string {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`The workspace ${resolve(given)} is not a folder that exists.`);
  }
  const workspace = realpathSync(given);
  try {
    accessSync(workspace, constants.R_OK | constants.X_OK);
  } catch {
    throw new UsageError(`The workspace ${workspace} cannot be read by this user.`);
  }
  mkdirSync(homeFolder(), { recursive: true, mode: 0o700 });
  const home = realpathSync(homeFolder());
  if (within(workspace, home)) {
    throw new UsageError(
      `The workspace ${workspace} holds deskhand's own journals and keys (${home}), which the model could then ` +
        'read and change. Choose a folder with only the files for this task, or move DESKHAND_HOME.',
    );
  }
  return workspace;
}

export function newWorkspace(): string {
  const parent = join(homeFolder(), 'workspaces');
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  return realpathSync(mkdtempSync(join(parent, `${new Date().toISOString().slice(0, 10)}-`)));
}

function checkScreen({ size, display }: DesktopOptions): void {
  const fits = (side: number): boolean => Number.isInteger(side) && side >= SIDE.least && side <= SIDE.most;
  if (size && !(fits(size.width) && fits(size.height))) {
    throw new UsageError(
      `The size ${size.width}x${size.height} is out of range: each side is from ${SIDE.least} to ${SIDE.most} pixels.`,
    );
  }
  if (display === undefined) return;
  if (!/^:\d+(\.\d+)?$/.test(display)) {
    throw new UsageError(`"${oneLine(display)}" is not a display of this machine. Give one such as :1.`);
  }
  if (size) throw new UsageError('A display that already exists keeps its own size. Leave out --size.');
}

async function targetOf(text: string, workspace: string | undefined, policy: Policy): Promise<OpenTarget> {
  const inside = workspace && isAbsolute(text) && within(workspace, text);
  const target = classify(inside ? `./${relative(workspace, text)}` : text);
  if (target.kind === 'file') {
    if (!workspace)
      throw new ActionError(
        'A new workspace is empty. Give --workspace with the folder that holds the file.',
      );
    await applicationFor(workspace, target.path);
  } else if (target.kind === 'url' && target.url !== 'about:blank') {
    const url = new URL(target.url);
    if (!/^https?:$/.test(url.protocol))
      throw new ActionError('Only http and https addresses can be opened.');
    const { effect } = decideRequest(policy, { method: 'GET', url, sends: false });
    if (effect === 'deny' || effect === 'stop')
      throw new ActionError(`Its host is not allowed. Add --allow ${url.host}.`);
  }
  return target;
}

export async function planOf(options: DesktopOptions, driver: Driver): Promise<Plan> {
  checkScreen(options);
  limitSettings();
  const given = options.workspace === undefined ? undefined : existingWorkspace(options.workspace);
  const policy = await loadPolicy({
    ...options,
    isolated: !options.display,
    workspace: options.display && given,
  });
  const secrets = loadSecrets(options.secrets ?? [], { ...process.env, ...driver.secretValues });
  const targets: OpenTarget[] = [];
  for (const text of options.open ?? []) {
    try {
      targets.push(await targetOf(text, given, policy));
    } catch (error) {
      throw error instanceof ActionError
        ? new UsageError(`Cannot open "${oneLine(text)}". ${error.message}`)
        : error;
    }
  }
  return { workspace: given ?? newWorkspace(), policy, secrets, targets };
}
