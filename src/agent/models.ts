import { IMAGE_LIMITS, type ImageLimits } from '../actions/geometry.ts';
import { UsageError } from '../errors.ts';
import {
  DEFAULT_MODEL,
  TOOL_VERSIONS,
  type HistoryMethod,
  type LoopOptions,
  type Platform,
  type ToolVersion,
} from './options.ts';

/** US dollars for a million tokens. */
export interface Prices {
  input: number;
  output: number;
  cacheRead: number;
  /** What all three are multiplied by once a request has over 100,000 input tokens. */
  longContext?: number;
}

const OPUS = { input: 5, output: 25, cacheRead: 0.5 };

const PRICES = new Map<string, Prices>([
  ['opus-5-6', { input: 4, output: 20, cacheRead: 0.2 }],
  ['opus-5-5', { input: 4, output: 20, cacheRead: 0.2 }],
  ['sonnet-5-6', { input: 2, output: 10, cacheRead: 0.1 }],
  ['sonnet-5-5', { input: 2, output: 10, cacheRead: 0.1 }],
  ['haiku-5-5', { input: 0.1, output: 0.5, cacheRead: 0.01, longContext: 5 }],
  ['opus-5', OPUS],
  ['opus-4-8', OPUS],
  ['sonnet-5', { input: 2, output: 10, cacheRead: 0.2 }],
  ['opus-4-7', OPUS],
  ['opus-4-6', OPUS],
  ['opus-4-5', OPUS],
  ['sonnet-4-6', { input: 3, output: 15, cacheRead: 0.3 }],
  ['haiku-4-5', { input: 1, output: 5, cacheRead: 0.1 }],
]);

/** The models whose prices are known, as the Claude API names them. */
export const KNOWN_MODELS = [...PRICES].map(([name, { input, output }]) => ({
  id: `claude-${name}`,
  input,
  output,
}));

/** The model's name inside any platform's id, which may add a region, a vendor, a date or a revision. */
const NAME = /claude-([a-z]+-(\d+)(?:-(\d))?)(?:[-@]\d{8})?(?:-v\d+(?::\d+)?)?$/;

export interface Model {
  /** As the platform spells it. */
  id: string;
  platform: Platform;
  /** Such as 4.6. A model that deskhand does not know is taken to be newer than all that it does. */
  generation: number;
  /** Absent for a model that deskhand does not know. */
  prices?: Prices;
  toolVersion: ToolVersion;
  imageLimits: ImageLimits;
  /** `adaptive`: the model chooses when to think. `budget`: the older form. */
  thinking: 'adaptive' | 'budget' | 'off';
  effort: LoopOptions['effort'];
  /** A thinking block is valid only after the very prompt that it followed. */
  bindsThinking: boolean;
  compacts: boolean;
  history: HistoryMethod;
}

/** Settles everything that follows from the model's id. Throws UsageError for an option that it cannot take. */
export function chooseModel(options: LoopOptions): Model {
  const { model: id = DEFAULT_MODEL, platform = 'anthropic' } = options;
  const [, name = '', major, minor = '0'] = NAME.exec(id) ?? [];
  const prices = PRICES.get(name);
  const generation = prices ? Number(`${major}.${minor}`) : Infinity;
  const bindsThinking = generation >= 5.5;
  const compacts = generation > 4.5 && platform !== 'bedrock';

  if (options.maxCost !== undefined && !prices)
    throw new UsageError(`The prices of ${id} are unknown, so --max-cost cannot be kept. Use --max-turns.`);
  if (options.thinking === false && prices && generation >= 5.6)
    throw new UsageError(`${id} always thinks. To make it think less, use --effort low.`);
  if (options.history === 'compaction' && !compacts)
    throw new UsageError(`${id} has no compaction on this platform. Leave out --history.`);
  if (options.history === 'pruning' && bindsThinking)
    throw new UsageError(`${id} loses its earlier thinking if its history is pruned. Leave out --history.`);

  const adaptive = generation > 4.5;
  return {
    id: platform === 'bedrock' && id.startsWith('claude-') ? `anthropic.${id}` : id,
    platform,
    generation,
    prices,
    toolVersion: options.toolVersion ?? toolVersionOf(name, generation, platform),
    imageLimits: generation >= 4.7 ? IMAGE_LIMITS.high : IMAGE_LIMITS.standard,
    thinking: (options.thinking ?? adaptive) ? (adaptive ? 'adaptive' : 'budget') : 'off',
    effort: options.effort,
    bindsThinking,
    compacts,
    history: options.history ?? (compacts ? 'compaction' : bindsThinking ? 'summary' : 'pruning'),
  };
}

function toolVersionOf(name: string, generation: number, platform: Platform): ToolVersion {
  const [toolset, legacy, oldest] = TOOL_VERSIONS;
  if (name === 'haiku-4-5') return oldest;
  // These two platforms may lack the toolset, so a model that has the older tool too gets that one.
  const firstWithToolset = platform === 'foundry' || platform === 'aws' ? 5.5 : 4.8;
  return generation >= firstWithToolset ? toolset : legacy;
}
