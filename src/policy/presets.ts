import type { Layer } from './policy.ts';

export const PRESET_NAMES = ['default', 'strict', 'view-only'] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

interface Preset extends Pick<Layer, 'acts' | 'sending' | 'screen' | 'secrets'> {
  /** Whether `--tools` is enough to turn the shell and the editor on. A policy file always can. */
  toolsByFlag: boolean;
}

export const PRESETS: Readonly<Record<PresetName, Preset>> = {
  default: { acts: true, sending: 'ask', screen: 'mask', secrets: true, toolsByFlag: true },
  strict: { acts: true, sending: 'deny', screen: 'stop', secrets: false, toolsByFlag: false },
  'view-only': { acts: false, sending: 'deny', screen: 'mask', secrets: true, toolsByFlag: false },
};

export function isPreset(name: string): name is PresetName {
  return Object.hasOwn(PRESETS, name);
}
