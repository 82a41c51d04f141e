import type { Point, Rect } from '../../actions/geometry.ts';
import type { Application } from './application.ts';
import { bitSet, ROLES, STATES, type State } from './vocabulary.ts';

type Reference = [address: string, path: string];
type Variant<T> = [signature: unknown, value: [T]];
type Extents = [x: number, y: number, width: number, height: number];

export interface Query {
  state?: State;
  roles?: readonly string[];
  /** The search stops at this many. */
  limit?: number;
}

const PROPERTIES = 'org.freedesktop.DBus.Properties';
const SCREEN = 0;
const MATCH = { all: 1, any: 2 };
const TREE_ORDER = 1;
/** Deeper than any browser nests a page. It ends a chain of parents that loops. */
const MAX_DEPTH = 1024;

/**
 * A handle on one object of an application. A `cached` handle, and those reached from it, answer from
 * the application's cache. Text and positions are never cached: no event reports them reliably.
 */
export class Accessible {
  readonly application: Application;
  readonly path: string;
  readonly #cached: boolean;

  constructor(application: Application, path: string, cached = false) {
    this.application = application;
    this.path = path;
    this.#cached = cached;
  }

  get cached(): Accessible {
    return new Accessible(this.application, this.path, true);
  }

  get live(): Accessible {
    return new Accessible(this.application, this.path);
  }

  is(other: Accessible | undefined): boolean {
    return this.path === other?.path && this.application === other.application;
  }

  call<T>(method: `${string}.${string}`, signature?: string, ...body: unknown[]): Promise<T | undefined> {
    const dot = method.lastIndexOf('.');
    const owner = method.slice(0, dot);
    return this.application.bus.call<T>({
      destination: this.application.address,
      path: this.path,
      interface: owner === PROPERTIES ? owner : `org.a11y.atspi.${owner}`,
      member: method.slice(dot + 1),
      signature,
      body,
    });
  }

  async property<T>(owner: string, name: string): Promise<T | undefined> {
    return (await this.call<Variant<T>>(`${PROPERTIES}.Get`, 'ss', `org.a11y.atspi.${owner}`, name))?.[1][0];
  }

  /** Calls a method that returns an object. */
  async follow(
    method: `${string}.${string}`,
    signature: string,
    ...body: unknown[]
  ): Promise<Accessible | undefined> {
    return this.#handle(await this.call<Reference>(method, signature, ...body));
  }

  role(): Promise<string> {
    return this.application.remember(
      this.path,
      'role',
      async () => ROLES[(await this.call<number>('Accessible.GetRole')) ?? 0] ?? 'unknown',
    );
  }

  async implements(name: string): Promise<boolean> {
    const names = await this.application.remember(this.path, 'interfaces', () =>
      this.call<string[]>('Accessible.GetInterfaces'),
    );
    return names?.includes(`org.a11y.atspi.${name}`) ?? false;
  }

  name(): Promise<string> {
    return this.#ask('name', async () => (await this.property<string>('Accessible', 'Name')) ?? '');
  }

  async has(state: State): Promise<boolean> {
    return (await this.states())(state);
  }

  async states(): Promise<(state: State) => boolean> {
    const words = (await this.#ask('states', () => this.call<number[]>('Accessible.GetState'))) ?? [];
    return (state) => (((words[STATES[state] >> 5] ?? 0) >>> (STATES[state] & 31)) & 1) === 1;
  }

  attributes(): Promise<Map<string, string>> {
    return this.#ask(
      'attributes',
      async () => new Map(await this.call<[string, string][]>('Accessible.GetAttributes')),
    );
  }

  childCount(): Promise<number> {
    return this.#ask('count', async () => (await this.property<number>('Accessible', 'ChildCount')) ?? 0);
  }

  /** Ask `childCount` first where it may be huge: Calc's grid claims two thousand million children. */
  async children(): Promise<Accessible[]> {
    return this.#handles(await this.#ask('children', () => this.call<Reference[]>('Accessible.GetChildren')));
  }

  child(index: number): Promise<Accessible | undefined> {
    return this.follow('Accessible.GetChildAtIndex', 'i', index);
  }

