import { createHash } from 'node:crypto';
import { commonHosts, parseHostPattern } from './hosts.ts';
import { type Layer, type Policy, type Tool, WORKSPACE } from './policy.ts';
import { PRESETS, type PresetName } from './presets.ts';
import { readable } from './requests.ts';

export interface PolicyOptions {
  /** A preset's name or a file's path. */
  policy?: string;
  /** The same, for a policy that neither `policy` nor the flags can loosen. */
  ceiling?: string;
  allow?: readonly string[];
  allowSend?: readonly string[];
  tools?: readonly Tool[];
  isolated: boolean;
  /** For a display that is not isolated: the workspace's real path, which is where its applications see it. */
  workspace?: string;
}

/** What a policy file says. */
export type Settings = { extends: PresetName } & Partial<
  Pick<Layer, 'sending' | 'screen' | 'secrets' | 'tools' | 'read' | 'send' | 'routes' | 'labels' | 'rules'>
>;

export function policyOf(settings: Settings, options: PolicyOptions, ceiling?: Settings): Policy {
  const own = layerOf(settings, options);
  const layers: Policy['layers'] = ceiling ? [own, { ...layerOf(ceiling, {}), ceiling: true }] : [own];
  const { isolated, workspace = WORKSPACE } = options;
  const hosts = layers
    .map(readable)
    .reduce((below, above) => below.flatMap((a) => above.flatMap((b) => commonHosts(a, b) ?? [])));
  return {
    version: createHash('sha256').update(JSON.stringify({ isolated, layers })).digest('hex').slice(0, 16),
    isolated,
    workspace,
    hosts: [...new Set(hosts.map(({ text }) => text))],
    tools: own.tools.filter((tool) => layers.every(({ tools }) => tools.includes(tool))),
    screen: layers.some(({ screen }) => screen === 'stop') ? 'stop' : 'mask',
    secrets: layers.every(({ secrets }) => secrets),
    layers,
  };
}

function layerOf(settings: Settings, flags: Pick<PolicyOptions, 'allow' | 'allowSend' | 'tools'>): Layer {
  const preset = PRESETS[settings.extends];
  return {
    ceiling: false,
    preset: settings.extends,
    acts: preset.acts,
    sending: settings.sending ?? preset.sending,
    screen: settings.screen ?? preset.screen,
    secrets: settings.secrets ?? preset.secrets,
    tools: [...new Set([...(settings.tools ?? []), ...((preset.toolsByFlag && flags.tools) || [])])].sort(),
    read: [...(settings.read ?? []), ...(flags.allow ?? []).map(parseHostPattern)],
    send: [...(settings.send ?? []), ...(flags.allowSend ?? []).map(parseHostPattern)],
    routes: settings.routes ?? [],
    labels: settings.labels ?? {},
    rules: settings.rules ?? [],
  };
}
