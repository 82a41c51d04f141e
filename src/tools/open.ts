import { readdir, stat } from 'node:fs/promises';
import { dirname, extname, posix } from 'node:path';
import { unescape } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { ActionError } from '../errors.ts';
import type { Launcher } from '../sandbox/applications/launcher.ts';
import { APPLICATIONS, type Application } from '../sandbox/applications/list.ts';
import { WORKSPACE } from '../sandbox/ports.ts';
import { oneLine } from '../text.ts';
import { hostPath, workspacePaths } from './paths.ts';
import type { Opener, OpenTarget } from './ports.ts';

/** For an office that already runs, and may wait for an answer. */
const DIALOG_LIMIT_MS = 20_000;
const WINDOW_LIMIT_MS = 90_000;
const POLL_MS = 10;
const NAMES = APPLICATIONS.map(({ name }) => name).join(', ');

interface Shown {
  id: number;
  title: string;
  className: string;
  type: string;
}

/** What opening needs to know of the display. */
export interface Stage {
  windows: {
    all(): Promise<Shown[]>;
    focused(): Promise<Shown | undefined>;
    activate(id: number): Promise<void>;
  };
  /** Waits until a new window has drawn itself. */
  opened(signal: AbortSignal): Promise<void>;
}

const named = (name: string): Application => APPLICATIONS.find((known) => known.name === name) as Application;

export function classify(target: string): OpenTarget {
  if (!target.trim() || target.includes('\0') || target.length > 8192) {
    throw new ActionError(`Give a file in the workspace, an http(s) address, or an application: ${NAMES}.`);
  }
  const wanted = target.trim().toLowerCase();
  const application = APPLICATIONS.find(
    ({ name, title, windowClass }) =>
      name === wanted ||
      title
        .toLowerCase()
        .split(/ ?[()]/)
        .includes(wanted) ||
      (/^[a-z]+$/.test(wanted) && windowClass.test(wanted)),
  );
  if (application) return { kind: 'application', name: application.name };
  if (/^(?:[a-z][a-z\d+.-]*:\/\/|(?:about|javascript|data|view-source|mailto|file):)/.test(wanted)) {
    if (!URL.canParse(target)) throw new ActionError(`"${oneLine(target)}" is not a valid address.`);
    const url = new URL(target);
    if (url.protocol !== 'file:') return { kind: 'url', url: url.href };
    return { kind: 'file', path: unescape(url.pathname) };
  }
  // Not normalised, because ".." after a link leads elsewhere than it seems to.
  return {
    kind: 'file',
    path: target.startsWith('/') ? target : `${WORKSPACE}/${target.replace(/^~(\/|$)/, '')}`,
  };
}

/** Finds the application for a file. Throws an ActionError where there is no such file in the workspace. */
export async function applicationFor(workspace: string, path: string): Promise<Application> {
  const host = hostPath(workspace, await workspacePaths(workspace).resolve(path));
  if (!host) throw new ActionError(`${oneLine(path)} is outside the workspace.`);
  const found = await stat(host).catch(() => undefined);
  if (found?.isDirectory()) return named('files');
  if (!found?.isFile()) {
    const beside = (await readdir(dirname(host)).catch(() => [])).slice(0, 20).map((name) => oneLine(name));
    throw new ActionError(
      `There is no file "${oneLine(posix.relative(WORKSPACE, path))}" in the workspace, and no application of that name. ` +
        `${beside.length > 0 ? `That folder holds: ${beside.join(', ')}. ` : ''}The applications are: ${NAMES}.`,
    );
  }
  const ending = extname(path).slice(1).toLowerCase();
  return APPLICATIONS.find(({ opens }) => Object.values(opens).flat().includes(ending)) ?? named('editor');
}

/** Starts applications from the desktop's list, and waits until their window is ready. */
export class ApplicationOpener implements Opener {
  readonly classify = classify;
  readonly #workspace: string;
  readonly #launcher: Launcher;
  readonly #stage: Stage;
  #starting = 0;

