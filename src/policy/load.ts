import { existsSync } from 'node:fs';
import { UsageError } from '../errors.ts';
import { policyOf, type PolicyOptions, type Settings } from './layers.ts';
import type { Policy } from './policy.ts';
import { isPreset, PRESET_NAMES } from './presets.ts';

export type { Policy } from './policy.ts';

/** Throws UsageError for a bad file or host. */
export async function loadPolicy(options: PolicyOptions): Promise<Policy> {
  const ceiling = options.ceiling === undefined ? undefined : await settingsOf(options.ceiling);
  return policyOf(await settingsOf(options.policy ?? 'default'), options, ceiling);
}

async function settingsOf(name: string): Promise<Settings> {
  if (isPreset(name)) return { extends: name };
  if (!existsSync(name)) {
    throw new UsageError(`The policy "${name}" is neither a file nor a preset (${PRESET_NAMES.join(', ')}).`);
  }
  const { readPolicyFile } = await import('./file.ts');
  return readPolicyFile(name);
}
