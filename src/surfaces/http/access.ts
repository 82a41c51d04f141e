import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { HTTPException } from 'hono/http-exception';
import { comesFromDesktop } from '../../sandbox/network/marker.ts';
import { Refusal } from '../../service/refusal.ts';

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Who may talk to the server. Requests and WebSocket handshakes pass the same two checks. */
export class Access {
  readonly #token: Buffer;
  readonly #names: Set<string>;

  /** `names`: the host names that the server answers to, beside `localhost` and addresses. */
  constructor(token: string, names: readonly string[]) {
    this.#token = digest(token);
    this.#names = new Set(['localhost', ...names.map((name) => name.toLowerCase())]);
  }

  requireOwnOrigin(headers: IncomingHttpHeaders): void {
    if (comesFromDesktop(headers)) throw new Refusal('forbidden', 'A desktop cannot reach the console.');
    const { host = '', origin } = headers;
    // Another site can point a name of its own at this machine, but never an address.
    const name = /^(?:\[([^\]]+)\]|([^:]+))(?::\d+)?$/.exec(host.toLowerCase())?.slice(1).join('') ?? '';
    if (!isIP(name) && !this.#names.has(name))
      throw new Refusal('forbidden', 'The server does not answer to this Host. See --server-name.');
    // A page on another port of this machine is another origin too. https is a proxy in front.
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`)
      throw new Refusal('forbidden', 'Pages of another origin cannot use this server.');
  }

  requireToken(given: string | undefined): void {
    if (given !== undefined && timingSafeEqual(digest(given), this.#token)) return;
    throw new HTTPException(401, { message: 'Send the server\'s token as "Authorization: Bearer TOKEN".' });
  }
}

export function bearerOf({ authorization = '' }: IncomingHttpHeaders): string | undefined {
  return /^Bearer +(\S+)$/i.exec(authorization)?.[1];
}
