import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../errors.ts';
import { homeFolder } from '../../home.ts';
import { makePrivateFolder, replaceFile, sha256 } from '../../journal/disk.ts';
import { loadPolicy } from '../../policy/load.ts';
import { isPreset } from '../../policy/presets.ts';
import { within } from '../../runtime/claim.ts';
import type { DesktopOptions } from '../../runtime/options.ts';
import { oneLine } from '../../text.ts';

/** All of a worker's machine that a job may use. */
export interface Offer {
  /** A preset or a file that no job can loosen. */
  policy?: string;
  /** Each is `NAME[@HOST]`, whose value is in the worker's environment. */
  secrets: string[];
  /** The real paths of the folders in which a job's workspace may lie, beside deskhand's own. */
  workspaces: string[];
  profiles: string[];
}

/** Options that mean the same on every machine. A policy file goes as its text, so a worker reads no path. */
export type Portable<Options extends DesktopOptions> = Options & { policyText?: string };

/** The submitter's side. Throws UsageError for what no worker could take. */
export async function portable<Options extends DesktopOptions>(options: Options): Promise<Portable<Options>> {
  const { policy, workspace, display } = options;
  if (display) throw noDisplay();
  await loadPolicy({ ...options, isolated: true });
  return {
    ...options,
    workspace: workspace === undefined ? undefined : resolve(workspace),
    ...(policy && !isPreset(policy) && { policy: undefined, policyText: readFileSync(policy, 'base64') }),
  };
}

/** The worker's side: a job's options, if they keep within the offer. Throws UsageError. */
export function granted<Options extends DesktopOptions>(offer: Offer, asked: Portable<Options>): Options {
  const { policyText, ...rest } = asked;
  const { policy, profile, workspace, display, secrets } = asked;
  if (display) throw noDisplay();
  if (policy && !isPreset(policy)) throw notOffered(`the policy file ${oneLine(policy)}`, '--policy');
  if (profile !== undefined && !offer.profiles.includes(profile))
    throw notOffered(`the profile ${oneLine(profile)}`, '--profile');
  return {
    ...(rest as Options),
    workspace: workspace === undefined ? undefined : offeredWorkspace(offer, workspace),
    secrets: secrets?.map((spec) => offeredSecret(offer, spec)),
    policy: policyText === undefined ? policy : storedPolicy(Buffer.from(policyText, 'base64')),
    ceiling: offer.policy,
  };
}

function noDisplay(): Error {
  return new UsageError('A worker starts desktops of its own. Leave out --display.');
}

function notOffered(what: string, flag: string): Error {
  return new UsageError(`The worker does not offer ${what}. See "deskhand worker ${flag}".`);
}

/** A secret that the worker has bound to a host goes to no other. One that it has not, a job may bind. */
function offeredSecret({ secrets }: Offer, spec: string): string {
  const [name = ''] = spec.split('@');
  if (secrets.includes(spec) || secrets.includes(name)) return spec;
  const bound = secrets.find((offered) => offered.startsWith(`${spec}@`));
  if (bound) return bound;
  // NAME=value is the usual mistake, and must not be quoted.
  throw notOffered(`the secret ${oneLine(spec.replace(/=.*/s, '=…'))}`, '--secret');
}

/** One answer for a folder that is missing and one that is not offered, so a job learns nothing of the machine. */
function offeredWorkspace({ workspaces }: Offer, given: string): string {
  const real = existsSync(given) ? realpathSync(given) : undefined;
  const home = realpathSync(homeFolder());
  const own = join(home, 'workspaces');
  // An offered folder may hold deskhand's own, whose journals and keys are for no job.
  const roots = real && within(home, real) ? [own] : workspaces;
  if (real && real !== own && roots.some((root) => within(root, real))) return real;
  throw notOffered(
    `a folder ${oneLine(given)}, which must have that path on the shared volume`,
    '--workspaces',
  );
}

/** It outlives the job, because `resume` reads it again. */
function storedPolicy(bytes: Buffer): string {
  const folder = join(homeFolder(), 'policies');
  const path = join(folder, `${sha256(bytes)}.yaml`);
  makePrivateFolder(folder);
  replaceFile(path, bytes);
  return path;
}