  /** Its place among its parent's children. */
  async index(): Promise<number | undefined> {
    const index = await this.call<number>('Accessible.GetIndexInParent');
    return index === -1 ? undefined : index;
  }

  async parent(): Promise<Accessible | undefined> {
    return this.#handle(await this.#ask('parent', () => this.property<Reference>('Accessible', 'Parent')));
  }

  /** This object, then its ancestors. */
  async lineage(): Promise<Accessible[]> {
    const line: Accessible[] = [this];
    for (let next = await this.parent(); next && line.length < MAX_DEPTH; next = await next.parent())
      line.push(next);
    return line;
  }

  /** The objects at the other end of a relation. */
  async related(relation: 'labelFor' | 'labelledBy'): Promise<Accessible[]> {
    const type = { labelFor: 1, labelledBy: 2 }[relation];
    const relations = await this.call<[number, Reference[]][]>('Accessible.GetRelationSet');
    return this.#handles(relations?.find(([each]) => each === type)?.[1]);
  }

  async text(start = 0, end = -1): Promise<string> {
    return (await this.call<string>('Text.GetText', 'ii', start, end)) ?? '';
  }

  /** As the application reports them. `Scene.bounds` corrects them. */
  async extents(): Promise<Rect | undefined> {
    return rectOf(await this.call<Extents>('Component.GetExtents', 'u', SCREEN));
  }

  async textExtents(start: number, end: number): Promise<Rect | undefined> {
    return rectOf(await this.call<Extents>('Text.GetRangeExtents', 'iiu', start, end, SCREEN));
  }

  offsetAt({ x, y }: Point): Promise<number | undefined> {
    return this.call<number>('Text.GetOffsetAtPoint', 'iiu', x, y, SCREEN);
  }

  at({ x, y }: Point): Promise<Accessible | undefined> {
    return this.follow('Component.GetAccessibleAtPoint', 'iiu', x, y, SCREEN);
  }

  /** The descendants in a state and of one of some roles, searched by the application. It hangs Calc. */
  async search({ state, roles = [], limit = 0 }: Query): Promise<Accessible[]> {
    const numbers = roles.map((role) => ROLES.indexOf(role));
    // An empty set of roles matches every object.
    if (numbers.length > 0 && numbers.every((number) => number < 0)) return [];
    const states = [bitSet(state ? [STATES[state]] : [], 2), MATCH.all];
    const kinds = [bitSet(numbers, 5), numbers.length > 0 ? MATCH.any : MATCH.all];
    const rule = [...states, [], MATCH.all, ...kinds, [], MATCH.all, false];
    const signature = '(aiia{ss}iaiiasib)uib';
    return this.#handles(
      await this.call<Reference[]>('Collection.GetMatches', signature, rule, TREE_ORDER, limit, true),
    );
  }

  #ask<T>(question: string, ask: () => Promise<T>): Promise<T> {
    return this.#cached ? this.application.remember(this.path, question, ask) : ask();
  }

  #handle(reference: Reference | undefined): Accessible | undefined {
    if (reference?.[0] !== this.application.address || reference[1].endsWith('/null')) return undefined;
    return new Accessible(this.application, reference[1], this.#cached);
  }

  #handles(references: Reference[] = []): Accessible[] {
    return references.flatMap((reference) => this.#handle(reference) ?? []);
  }
}

function rectOf([x, y, width, height]: Extents = [0, 0, 0, 0]): Rect | undefined {
  // GTK puts what is not on the screen at the smallest integer.
  return width > 0 && height > 0 && x > -(2 ** 30) ? { x, y, width, height } : undefined;
}

/** `Array.filter` with all the questions asked at once. */
export async function those<T>(items: readonly T[], test: (item: T) => Promise<boolean>): Promise<T[]> {
  const passed = await Promise.all(items.map(test));
  return items.filter((_, index) => passed[index]);
}

export function withRole(nodes: readonly Accessible[], roles: Iterable<string>): Promise<Accessible[]> {
  const wanted = new Set(roles);
  return those(nodes, async (node) => wanted.has(await node.role()));
}

export function inState(nodes: readonly Accessible[], state: State): Promise<Accessible[]> {
  return those(nodes, (node) => node.live.has(state));
}
