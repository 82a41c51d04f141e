import { Rejection, type Platform } from './request.ts';

// Kept apart from the agent's table on purpose: a mistake there must show as a rejection here.

export const TOOLSET = 'computer_toolset_20260801';
const LEGACY = 'computer_20251124';
const OLDEST = 'computer_20250124';

const TOOLS_BY_MODEL = new Map([
  ['claude-opus-5-6', [TOOLSET]],
  ['claude-opus-5-5', [TOOLSET]],
  ['claude-sonnet-5-6', [TOOLSET]],
  ['claude-sonnet-5-5', [TOOLSET]],
  ['claude-haiku-5-5', [TOOLSET]],
  ['claude-opus-5', [TOOLSET, LEGACY]],
  ['claude-opus-4-8', [TOOLSET, LEGACY]],
  ['claude-sonnet-5', [TOOLSET, LEGACY]],
  ['claude-opus-4-7', [LEGACY]],
  ['claude-opus-4-6', [LEGACY]],
  ['claude-opus-4-5', [LEGACY]],
  ['claude-sonnet-4-6', [LEGACY]],
  ['claude-haiku-4-5', [OLDEST]],
]);

export interface Model {
  family: string;
  generation: number;
  tools: string[];
  longEdge: number;
  imageTokens: number;
  contextTokens: number;
  images: number;
  compacts: boolean;
}

export function modelIds(later: readonly string[]): string[] {
  return [...TOOLS_BY_MODEL.keys(), ...later];
}

/** `later` names models that are yet to come. They behave as the newest one does. */
export function findModel(id: string, platform: Platform, later: readonly string[]): Model {
  const bare = platform === 'bedrock' ? /^(?:\w+\.)?anthropic\.(.+)/.exec(id)?.[1] : id;
  const name = later.includes(id) ? 'claude-opus-5-6' : (bare ?? '');
  const tools = TOOLS_BY_MODEL.get(name);
  if (!tools) throw new Rejection(404, `model: ${id}`);
  const [, family = '', major, minor = '0'] = name.split('-');
  const generation = Number(`${major}.${minor}`);
  const [high, small] = [generation >= 4.7, generation <= 4.5];
  return {
    family,
    generation,
    tools: platform === 'bedrock' && name === 'claude-opus-5-5' ? [TOOLSET, LEGACY] : tools,
    longEdge: high ? 2576 : 1568,
    imageTokens: high ? 4784 : 1568,
    contextTokens: small ? 200_000 : 1_000_000,
    images: small ? 100 : 600,
    compacts: !small && platform !== 'bedrock',
  };
}
