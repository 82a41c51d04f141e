import type { Bus, Signal } from './bus.ts';

export const ROOT = '/org/a11y/atspi/accessible/root';

/** Several screens' worth. Past it the cache starts afresh. */
const MAX_OBJECTS = 20_000;

/**
 * The events that the cache follows, as the registry names them and as the bus matches them.
 * Text and caret events are left out: they would cost a message for every key typed.
 */
export const EVENTS = [
  { name: 'object:children-changed', match: "member='ChildrenChanged'" },
  ...['showing', 'focused', 'busy', 'selected'].map((state) => ({
    name: `object:state-changed:${state}`,
    match: `member='StateChanged',arg0='${state}'`,
  })),
  ...['accessible-name', 'accessible-parent', 'accessible-role'].map((property) => ({
    name: `object:property-change:${property}`,
    match: `member='PropertyChange',arg0='${property}'`,
  })),
];

/** One program on the bus, and what is remembered of its objects until an event says otherwise. */
export class Application {
  readonly bus: Bus;
  readonly address: string;
  /** The objects whose children are its windows. */
  readonly roots = new Set([ROOT]);
  /** For each of Chromium's windows, the child that holds its bars and its page. */
  readonly bodies = new Map<string, string>();
  /** The object that last announced the focus. */
  focus: string | undefined;
  /** The objects that have said that they are showing, for as long as there is room. */
  readonly shown = new Set<string>();
  /** Counts page loads and changes of tab, during which Chromium holds events back. */
  turns = 0;
  readonly #answers = new Map<string, Map<string, Promise<unknown>>>();

  constructor(bus: Bus, address: string) {
    this.bus = bus;
    this.address = address;
  }

  remember<T>(path: string, question: string, ask: () => Promise<T>): Promise<T> {
    if (this.#answers.size > MAX_OBJECTS) this.#answers.clear();
    const answers = this.#answers.get(path) ?? new Map<string, Promise<unknown>>();
    this.#answers.set(path, answers);
    const known = answers.get(question);
    if (known) return known as Promise<T>;
    const answer = ask();
    answers.set(question, answer);
    answer.catch(() => answers.delete(question));
    return answer;
  }

  forget(path: string, question: string): void {
    this.#answers.get(path)?.delete(question);
  }

  hear({ path, member, body: [detail, value] = [] }: Signal): void {
    this.#answers.delete(path);
    if (member !== 'StateChanged') return;
    if (detail === 'focused' && value) this.focus = path;
    if (detail === 'showing' && value && this.shown.size < MAX_OBJECTS) this.shown.add(path);
    if (detail === 'busy' || detail === 'selected') this.turns++;
  }
}
