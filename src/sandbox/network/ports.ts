// The proxy carries traffic and judges nothing but addresses. The gate's warden decides the rest.

export interface ProxyRequest {
  method: string;
  /** `ws:` or `wss:` for a WebSocket. */
  url: URL;
  /** Names are in lower case. */
  headers: Readonly<Record<string, string | string[] | undefined>>;
  /** The whole body. Empty if there is none. */
  body: Buffer;
  /** Fires when the application gives the request up. */
  signal: AbortSignal;
}

export type Verdict =
  /**
   * `exact`: the policy names this very host, so it may resolve to a private address.
   * `until`: a WebSocket is cut when this fires.
   */
  { allow: true; exact: boolean; until?: AbortSignal } | { allow: false; reason: string };

export interface Warden {
  /** Asked once for each request, before any DNS query or connection. The request is held meanwhile. */
  judge(request: ProxyRequest): Promise<Verdict>;
  /**
   * A request that did not get through: a refused address, a bad certificate, no answer. It was allowed,
   * unless its body was too large to hold; then it was never judged, and `body` is empty.
   */
  failed(request: ProxyRequest, reason: string): void;
  /** The server's answer to a request has begun. */
  answered?(request: ProxyRequest, status: number): void;
}

export interface Proxy {
  /** The certificate of this desktop's own CA, as PEM. The CA is made when it is first needed. */
  certificate(): Promise<string>;
  /** Whether a request that could change the screen is on its way. Held ones and streams do not count. */
  busy(): boolean;
  close(): Promise<void>;
}
