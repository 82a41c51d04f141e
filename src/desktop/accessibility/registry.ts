import { setTimeout as pause } from 'node:timers/promises';
import type { WindowInfo } from '../ports.ts';
import { Accessible, inState, withRole } from './accessible.ts';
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

    const applications = (
      await Promise.all(this.#registries.map((each) => each.applications(signal)))
    ).flat();
    const found = await firstFound(applications.map((application) => this.#match(application, window)));
    if (found && window.type !== 'popup') {
      if (this.#known.size >= MAX_WINDOWS) this.#known.clear();
      this.#known.set(window.id, found);
    }
    return found;
  }

  close(): void {
    for (const registry of this.#registries) registry.close();
  }

  async #match(application: Application, window: WindowInfo): Promise<Accessible | undefined> {
    let matches = await candidates(application, window);
    if (matches.length === 0 && (await discoverRoot(application)))
      matches = await candidates(application, window);
    if (matches.length < 2) return matches[0];
    // Twins, such as two maximised windows on one page: the one that is new, else the one in front.
    const free = matches.filter((node) => ![...this.#known.values()].some((taken) => taken.is(node)));
    return (await inState(free, 'active'))[0] ?? free[0] ?? matches[0];
  }
}

async function candidates(application: Application, window: WindowInfo): Promise<Accessible[]> {
  const tops = await Promise.all(
    [...application.roots].map((root) => new Accessible(application, root).children()),
  );
  const scored = await Promise.all(
    tops.flat().map(async (node) => {
      const [name, extents] = await Promise.all([node.name(), node.extents()]);
      const place = extents
        ? Math.max(likeness(extents, window.bounds), likeness(extents, window.frame ?? window.bounds))
        : 0;
      const titled =
        name !== '' &&
        window.title !== '' &&
        (name.startsWith(window.title) || window.title.startsWith(name));
      // Message boxes and popups have no title, or another than their object's name.
      const untitled = window.type !== 'normal' && place > 0.8;
      return { node, score: titled ? 1 + place : untitled ? place : 0 };
    }),
  );
  const best = Math.max(...scored.map(({ score }) => score));
  return scored.filter(({ score }) => score > 0 && score === best).map(({ node }) => node);
}

/** Chromium's file dialogs hang from a second root, which only their events lead to. */
async function discoverRoot(application: Application): Promise<boolean> {
  if (!application.focus) return false;
  const [root] = await withRole(await new Accessible(application, application.focus).lineage(), [
    'application',
  ]);
  if (!root || application.roots.has(root.path)) return false;
  application.roots.add(root.path);
  return true;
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
