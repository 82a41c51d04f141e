import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { UsageError } from '../../errors.ts';
import { NotFoundError } from '../../journal/read.ts';
import { Refusal } from '../../service/refusal.ts';
import { mcpServer } from './server.ts';
import { Session, type Opener } from './session.ts';
import type { Offer } from './tools.ts';

const MOST_CLIENTS = 256;

interface Client {
  session: Session;
  handle(request: Request, parsedBody: unknown): Promise<Response>;
  close(): Promise<void>;
}

/** MCP over HTTP. Each client has a desktop of its own. */
export class McpEndpoint {
  readonly #offer: Offer;
  readonly #open: Opener;
  /** The one that was heard from longest ago is first. */
  readonly #clients = new Map<string, Client>();

  constructor(offer: Offer, open: Opener) {
    this.#offer = offer;
    this.#open = open;
  }

  async handle(request: Request, body: unknown): Promise<Response> {
    // The protocol has had no sessions since 2026-07-28. There the address tells clients apart.
    if (!(await isLegacyRequest(request, body))) {
      const key = `named ${new URL(request.url).searchParams.get('desktop') ?? ''}`;
      return (this.#find(key) ?? this.#add(key, this.#sessionless())).handle(request, body);
    }
    if (isInitializeRequest(body)) {
      const id = randomUUID();
      return this.#add(id, await this.#withSession(id)).handle(request, body);
    }
    const id = request.headers.get('mcp-session-id');
    if (!id) throw new UsageError('Send "initialize" first, and then its Mcp-Session-Id with every request.');
    const client = this.#find(id);
    if (!client) throw new NotFoundError('There is no such MCP session. Send "initialize" again.');
    return client.handle(request, body);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#clients.values()].map((client) => client.close()));
  }

  #sessionless(): Client {
    const session = new Session(this.#open);
    const handler = createMcpHandler(() => mcpServer(this.#offer, session), { legacy: 'reject' });
    return {
      session,
      handle: (request, parsedBody) => handler.fetch(request, { parsedBody }),
      close: handler.close,
    };
  }

  async #withSession(id: string): Promise<Client> {
    const session = new Session(this.#open);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessionclosed: async () => {
        this.#clients.delete(id);
        await session.close();
      },
    });
    await mcpServer(this.#offer, session).connect(transport);
    return {
      session,
      handle: (request, parsedBody) => transport.handleRequest(request, { parsedBody }),
      close: () => transport.close(),
    };
  }

  #find(key: string): Client | undefined {
    const client = this.#clients.get(key);
    if (client && this.#clients.delete(key)) this.#clients.set(key, client);
    return client;
  }

  /** Most clients leave without a word, so room is made by forgetting one that has no desktop. */
  #add(key: string, client: Client): Client {
    if (this.#clients.size >= MOST_CLIENTS) {
      const spare = [...this.#clients].find(([, { session }]) => !session.hasDesktop);
      if (!spare) throw new Refusal('full', `The server has at most ${MOST_CLIENTS} MCP clients.`);
      this.#clients.delete(spare[0]);
      spare[1].close().catch(() => {});
    }
    this.#clients.set(key, client);
    return client;
  }
}
