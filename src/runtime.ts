import { claimWorkspace } from './runtime/claim.ts';
import { Cleanup } from './runtime/cleanup.ts';
import { DEFAULT_SIZE, type DesktopOptions, type Driver } from './runtime/options.ts';
import { planOf } from './runtime/plan.ts';
import type { Workstation } from './runtime/ports.ts';
import { requireDesktop } from './sandbox/packages.ts';
import { startScreen } from './sandbox/screen.ts';

/** What a desktop that is one of many is started with. */
export interface Company {
  /** Desktops with the same word here may use one workspace at once. It is for work that writes no file. */
  team?: string;
  screenOf?: typeof startScreen;
}

/** Starts one working desktop. Throws UsageError for bad options, before anything has started. */
export function startWorkstation(
  options: DesktopOptions,
  driver: Driver = {},
  { team, screenOf = startScreen }: Company = {},
): Promise<Workstation> {
  return Cleanup.guard(async (cleanup) => {
    const plan = await planOf(options, driver);
    requireDesktop();
    cleanup.add(await claimWorkspace(plan.workspace, team));
    const screen = options.display ? undefined : screenOf(options.size ?? DEFAULT_SIZE);
    cleanup.add(() => screen?.stop());
    // Most of deskhand's code loads while the X server starts.
    const { assemble } = await import('./runtime/station.ts');
    return assemble({ options, driver, plan, screen, cleanup });
  });
}
