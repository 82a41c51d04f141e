import { dirname, resolve } from 'node:path';
import { readDocument } from '../documents/yaml.ts';
import { isPreset } from '../policy/presets.ts';
import type { Settings, TaskOptions } from './options.ts';
import { taskFileSchema } from './schema.ts';

/** Reads a task file. Its paths come back absolute. Throws UsageError with the line of each mistake. */
export function readTaskFile(path: string): TaskOptions {
  const { $schema: _schema, version: _version, size, ...options } = readDocument(path, taskFileSchema);
  const beside = (name: string): string => resolve(dirname(path), name);
  const { workspace, policy, examples } = options;
  const [width = 0, height = 0] = size?.split(/x/i).map(Number) ?? [];
  return {
    ...options,
    ...(size && { size: { width, height } }),
    ...(workspace && { workspace: beside(workspace) }),
    ...(policy && !isPreset(policy) && { policy: beside(policy) }),
    ...(examples && { examples: examples.map((example) => ({ ...example, image: beside(example.image) })) }),
  };
}

/** `base` with each setting that `changes` gives in place of its own. Hosts, secrets and tools are added. */
export function override<Base extends Settings>(base: Base, changes: Settings): Base {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  const added = (['allow', 'allowSend', 'secrets', 'tools'] as const)
    .filter((name) => changes[name])
    .map((name) => [name, [...new Set([...(base[name] ?? []), ...(changes[name] ?? [])])]]);
  return { ...base, ...Object.fromEntries([...given, ...added]) };
}
