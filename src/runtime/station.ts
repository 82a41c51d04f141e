import { chmodSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { IMAGE_LIMITS, viewOf } from '../actions/geometry.ts';
import { busLibrary } from '../desktop/accessibility/bus.ts';
import { createObserver } from '../desktop/accessibility/observer.ts';
import { ActionError, EnvironmentError, UsageError } from '../errors.ts';
import { APPLICATIONS } from '../sandbox/applications/list.ts';
import { startProxy } from '../sandbox/network/proxy.ts';
import { sandboxUser } from '../sandbox/sandbox.ts';
import { Scratch } from '../sandbox/scratch.ts';
import type { Screen } from '../sandbox/screen.ts';
import { startTelemetry } from '../telemetry/telemetry.ts';
import { workspacePaths } from '../tools/paths.ts';
import type { Cleanup } from './cleanup.ts';
import { startMachine } from './machine.ts';
import type { DesktopOptions, Driver } from './options.ts';
import type { Plan } from './plan.ts';
import type { Workstation } from './ports.ts';
import { Records } from './records.ts';

interface Beginnings {
  options: DesktopOptions;
  driver: Driver;
  plan: Plan;
  screen: Screen | undefined;
  cleanup: Cleanup;
}

/** Wires the machine, the proxy, the observer and the tools to the gate. */
export async function assemble({ options, driver, plan, screen, cleanup }: Beginnings): Promise<Workstation> {
  const { workspace, policy, secrets } = plan;
  const { approver, customTools, signal = new AbortController().signal } = driver;
  const telemetry = await startTelemetry();
  cleanup.add(() => telemetry.close());
  const records = new Records(telemetry);

  const scratch = new Scratch(sandboxUser(workspace));
  cleanup.add(() => scratch.remove());
  const socket = join(scratch.path, 'proxy');
  const proxy = await startProxy({ socket, warden: records.warden });
  cleanup.add(() => proxy.close());
  // The sandboxes may run as another user. The folder around the socket is theirs alone.
  chmodSync(socket, 0o666);

  // It loads while the window manager and the panel start, and not after them.
  void screen?.listening.then(() => setImmediate(busLibrary)).catch(() => {});
  const machine = await startMachine({
    workspace,
    display: options.display,
    profile: options.profile,
    screen,
    scratch,
    proxy: { socket, certificate: () => proxy.certificate(), busy: () => proxy.busy() },
    signal,
  });
  cleanup.add(() => machine.close());
  const { desktop, opener } = machine;
  const observer = createObserver(machine.sources);
  cleanup.add(() => observer.close());

  const shell = policy.tools.includes('bash')
    ? (await import('../tools/shell.ts')).createShell({
        workspace,
        proxy: { socket, certificate: await proxy.certificate() },
      })
    : undefined;
  cleanup.add(() => shell?.close());
  const editor = policy.tools.includes('editor')
    ? (await import('../tools/editor.ts')).createEditor(workspace)
    : undefined;

  const view = viewOf(desktop.size, driver.imageLimits ?? IMAGE_LIMITS.high);
  const paths = workspacePaths(workspace, policy.workspace);
  const settle = options.settle !== false;
  const parts = {
    desktop,
    observer,
    opener,
    paths,
    shell,
    editor,
    policy,
    view,
    approver,
    customTools,
    secrets,
    settle,
  };
  cleanup.add(() => approver?.onlooker?.leave(station));
  cleanup.add(() => records.abandon());

  const unopened = [...plan.targets];
  const close = (): Promise<void> => cleanup.run();
  const station: Workstation = {
    workspace,
    description: {
      view,
      isolated: policy.isolated,
      applications: APPLICATIONS.map(({ name, title }) => ({ name, title })),
      opened: options.open ?? [],
      hosts: policy.hosts,
      secrets: secrets.names,
      tools: policy.tools,
    },
    async begin(start) {
      const run = await records.begin(parts, {
        ...start,
        workspace,
        options: { ...options, workspace, ...start.options },
      });
      approver?.onlooker?.attend(station, run);
      try {
        // The operator chose these, not the model, so they are no steps. Their requests still pass the gate.
        for (const target of unopened.splice(0)) {
          run.journal.append({
            type: 'note',
            topic: 'open',
            text: run.gate.redact(await opener.open(target, signal)),
          });
        }
      } catch (error) {
        await records.abandon(signal.aborted ? undefined : error);
        throw error instanceof ActionError ? new EnvironmentError(error.message) : error;
      }
      return run;
    },
    unsaved: () => observer.unsaved(new AbortController().signal),
    lookout: {
      observe: (target, until) => observer.observe(target, until),
      controls: (like, until) => observer.controls(like, until),
      form: (target, until) => observer.form(target, until),
      pageText: (until) => observer.pageText(until),
      unsaved: (until) => observer.unsaved(until),
      rested: (until) => desktop.settle('input', until),
      loading: () => proxy.busy(),
      windows: async () => (await machine.windows.all()).map(({ id }) => id),
    },
    clear: (until) => machine.clear(until),
    check: async (command, until) => (await import('../tools/check.ts')).runCheck(workspace, command, until),
    vnc() {
      if (!machine.vncSocket)
        throw new UsageError("A display that already exists has no VNC server of deskhand's.");
      return connect(machine.vncSocket);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return station;
}
