import type { Size } from '../actions/geometry.ts';
import { Browser } from '../desktop/accessibility/dom/browser.ts';
import type { ObserverOptions } from '../desktop/accessibility/observer.ts';
import { XDesktop } from '../desktop/desktop.ts';
import type { Desktop, Windows } from '../desktop/ports.ts';
import { QUIT_BROWSER } from '../sandbox/applications/browser.ts';
import { startLauncher, type Launcher, type LauncherOptions } from '../sandbox/applications/launcher.ts';
import { applicationOf } from '../sandbox/applications/list.ts';
import { sandboxUser } from '../sandbox/sandbox.ts';
import { Scratch } from '../sandbox/scratch.ts';
import { startScreen, type Screen } from '../sandbox/screen.ts';
import { ApplicationOpener } from '../tools/open.ts';
import { namesIn } from '../tools/paths.ts';
import type { Opener } from '../tools/ports.ts';
import { Cleanup } from './cleanup.ts';
import { clearDesktop } from './clear.ts';
import { accessibilityBus, existingDisplay, ownDisplay, panelShown } from './display.ts';
import { DEFAULT_SIZE } from './options.ts';
import { lendProfile } from './profile.ts';

export interface MachineOptions extends Pick<LauncherOptions, 'workspace'> {
  /** The name of the profile that keeps the browser's logins. */
  profile?: string;
  size?: Size;
  display?: string;
  /** A screen that is already starting, and a folder for sockets. The machine takes them over. */
  screen?: Screen;
  scratch?: Scratch;
  proxy?: LauncherOptions['proxy'] & { busy(): boolean };
  signal?: AbortSignal;
}

/** A display and its applications, with no gate in front yet. */
export interface Machine {
  desktop: Desktop;
  windows: Windows;
  opener: Opener;
  launcher: Launcher;
  /** What an observer of this machine reads. */
  sources: ObserverOptions;
  vncSocket: string | undefined;
  /** Closes what is open, and drops unsaved changes. Files and the browser's logins stay. */
  clear(signal: AbortSignal): Promise<void>;
  close(this: void): Promise<void>;
}

export function startMachine(options: MachineOptions): Promise<Machine> {
  return Cleanup.guard(async (cleanup) => {
    const { workspace, proxy, signal = new AbortController().signal } = options;
    const screen = options.display
      ? undefined
      : (options.screen ?? startScreen(options.size ?? DEFAULT_SIZE));
    cleanup.add(() => screen?.stop());
    const scratch = options.scratch ?? new Scratch(sandboxUser(workspace));
    cleanup.add(() => scratch.remove());
    const display = screen ? ownDisplay(screen, scratch) : existingDisplay(options.display ?? '', scratch);
    const profile =
      options.profile === undefined ? undefined : await lendProfile(options.profile, scratch, cleanup);
    const launcher = startLauncher({ workspace, scratch, display: display.access, proxy, profile });
    const browser = new Browser(launcher.busSocket);
    cleanup.add(() => browser.close());
    cleanup.add(() => launcher.stop());
    await browser.listen(launcher.pagesSocket);
    if (profile) cleanup.add(() => launcher.launch(QUIT_BROWSER));

    const x = await display.connect();
    cleanup.add(() => x.close());
    const first = await launcher.up;
    const desktop: XDesktop = await XDesktop.start(x, {
      // On a display that is not ours, any process may own the window in front.
      processes: async () => (screen ? [first] : desktop.windows.focusedProcess()),
      waiting: () => opener.starting || proxy?.busy() === true,
      overrun: launcher.overrun,
    });
    cleanup.add(() => desktop.close());
    const opener = new ApplicationOpener(workspace, launcher, desktop);

    if (screen) {
      const closing = new AbortController();
      cleanup.add(() => closing.abort());
      // An application that fails to start from the panel shows as just that: nothing opens.
      screen.onLaunch = (name) => void opener.show(name, closing.signal).catch(() => {});
      // A screen that was started ahead has long since drawn its panel.
      if ((await panelShown(x, signal)) === 'now' || !screen.aged) desktop.started();
    }
    return {
      desktop,
      windows: desktop.windows,
      opener,
      launcher,
      sources: {
        buses: [launcher.busSocket, ...(screen ? [] : await accessibilityBus(x))],
        browser,
        windows: desktop.windows,
        applicationOf,
        namesIn: (folder) => namesIn(workspace, folder),
      },
      vncSocket: screen?.vncSocket,
      clear: (until) => clearDesktop(launcher, screen && desktop.windows, until),
      close: () => cleanup.run(),
    };
  });
}
