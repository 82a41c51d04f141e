import { loadSecrets } from '../../gate/secrets.ts';
import { loadPolicy, type Policy } from '../../policy/load.ts';
import type { DesktopOptions } from '../../runtime/options.ts';
import { planOf } from '../../runtime/plan.ts';

/** For a command whose desktops start later: a wrong flag fails now. Returns the policy that they will have. */
export async function checkEarly(options: DesktopOptions): Promise<Policy> {
  if (options.workspace) return (await planOf(options, {})).policy;
  // A plan would make a new workspace, for a desktop that may never start.
  loadSecrets(options.secrets ?? [], process.env);
  return loadPolicy({ ...options, isolated: !options.display });
}
