import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { EnvironmentError, UsageError } from '../../errors.ts';
import { withTemporal } from '../../fleet/temporal/connection.ts';
import type { Offer } from '../../fleet/temporal/offer.ts';
import { loadSecrets } from '../../gate/secrets.ts';
import { homeFolder } from '../../home.ts';
import { loadPolicy } from '../../policy/load.ts';
import { isPreset } from '../../policy/presets.ts';
import { examine } from '../../runtime/doctor.ts';
import { plain } from '../../text.ts';
import { EXIT } from './failure.ts';
import type { WorkerFlags } from './worker.ts';

/** Works until `signal` fires, and then finishes the jobs that it has. */
export async function work(flags: WorkerFlags, signal: AbortSignal): Promise<void> {
  const offer = await offerOf(flags);
  // A worker that cannot start a desktop would take every job from the queue, and fail it.
  const fault = (await examine(false)).find(({ ok }) => !ok);
  if (fault) throw new EnvironmentError(fault.detail);
  const { runWorker } = await withTemporal(import('../../fleet/temporal/worker.ts'));
  const say = (text: string): void => console.error(`deskhand: ${plain(text)}`);
  signal.addEventListener('abort', () =>
    say('finishing the jobs under way. Interrupt again to end at once.'),
  );
  await runWorker({
    ...flags,
    offer,
    signal,
    onReady: (desktops, queue) =>
      say(
        `taking jobs from the queue ${queue} at ${flags.temporal}, up to ${desktops} at once. ` +
          `Shared volume: ${homeFolder()}. Ceiling: ${offer.policy ?? "none, so each job's own policy holds"}.`,
      ),
    superseded() {
      say(
        'this worker was silent for so long that another has taken its job. It ends, so that nothing is sent twice.',
      );
      process.exit(EXIT.failed);
    },
  });
}

async function offerOf({ policy, secret = [], workspaces = [], profile = [] }: WorkerFlags): Promise<Offer> {
  await loadPolicy({ policy, isolated: true });
  loadSecrets(secret, process.env);
  const missing = workspaces.find((path) => !statSync(path, { throwIfNoEntry: false })?.isDirectory());
  if (missing !== undefined)
    throw new UsageError(`--workspaces ${resolve(missing)} is not a folder that exists.`);
  return {
    policy: policy && !isPreset(policy) ? resolve(policy) : policy,
    secrets: secret,
    workspaces: workspaces.map((path) => realpathSync(path)),
    profiles: profile,
  };
}