  constructor(workspace: string, launcher: Launcher, stage: Stage) {
    this.#workspace = workspace;
    this.#launcher = launcher;
    this.#stage = stage;
  }

  /** Whether an application has been started and shows no window yet. */
  get starting(): boolean {
    return this.#starting > 0;
  }

  async open(target: OpenTarget, signal: AbortSignal): Promise<string> {
    switch (target.kind) {
      case 'application':
        await this.show(target.name, signal);
        break;
      case 'url':
        await this.#start(named('browser'), target.url, signal);
        break;
      case 'file':
        await this.#start(await applicationFor(this.#workspace, target.path), target.path, signal);
    }
    await this.#stage.opened(signal);
    const front = await this.#stage.windows.focused();
    if (!front) throw new ActionError('The application closed as soon as it had opened.');
    return `Opened. The window in front is "${oneLine(front.title)}".`;
  }

  /** Brings an application to the front, and starts it if need be. */
  async show(name: string, signal: AbortSignal): Promise<void> {
    const application = named(name);
    const window = (await this.#stage.windows.all()).findLast(({ className }) =>
      application.windowClass.test(className),
    );
    if (window) await this.#stage.windows.activate(window.id);
    else await this.#start(application, name === 'browser' ? 'about:blank' : undefined, signal);
  }

  async #start(application: Application, argument: string | undefined, signal: AbortSignal): Promise<void> {
    const { windows } = this.#stage;
    const isOwn = ({ className }: Shown): boolean => application.windowClass.test(className);
    const shown = await windows.all();
    const before = new Set(shown.map(({ id }) => id));
    // LibreOffice keeps a file waiting behind some of its dialogs, but not behind others.
    const dialog = shown.findLast(({ type }) => type === 'dialog');
    const limit =
      dialog && application.command[0] === named('calc').command[0] ? DIALOG_LIMIT_MS : WINDOW_LIMIT_MS;
    // A dialog can come first, as for a CSV file.
    const fresh = async (): Promise<Shown | undefined> =>
      (await windows.all()).findLast(
        (each) => !before.has(each.id) && (each.type === 'dialog' || isOwn(each)),
      );

    const deadline = performance.now() + limit;
    await this.#launch(
      application,
      argument,
      async () => performance.now() > deadline || !!(await fresh()),
      signal,
    );
    while (performance.now() <= deadline) {
      // A program that ended has handed over to one that runs, which may have yet to make the window.
      if (!(await fresh())) await this.#stage.opened(signal);
      const own = (await windows.all()).filter(isOwn);
      const titled = own.findLast(({ title }) => argument && title.includes(posix.basename(argument)));
      const window = (await fresh()) ?? titled ?? own.at(-1);
      if (window) return windows.activate(window.id);
    }
    const cause = dialog
      ? ` It may be waiting behind the dialog "${oneLine(dialog.title)}": answer that first.`
      : '';
    throw new ActionError(`${application.title} showed no window within ${limit / 1000} s.${cause}`);
  }

  /** Runs an application until `done`, or until it ends well. */
  async #launch(
    application: Application,
    argument: string | undefined,
    done: () => Promise<boolean>,
    signal: AbortSignal,
  ): Promise<void> {
    this.#starting++;
    try {
      // The file manager starts the browser by itself.
      if (['browser', 'files'].includes(application.name)) await this.#launcher.trustProxy();
      // The first address is the browser's home, so that one key leads back to it.
      const home = application.name === 'browser' && argument ? [`--homepage=${argument}`] : [];
      const command = [...application.command, ...home, ...(argument ? [argument] : [])];
      let status: number | undefined;
      void this.#launcher.launch(command).then((ended) => (status = ended));
      while (status === undefined && !(await done())) await sleep(POLL_MS, undefined, { signal });
      if (!status) return;
      const cause = this.#launcher.overrun() ?? `It ended with status ${status}.`;
      throw new ActionError(`${application.title} did not start. ${cause}`);
    } finally {
      this.#starting--;
    }
  }
}
