import { override } from '../tasks/file.ts';
import type { Settings } from '../tasks/options.ts';
import { oneLine } from '../text.ts';
import { Refusal } from './refusal.ts';

export const secretName = (spec: string): string => spec.split('@')[0] ?? spec;

/** A request's settings laid over the server's own, within what the server was started with. */
export function grant<Asked extends Settings>(server: Settings, asked: Asked): Asked & Settings {
  if (server.policy && asked.policy && asked.policy !== server.policy)
    throw new Refusal('forbidden', 'This server was started with a policy, so a request can name no other.');
  return {
    ...override(server as Asked, asked),
    secrets: asked.secrets?.flatMap((spec) => grantedSecrets(server, spec)),
  };
}

/** A name alone means the secret as the server has it, so no request can move one to another host. */
export function grantedSecrets({ secrets = [] }: Settings, asked: string): string[] {
  const granted = secrets.filter((spec) => spec === asked || secretName(spec) === asked);
  if (granted.length > 0) return granted;
  throw new Refusal(
    'forbidden',
    `The server was not started with --secret ${oneLine(asked)}. It has: ${secrets.join(', ') || 'none'}.`,
  );
}
