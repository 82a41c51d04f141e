import { Cleanup } from './runtime/cleanup.ts';
import { DEFAULT_SIZE, type DesktopOptions, type Driver } from './runtime/options.ts';
import { planOf } from './runtime/plan.ts';
import type { Workstation } from './runtime/ports.ts';
import { requireDesktop } from './sandbox/packages.ts';
import { startScreen } from './sandbox/screen.ts';

/** Starts one working desktop. Throws UsageError for bad options, before anything has started. */
export function startWorkstation(options: DesktopOptions, driver: Driver = {}): Promise<Workstation> {
  return Cleanup.guard(async (cleanup) => {
    const plan = await planOf(options, driver);
    requireDesktop();
    const screen = options.display ? undefined : startScreen(options.size ?? DEFAULT_SIZE);
    cleanup.add(() => screen?.stop());
    // Most of deskhand's code loads while the X server starts.
    const { assemble } = await import('./runtime/station.ts');
    return assemble({ options, driver, plan, screen, cleanup });
  });
}
