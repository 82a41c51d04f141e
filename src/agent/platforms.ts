import Anthropic, { NotFoundError, type ClientOptions as SdkOptions } from '@anthropic-ai/sdk';
import { isMissingModule, messageOf, UsageError } from '../errors.ts';
import type { Model } from './models.ts';
import type { Platform } from './options.ts';

export interface Client {
  beta: { messages: Pick<Anthropic['beta']['messages'], 'stream'> };
}

/** Given to the constructor of the platform's client. What is left out comes from the environment. */
export type ClientOptions = SdkOptions & Record<string, unknown>;

/** What to set for each platform. */
export const SET_UP: Record<Platform, string> = {
  anthropic: 'Set ANTHROPIC_API_KEY to a key from the Claude Console.',
  bedrock: 'Set AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK or your AWS credentials.',
  vertex:
    'Set CLOUD_ML_REGION and ANTHROPIC_VERTEX_PROJECT_ID, and run "gcloud auth application-default login".',
  foundry: 'Set ANTHROPIC_FOUNDRY_RESOURCE and ANTHROPIC_FOUNDRY_API_KEY.',
  aws: 'Set AWS_REGION and ANTHROPIC_AWS_WORKSPACE_ID, and ANTHROPIC_AWS_API_KEY or your AWS credentials.',
};

/** The platform's own client. Throws UsageError for what is known to be missing before any request. */
export async function connect(
  model: Model,
  given: ClientOptions = {},
  signal?: AbortSignal,
): Promise<Client> {
  // The loop retries by itself: it must for broken streams anyway, and each wait goes on record.
  const options = { ...given, maxRetries: 0 };
  const { platform } = model;
  if (platform === 'anthropic') return connectDirectly(model, options, signal);
  try {
    return await cloudClient(platform, model, options);
  } catch (error) {
    const name = `@anthropic-ai/${platform}-sdk`;
    throw new UsageError(
      isMissingModule(error)
        ? `The platform ${platform} needs the package ${name}. Run "npm install ${name}" where deskhand is installed.`
        : `The platform ${platform} is not set up. ${SET_UP[platform]} Its client says: ${messageOf(error)}`,
      { cause: error },
    );
  }
}

async function cloudClient(
  platform: Exclude<Platform, 'anthropic'>,
  model: Model,
  options: object,
): Promise<Client> {
  switch (platform) {
    case 'bedrock': {
      const { AnthropicBedrock, AnthropicBedrockMantle } = await import('@anthropic-ai/bedrock-sdk');
      return model.generation <= 4.6 ? new AnthropicBedrock(options) : new AnthropicBedrockMantle(options);
    }
    case 'vertex':
      return new (await import('@anthropic-ai/vertex-sdk')).AnthropicVertex(options);
    case 'foundry':
      return new (await import('@anthropic-ai/foundry-sdk')).AnthropicFoundry(options);
    case 'aws': {
      const client = new (await import('@anthropic-ai/aws-sdk')).AnthropicAws(options);
      await client.ready;
      return client;
    }
  }
}

async function connectDirectly(model: Model, options: ClientOptions, signal?: AbortSignal): Promise<Client> {
  const client = new Anthropic(options);
  const key = client.apiKey ?? client.authToken;
  const otherWay = options.apiKey ?? options.credentials ?? options.config ?? options.profile;
  if (!key && !otherWay && !process.env['ANTHROPIC_PROFILE'])
    throw new UsageError(`There is no API key. ${SET_UP.anthropic} "deskhand demo" runs without one.`);
  // fetch would refuse such a key with a message that quotes it.
  if (key && /[^!-~]/.test(key))
    throw new UsageError(
      'The API key holds a space or a character that no key has. Copy ANTHROPIC_API_KEY again.',
    );
  if (!/^https?:/i.test(client.baseURL) || !URL.canParse(client.baseURL))
    throw new UsageError('ANTHROPIC_BASE_URL must be an address that starts with https:// or http://.');
  if (!model.prices) await requireModel(client, model.id, signal);
  return client;
}

/** A gateway may have no Models API at all, so only a list that lacks the model counts against it. */
async function requireModel({ models }: Anthropic, id: string, signal?: AbortSignal): Promise<void> {
  const briefly = { timeout: 10_000, signal };
  const missing = await models.retrieve(id, {}, briefly).then(
    () => false,
    (error: unknown) => error instanceof NotFoundError,
  );
  const list = missing ? await models.list({ limit: 100 }, briefly).catch(() => undefined) : undefined;
  const ids = list?.data.map((each) => each.id) ?? [];
  if (ids.length && !ids.includes(id))
    throw new UsageError(`There is no model "${id}". This key can use: ${ids.join(', ')}.`);
}
