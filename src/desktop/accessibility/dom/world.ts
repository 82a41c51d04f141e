import type { Session } from './pipe.ts';

export const WORLD = 'deskhand';

interface Remote<T> {
  objectId?: string;
  value?: T;
}

/**
 * Calls functions on one document, in a world of their own, which the page's scripts can neither see nor change.
 * An answer is `undefined` if the function throws or the document has gone.
 */
export class World {
  readonly session: Session;
  readonly #frameId: string;
  #context: Promise<{ executionContextId: number } | undefined> | undefined;

  constructor(session: Session, frameId: string) {
    this.session = session;
    this.#frameId = frameId;
  }

  /** Calls a function with the node of that number as `this`, or with none. */
  async value<T>(node: number | undefined, code: string, ...values: unknown[]): Promise<T | undefined> {
    return (await this.#call<T>(node, code, values, true))?.value;
  }

  /** The same for a function that returns an element: its number, and that of its shadow root, even a closed one. */
  async element(node: number | undefined, code: string): Promise<{ id: number; root?: number } | undefined> {
    const objectId = (await this.#call(node, code, [], false))?.objectId;
    if (!objectId) return undefined;
    type Described = { backendNodeId: number; shadowRootType?: string; shadowRoots?: Described[] };
    const asked = this.session.call<{ node: Described }>('DOM.describeNode', { objectId, depth: 0 });
    void this.session.call('Runtime.releaseObject', { objectId });
    const element = (await asked)?.node;
    const root = element?.shadowRoots?.find(({ shadowRootType }) => shadowRootType !== 'user-agent');
    return element && { id: element.backendNodeId, root: root?.backendNodeId };
  }

  async #call<T>(
    backendNodeId: number | undefined,
    functionDeclaration: string,
    values: unknown[],
    returnByValue: boolean,
  ): Promise<Remote<T> | undefined> {
    const { session } = this;
    this.#context ??= session.call('Page.createIsolatedWorld', { frameId: this.#frameId, worldName: WORLD });
    const context = await this.#context;
    if (!context) return undefined;
    const resolve = () =>
      session.call<{ object: Remote<T> }>('DOM.resolveNode', { backendNodeId, ...context });
    const objectId = backendNodeId === undefined ? undefined : (await resolve())?.object.objectId;
    if (backendNodeId !== undefined && !objectId) return undefined;
    const asked = session.call<{ result: Remote<T>; exceptionDetails?: object }>('Runtime.callFunctionOn', {
      ...(objectId ? { objectId } : context),
      functionDeclaration,
      arguments: values.map((value) => ({ value })),
      returnByValue,
    });
    if (objectId) void session.call('Runtime.releaseObject', { objectId });
    const answer = await asked;
    return answer?.exceptionDetails ? undefined : answer?.result;
  }
}
