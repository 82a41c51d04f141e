import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../errors.ts';
import { createApi, InjectedError } from './api.ts';
import type { InputUsage } from './cache.ts';
import { findModel, modelIds } from './models.ts';
import { newId } from './reply.ts';
import { Rejection, type Body, type Platform } from './request.ts';
import { BASE_PATHS, requireKey, route } from './routes.ts';
import type { Fault, Script } from './script.ts';
import { stream } from './stream.ts';

export interface StandinOptions {
  /** Called with each request's number, from 0. A faulted request does not move the script on. */
  fault?: (index: number) => Fault | undefined;
  /** Ids of models that are yet to come. */
  laterModels?: string[];
  /** A limit below the API's own 32 MB, as a gateway may have. */
  maxBodyBytes?: number;
  /** False forgets each body, for long runs. */
  keepBodies?: boolean;
}

/** One request for a message, and what became of it. */
export interface Exchange {
  id: string;
  path: string;
  headers: IncomingHttpHeaders;
  bytes: number;
  body?: Body;
  status?: number;
  usage?: InputUsage;
}

export interface Standin {
  url: string;
  baseUrl(platform: Platform): string;
  requests: Exchange[];
  /** Why each request that the real API would refuse was refused. Scripted errors are not among them. */
  rejections: string[];
  close(): Promise<void>;
}

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

/** A Messages API on loopback that plays a scripted model, and is as strict as the real one is documented to be. */
export async function startStandin(script: Script, options: StandinOptions = {}): Promise<Standin> {
  const { fault, laterModels = [], maxBodyBytes = 32_000_000, keepBodies = true } = options;
  const api = createApi(script, laterModels);
  const requests: Exchange[] = [];
  const rejections: string[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse, id: string): Promise<void> {
    const { headers } = incoming;
    const path = incoming.url?.split('?')[0] ?? '';
    const bytes = await buffer(incoming);
    if (incoming.method === 'GET') {
      requireKey(headers);
      return sendJson(response, describeModels(path, laterModels));
    }
    const exchange: Exchange = { id, path, headers, bytes: bytes.length };
    const index = requests.push(exchange) - 1;
    try {
      requireKey(headers);
      if (bytes.length > maxBodyBytes) throw new Rejection(413, 'The request is too large.');
      const request = route(path, headers, bytes.toString());
      if (keepBodies) exchange.body = request.body;
      const { reply, usage, streamFault } = await api(request, fault?.(index));
      Object.assign(exchange, { status: 200, usage });
      if (request.body.stream) stream(response, reply, request.framing, streamFault);
      else if (streamFault) response.destroy();
      else sendJson(response, reply);
    } catch (error) {
      exchange.status = error instanceof Rejection ? error.status : 400;
      if (!(error instanceof InjectedError)) rejections.push(messageOf(error));
      throw error;
    }
  }

  const server = createServer((incoming, response) => {
    const id = newId('req');
    response.setHeader('request-id', id);
    serve(incoming, response, id).catch((error: unknown) => sendError(response, error, id));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url,
    baseUrl: (platform) => url + BASE_PATHS[platform],
    requests,
    rejections,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

function describeModels(path: string, later: string[]): object {
  const describe = (id: string): object => ({
    type: 'model',
    id,
    capabilities: { compaction: { supported: findModel(id, 'anthropic', later).compacts } },
  });
  if (path === '/v1/models') return { data: modelIds(later).map(describe), has_more: false };
  return describe(path.replace('/v1/models/', ''));
}

/** A body of the wrong shape trips a check with a TypeError. That is a bad request too. */
function sendError(response: ServerResponse, error: unknown, id: string): void {
  const { status, message, code } = error instanceof Rejection ? error : new Rejection(400, messageOf(error));
  if (error instanceof InjectedError && error.retryAfter !== undefined)
    response.setHeader('retry-after', error.retryAfter);
  response.statusCode = status;
  const details = code ? { error_code: code } : undefined;
  sendJson(response, {
    type: 'error',
    error: { type: ERROR_TYPES[status] ?? 'api_error', message, details },
    request_id: id,
  });
}

function sendJson(response: ServerResponse, value: object): void {
  response.setHeader('content-type', 'application/json').end(JSON.stringify(value));
}
