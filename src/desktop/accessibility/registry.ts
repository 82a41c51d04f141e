import { setTimeout as pause } from 'node:timers/promises';
import type { WindowInfo } from '../ports.ts';
import { Accessible, those, withRole } from './accessible.ts';
import { Application, EVENTS, ROOT } from './application.ts';
import { connectBus, Unanswered, type Bus } from './bus.ts';
import { likeness } from './rects.ts';

const DAEMON = {
  destination: 'org.freedesktop.DBus',
  path: '/org/freedesktop/DBus',
  interface: 'org.freedesktop.DBus',
};
const REGISTRY = 'org.a11y.atspi.Registry';
const RETRY_MS = 20;
const MAX_WINDOWS = 256;
const SAME_PLACE = 0.95;
/** A new window can be on the screen a moment before its application lists it. */
const APPEAR_MS = 1000;

/** The applications on one bus. */
class Registry {
  readonly #bus: Bus;
  readonly #applications = new Map<string, Application>();
  #listening: Promise<boolean>;

  constructor(socket: string) {
    this.#bus = connectBus(socket, (signal) => {
      if (signal.member === 'NameOwnerChanged') this.#applications.delete(String(signal.body?.[0]));
      else if (signal.sender !== DAEMON.destination) this.#application(signal.sender).hear(signal);
    });
    const matches = [
      ...EVENTS.map(({ match }) => `interface='org.a11y.atspi.Event.Object',${match}`),
      `sender='${DAEMON.destination}',member='NameOwnerChanged',arg2=''`,
    ];
    this.#listening = Promise.all(
      matches.map((match) =>
        this.#bus.call({ ...DAEMON, member: 'AddMatch', signature: 's', body: [`type='signal',${match}`] }),
      ),
    ).then(
      () => this.#listen(),
      () => false,
    );
  }

  async applications(signal: AbortSignal): Promise<Application[]> {
    while (!(await this.#listening)) {
      await this.#bus.call({ ...DAEMON, member: 'GetId' });
      await pause(RETRY_MS, undefined, { signal });
      this.#listening = this.#listen();
    }
    const listed = await this.#list();
    if (!listed) throw new Unanswered('The accessibility registry has gone.');
    return listed.map(([address]) => this.#application(address));
  }

  close(): void {
    this.#bus.close();
  }

  #list(): Promise<[string, string][] | undefined> {
    return this.#bus.call({
      destination: REGISTRY,
      path: ROOT,
      interface: 'org.a11y.atspi.Accessible',
      member: 'GetChildren',
    });
  }

  /** Applications send no event that nobody has registered for. False while the registry is not up. */
  async #listen(): Promise<boolean> {
    const register = {
      destination: REGISTRY,
      path: '/org/a11y/atspi/registry',
      interface: REGISTRY,
      member: 'RegisterEvent',
      signature: 's',
    };
    try {
      if (!(await this.#list())) return false;
      await Promise.all(EVENTS.map(({ name }) => this.#bus.call({ ...register, body: [name] })));
      return true;
    } catch {
      return false;
    }
  }

  #application(address: string): Application {
    const application = this.#applications.get(address) ?? new Application(this.#bus, address);
    this.#applications.set(address, application);
    return application;
  }
}

/**
 * Finds the object that stands for an X window. Process numbers are no help, since the bus and the
 * applications count them in different namespaces, so it goes by title and place.
 */
export class Toplevels {
  readonly #registries: Registry[];
  readonly #known = new Map<number, Accessible>();

  constructor(sockets: readonly string[]) {
    this.#registries = sockets.map((socket) => new Registry(socket));
  }

  /** `undefined` for a window that exposes nothing. */
  async of(window: WindowInfo, signal: AbortSignal): Promise<Accessible | undefined> {
    if (window.type === 'dock') return undefined;
    const known = this.#known.get(window.id);
    // The round trip also brings in every event that the application sent before it.
    if (known && (await known.childCount()) > 0) return known;
    this.#known.delete(window.id);

    const found = await this.#search(window, signal);
    if (found && window.type !== 'popup') {
      if (this.#known.size >= MAX_WINDOWS) this.#known.clear();
      this.#known.set(window.id, found);
    }
    return found;
  }

  close(): void {
    for (const registry of this.#registries) registry.close();
  }

  async #search(window: WindowInfo, signal: AbortSignal): Promise<Accessible | undefined> {
    for (const until = performance.now() + APPEAR_MS; ; await pause(RETRY_MS, undefined, { signal })) {
      const listed = await Promise.all(this.#registries.map((each) => each.applications(signal)));
      const applications = listed.flat();
      const found = await firstFound(applications.map((application) => this.#match(application, window)));
      if (found || window.type === 'popup') return found;
      if ((await those(applications, (application) => owns(application, window))).length === 0)
        return undefined;
      if (performance.now() > until) throw new Unanswered('The application does not list this window.');
    }
  }

  async #match(application: Application, window: WindowInfo): Promise<Accessible | undefined> {
    const [own] = await Promise.all([owns(application, window), discoverRoot(application)]);
    const tops = await Promise.all(
      [...application.roots].map((root) => new Accessible(application, root).children()),
    );
    const taken = [...this.#known.values()];
    const scored = await Promise.all(
      tops.flat().map(async (node) => {
        const [name, extents, has] = await Promise.all([node.name(), node.extents(), node.states()]);
        const places = [window.bounds, window.frame ?? window.bounds];
        const place = extents ? Math.max(...places.map((rect) => likeness(extents, rect))) : 0;
        const free = !taken.some((each) => each.is(node));
        // A page chooses its window's title, so the title alone must not win another window's object.
        const titled = name !== '' && name === window.title && (free || place > SAME_PLACE);
        // Message boxes and popups have no title, and Chromium adds words to its own.
        const placed = free && place > SAME_PLACE && (own || window.type !== 'normal');
        // Of twins, such as two maximised windows on one page, the new one is the one in front.
        const score = Number(titled) * 4 + Number(free) * 2 + place + Number(has('active')) / 100;
        return titled || placed ? [{ node, score }] : [];
      }),
    );
    return scored.flat().sort((a, b) => b.score - a.score)[0]?.node;
  }
}

/** Whether the window's class names this application. */
async function owns(application: Application, { className }: WindowInfo): Promise<boolean> {
  const name = (await new Accessible(application, ROOT, true).name()).toLowerCase();
  return name !== '' && className.toLowerCase().replace('libreoffice', 'soffice').includes(name);
}

/** Chromium's file dialogs hang from a second root, which only their events lead to. */
async function discoverRoot(application: Application): Promise<void> {
  const lineage = application.focus
    ? await new Accessible(application, application.focus, true).lineage()
    : [];
  for (const { path } of await withRole(lineage, ['application'])) application.roots.add(path);
}

/** The first answer that is one, so that a hung application holds up only its own windows. */
function firstFound<T>(searches: Promise<T | undefined>[]): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const each = searches.map(async (search) => {
      const found = await search;
      if (found) resolve(found);
    });
    void Promise.allSettled(each).then((results) => {
      const failed = results.find((result) => result.status === 'rejected');
      if (failed) reject(failed.reason);
      else resolve(undefined);
    });
  });
}
