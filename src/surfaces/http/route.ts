import type { HttpBindings } from '@hono/node-server';
import type { Context } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { z } from 'zod';
import { messageOf, UsageError } from '../../errors.ts';
import type { Board } from '../../service/board.ts';
import type { Host } from '../../service/host.ts';
import { Refusal } from '../../service/refusal.ts';
import { oneLine } from '../../text.ts';

export const MOST_BODY_BYTES = 2 ** 20;

export type Exchange = Context<{ Bindings: HttpBindings }>;

/** What the routes translate to and from. */
export interface Backend {
  board: Board;
  /** Absent in the console of one command, which starts nothing. */
  host?: Host;
  /** Resolves once the run has ended. False if it is not under way here. */
  stop(runId: string): Promise<boolean>;
}

interface Call<Body, Query> extends Backend {
  exchange: Exchange;
  /** The path's `:id`. */
  id: string;
  body: Body;
  query: Query;
}

/** One route: what checks its request, what describes it in /openapi.json, and what answers it. */
export interface Route<Body = unknown, Query = unknown, Reply = unknown> {
  method: 'get' | 'post' | 'delete';
  path: string;
  summary: string;
  body?: z.ZodType<Body>;
  /** Default: `MOST_BODY_BYTES`. */
  mostBytes?: number;
  query?: z.ZodType<Query>;
  /** A schema for JSON, or else the media types. */
  reply: z.ZodType<Reply> | string[];
  answer(call: Call<Body, Query>): NoInfer<Reply | Response | Promise<Reply | Response>>;
}

export function route<Body, Query, Reply>(definition: Route<Body, Query, Reply>): Route {
  return definition;
}

export async function answer(route: Route, exchange: Exchange, backend: Backend): Promise<Response> {
  const query = route.query && checked(route.query, exchange.req.query());
  const body = route.body && checked(route.body, await readJson(exchange, route.mostBytes));
  const reply = await route.answer({ ...backend, exchange, id: exchange.req.param('id') ?? '', body, query });
  return reply instanceof Response ? reply : exchange.json(reply);
}

export function required(host: Host | undefined): Host {
  if (host) return host;
  throw new Refusal(
    'forbidden',
    'This console shows one command\'s runs. Use "deskhand serve" to start others.',
  );
}

export function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const mistakes = error.issues.slice(0, 5).map(({ path, message }) => {
    return oneLine([path.join('.'), message].filter(Boolean).join(': '), 300);
  });
  throw new UsageError(mistakes.join('; '));
}

/** Whatever its content type, since `curl -d` names another. An empty body is an empty object. */
export async function readJson({ env: { incoming } }: Exchange, most = MOST_BODY_BYTES): Promise<unknown> {
  const tooLarge = (): Error =>
    new HTTPException(413, { message: `This body holds at most ${most / 2 ** 20} MiB.` });
  if (Number(incoming.headers['content-length']) > most) throw tooLarge();
  const parts: Buffer[] = [];
  let length = 0;
  try {
    // Destroying the request would take the refusal with it.
    for await (const part of incoming.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      if ((length += part.length) > most) break;
      parts.push(part);
    }
    if (length <= most) return JSON.parse(new TextDecoder().decode(Buffer.concat(parts)) || '{}');
  } catch (error) {
    throw new UsageError(`The body is not JSON: ${messageOf(error)}`);
  }
  throw tooLarge();
}
