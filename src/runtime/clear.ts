import { setTimeout as sleep } from 'node:timers/promises';
import type { WindowList } from '../desktop/windows.ts';
import { EnvironmentError } from '../errors.ts';
import { BROWSER_COMMAND, END_PAGES } from '../sandbox/applications/browser.ts';
import type { Launcher } from '../sandbox/applications/launcher.ts';
import { applicationOf } from '../sandbox/applications/list.ts';

const LIMIT_MS = 30_000;
const POLL_MS = 10;

// Asked to close, each would first ask about its unsaved changes. One that is still dying would take the
// next file with it, so the script waits.
const END_PROGRAMS = `
while ids=$(grep -lsxiE 'soffice.bin|oosplash|mousepad|evince|thunar' /proc/[0-9]*/comm | cut -d/ -f3); [ "$ids" ]; do
  kill -KILL $ids; sleep 0.01
done`;

/**
 * Ends every application but the browser, whose session cookies would go with it. That is left with one
 * blank window. `windows` is absent on a person's own display, where the windows may be theirs.
 */
export async function clearDesktop(
  launcher: Launcher,
  windows: WindowList | undefined,
  signal: AbortSignal,
): Promise<void> {
  const deadline = performance.now() + LIMIT_MS;
  const until = async (holds: () => Promise<boolean>): Promise<void> => {
    while (!(await holds())) {
      if (performance.now() > deadline)
        throw new EnvironmentError(`The desktop's windows did not close within ${LIMIT_MS / 1000} s.`);
      await sleep(POLL_MS, undefined, { signal });
    }
  };
  const old = (await windows?.all())?.filter(({ type }) => type !== 'dock');
  if (old?.length === 0) return;
  await launcher.launch(['timeout', '15', 'sh', '-c', END_PROGRAMS]);
  if (!windows || !old) return;

  const ids = new Set(old.map(({ id }) => id));
  const browsers = old.filter(({ className }) => applicationOf(className) === 'browser');
  if (browsers.length > 0) {
    // A page could ask to stay.
    await launcher.launch(['sh', '-c', END_PAGES]);
    void launcher.launch([...BROWSER_COMMAND, '--new-window', 'about:blank']);
    await until(async () => (await windows.all()).some(({ id, type }) => type === 'normal' && !ids.has(id)));
    for (const { id } of browsers) await windows.close(id);
  }
  await until(async () => !(await windows.all()).some(({ id }) => ids.has(id)));
}
