import type { IncomingHttpHeaders } from 'node:http';
import { refuseIf, Rejection, type Body, type Platform, type Request } from './request.ts';

/** What follows the stand-in's address in each platform's base URL. */
export const BASE_PATHS: Record<Platform, string> = {
  anthropic: '',
  bedrock: '/bedrock',
  vertex: '/vertex/v1',
  foundry: '/foundry',
  aws: '/aws',
};

const PLAIN = /^(?:\/(bedrock|foundry|aws))?\/v1\/messages$/;
const INVOKE = /^\/bedrock\/model\/([^/]+)\/invoke(-with-response-stream)?$/;
const PREDICT =
  /^\/vertex\/v1\/projects\/[^/]+\/locations\/[^/]+\/publishers\/anthropic\/models\/([^/]+):(?:streamR|r)awPredict$/;

export interface Routed extends Request {
  /** Bedrock's older endpoint streams in Amazon's binary frames. */
  framing: 'sse' | 'amazon';
}

export function requireKey(headers: IncomingHttpHeaders): void {
  if (!/^\S+ \S/.test(headers.authorization ?? '') && !headers['x-api-key'])
    throw new Rejection(401, 'An API key is required.');
}

/** Bedrock's older endpoint and Vertex carry the model in the path, and the version in the body. */
export function route(path: string, headers: IncomingHttpHeaders, text: string): Routed {
  const [plain, invoke, predict] = [PLAIN.exec(path), INVOKE.exec(path), PREDICT.exec(path)];
  if (!plain && !invoke && !predict) throw new Rejection(404, `Nothing is served at ${path}.`);
  const fields = parseObject(text);
  const betas = String(headers['anthropic-beta'] ?? '').match(/[^\s,]+/g) ?? [];
  if (plain) {
    refuseIf(!headers['anthropic-version'], 'anthropic-version: the header is required.');
    return { platform: (plain[1] ?? 'anthropic') as Platform, betas, body: fields, framing: 'sse' };
  }
  const { anthropic_version: version, anthropic_beta: listed = [], ...rest } = fields;
  refuseIf(!version, 'anthropic_version: the field is required.');
  const body = { ...rest, model: decodeURIComponent((invoke ?? predict)?.[1] ?? '') };
  return invoke
    ? { platform: 'bedrock', betas: listed, body: { ...body, stream: !!invoke[2] }, framing: 'amazon' }
    : { platform: 'vertex', betas, body, framing: 'sse' };
}

function parseObject(text: string): Body & { anthropic_version?: string; anthropic_beta?: string[] } {
  try {
    return { ...JSON.parse(text) };
  } catch {
    throw new Rejection(400, 'The body is not JSON.');
  }
}
