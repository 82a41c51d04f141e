import type { Anthropic, APIError } from '@anthropic-ai/sdk';
import { EnvironmentError, messageOf, UsageError } from '../errors.ts';
import { oneLine } from '../text.ts';
import type { Model } from './models.ts';
import { SET_UP, type Client } from './platforms.ts';

/** The request was over a limit of size. A smaller one may pass. */
export class TooLarge extends EnvironmentError {}

/** The API called the request invalid. */
export class Rejected extends EnvironmentError {}

/** A failure that may pass by itself. */
export interface Passing {
  reason: string;
  /** How long the API asked us to wait. */
  waitMs?: number;
  /** Nothing answered at all. */
  unreachable?: true;
}

interface Circumstances {
  client: Client;
  /** The reply had begun. */
  connected: boolean;
  /** The credentials worked for the request before. After a 401, the SDK fetches a new token. */
  mayRenew: boolean;
}

/** Says why a request is worth sending again, or throws what the operator should be told. */
export function diagnose(
  error: unknown,
  model: Model,
  { client, connected, mayRenew }: Circumstances,
): Passing {
  // A platform's package may have its own copy of the SDK, and then throws that copy's classes.
  const sdk = client.constructor as typeof Anthropic;
  const words = oneLine((error instanceof sdk.APIError && error.apiMessage) || messageOf(error), 500);
  if (connected) return { reason: `The reply broke off: ${words}` };
  const { platform, id } = model;
  if (
    !(error instanceof sdk.APIError) ||
    (error instanceof sdk.APIConnectionError && /credentials/.test(words))
  )
    throw new UsageError(`Cannot sign in to the model's API. ${SET_UP[platform]} Its client says: ${words}`);
  const { status, headers } = error as APIError;
  if (status === undefined) return { reason: `The API cannot be reached: ${words}`, unreachable: true };

  const said = `(${status}): ${words}`;
  if (status === 413 || (status === 400 && /too (long|many)|context (window|limit)/i.test(words)))
    throw new TooLarge(`The request was too large ${said}`);
  if (status === 400) {
    const hint = /computer_|toolset/.test(words)
      ? ' Another --tool-version may suit this model and platform.'
      : '';
    throw new Rejected(`The API rejected the request ${said}${hint}`);
  }
  if (status === 401 && mayRenew) return { reason: `The credentials may have expired ${said}` };
  if (status === 401)
    throw new EnvironmentError(`The API refused the credentials ${said} ${SET_UP[platform]}`);
  if (status === 404)
    throw new UsageError(`There is no model "${id}" at this API. Check --model. It says ${said}`);
  const passing = [408, 409, 429].includes(status) || status >= 500;
  const advice = headers?.get('x-should-retry');
  if (advice === 'false' || !(passing || advice === 'true'))
    throw new EnvironmentError(`The API refused the request ${said}`);
  const what =
    status === 429
      ? 'The rate limit was reached'
      : status === 529
        ? 'The API is overloaded'
        : 'The API failed';
  return { reason: `${what} ${said}`, waitMs: askedWait(headers) };
}

function askedWait(headers: Headers | undefined): number | undefined {
  const after = headers?.get('retry-after') ?? '';
  const waits = [
    parseFloat(headers?.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const wait = waits.find((ms) => !Number.isNaN(ms));
  return wait === undefined ? undefined : Math.max(0, wait);
}
